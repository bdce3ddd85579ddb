import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { expect, test } from "vitest";
import { memoryStore } from "../../src/adapters/store/memory.ts";
import { newRecord, putEntity } from "../../src/protocol/rows/entities.ts";
import { secret } from "../../src/server/host.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { migratedStore } from "../../src/server/migrate/migrated-store.ts";
import { planDeploy } from "../../src/server/migrate/plan.ts";
import { prepareWorld } from "../../src/server/migrate/prepare.ts";
import { Simulation } from "../../src/testing/simulation.ts";
import { Cluster } from "../../src/testing/simulator/cluster.ts";
import { deploy } from "../../src/testing/simulator/deploys.ts";

const GOLD = { gold: t.u32().server() };

function rulesOf({ state = GOLD, more = {}, migrations = [], land = {} } = {}) {
  const hero = entity({ player: true, state, actions: { earn: {} } });
  const game = defineGame({ entities: { hero, hen: entity({}), ...more } });
  const setup = defineSetup(game, { auth: () => ({ id: "ann" }), spaces: { land: { unit: 16, ...land } } });
  const earn = (me) => {
    me.state[Object.keys(state)[0]]++;
    me.spawn("hen", { at: { x: 20, y: 1 } });
  };
  const entities = [setup.entity("hero", { actions: { earn } })];
  return loadRules(setup.world({ entities, migrations, join: (_, enter) => enter("hero") })).rules;
}

const AT = { space: "land", x: 1, y: 1, z: 0, heading: 0 };
const idOf = (number: number) => `hero.z.${1e6 + number}`;
const offline = (_, gold: number) => putEntity(newRecord(idOf(gold), AT, { gold }, `u${gold}`), "offline", null);

async function storeWith(characters: number) {
  const store = memoryStore();
  await prepareWorld(store, rulesOf(), { secret });
  await store.commit(Array.from({ length: characters }, offline));
  return store;
}

const stateIn = async (store, rules, id) => (await migratedStore(store, rules).read([`entity/${id}`]))[0].value.state;

test("a deploy reads and writes as many rows for 2,000 characters as for 200", async () => {
  const touched = async (characters: number) => {
    const store = await storeWith(characters);
    let count = 0;
    const counted = (call) => async (argument) => {
      const rows = await call(argument);
      count += rows.length + (argument.length ?? 0);
      return rows;
    };
    const calls = ["read", "list", "range", "commit"].map((name) => [name, counted(store[name])]);
    const rules = rulesOf({ state: { ...GOLD, xp: t.u8() }, land: { unit: 32 } });
    await prepareWorld(Object.fromEntries(calls), rules, { secret });
    return count;
  };
  expect(await touched(2000)).toBe(await touched(200));
});

test("a row that is several revisions behind goes through each, with its defaults and renames", async () => {
  const store = await storeWith(3);
  await prepareWorld(store, rulesOf({ state: { coins: t.u32().was("gold"), bonus: t.u8(5) } }), { secret });
  const migrations = [{ hero: ({ coins, bonus }) => ({ total: coins + bonus }) }];
  const rules = rulesOf({ state: { total: t.u32() }, migrations });
  await prepareWorld(store, rules, { secret });
  expect(await stateIn(store, rules, idOf(2))).toEqual({ total: 7 });
});

test("G12: going back undoes a rename, and keeps added fields and types for later", async () => {
  const store = await storeWith(1);
  const more = { pet: entity({ persistent: true, state: { age: t.u8() } }) };
  const next = rulesOf({ state: { coins: t.u32().was("gold"), xp: t.u8() }, more });
  await prepareWorld(store, next, { secret });
  const records = [newRecord("hero.y.1", AT, { coins: 9, xp: 4 }, "bob"), newRecord("pet.y.2", AT, { age: 3 }, null)];
  await migratedStore(store, next).commit(records.map((record) => putEntity(record, "offline", null)));
  await prepareWorld(store, rulesOf(), { secret });
  expect(await stateIn(store, rulesOf(), "hero.y.1")).toEqual({ gold: 9 });
  expect(await migratedStore(store, rulesOf()).read(["entity/pet.y.2"])).toMatchObject([{ isHidden: true }]);
  await prepareWorld(store, next, { secret });
  for (const { id, state } of records) expect(await stateIn(store, next, id)).toEqual(state);
});

test("a plan changes nothing, says what changes, and refuses from the definitions alone", async () => {
  const store = await storeWith(300);
  const before = await store.list(["world", "offline"]);
  const migrations = [{ hero: (old) => (old.gold === 150 ? old.no.such : old) }];
  const rules = rulesOf({ state: { coins: t.u32().was("gold") }, migrations });
  const plan = await planDeploy(store, rules, { everyRow: true });
  expect(plan.changes).toEqual(["hero.gold is renamed to coins", "1 new migration runs"]);
  expect(plan.failures).toEqual([expect.stringContaining(idOf(150))]);
  await expect(planDeploy(store, rulesOf({ state: { gold: t.u8() } }))).rejects.toThrow("was u32 and is now u8");
  expect(await store.list(["world", "offline"])).toEqual(before);
});

test("G14: players and transient entities come through, the background migrates the rest, and a failed row stays", async () => {
  const cluster = new Cluster(rulesOf(), { seed: 1, workers: 2, gateways: 1, delayMs: 1 });
  const sim = new Simulation(cluster, false);
  const client = await sim.connect();
  const { rows } = cluster.storage;
  rows.commit(Array.from({ length: 200 }, offline));
  const odd = rows.read([`entity/${idOf(100)}`]);
  client.me.actions.earn();
  await sim.advance(1);
  const migrations = [{ hero: (old) => (old.gold === 100 ? old.no.such : { gold: old.gold * 10 }) }];
  deploy(cluster, rulesOf({ state: { coins: t.u32().was("gold").server() }, migrations, land: { unit: 8 } }), 2);
  await sim.until(() => !cluster.deploying);
  client.me.actions.earn();
  await sim.advance(10);
  expect([client.status, sim.entities("hero")[0].state, sim.entities("hen").length]).toEqual([
    "connected",
    { coins: 11 },
    2,
  ]);
  expect(rows.peek(`entity/${idOf(199)}`).value.state).toEqual({ coins: 1990 });
  expect(rows.read([odd[0].key])).toEqual(odd);
  expect([sim.counters.migrations_failed, sim.violations]).toEqual([1, []]);
});

test("an entity that is now inside a wall is moved when it is loaded", async () => {
  const store = await storeWith(1);
  const rules = rulesOf({ land: { bounds: { minX: 4, minY: 4, maxX: 30, maxY: 30 } } });
  await prepareWorld(store, rules, { secret });
  const [{ value }] = await migratedStore(store, rules).read([`entity/${idOf(0)}`]);
  expect(Math.min(value.body[0], value.body[1])).toBeGreaterThanOrEqual(4);
});
