import { join } from "node:path";
import { expect, test } from "vitest";
import { backup, restore } from "../../src/adapters/store/backup.ts";
import { MemoryRows, memoryStore } from "../../src/adapters/store/memory.ts";
import { defineGame, entity, service, t } from "../../src/index.ts";
import { listServices } from "../../src/server/admin/list-services.ts";
import { secret } from "../../src/server/host.ts";
import { defineSetup } from "../../src/server/index.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { migratedStore } from "../../src/server/migrate/migrated-store.ts";
import { prepareWorld } from "../../src/server/migrate/prepare.ts";
import { Simulation } from "../../src/testing/simulation.ts";
import { Cluster } from "../../src/testing/simulator/cluster.ts";
import { runCli } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

const BANK = { bank: t.u32(), log: t.list(t.string(99)) };

/** `kind` says what the name `guild` stands for. `bank` is the name of the field that holds its gold. */
function rulesOf({
  kind = "service",
  state = BANK,
  bank = "bank",
  indexes = ["bank"],
  amount = t.u32(),
  unit = 64,
  seed = 1,
  migrations = [],
} = {}) {
  const definition = { state, durable: { deposit: { gold: amount } }, timers: { upkeep: { gold: amount } } };
  const hero = entity({
    player: true,
    actions: { deposit: { guild: t.string(9), gold: t.u32() }, tip: {} },
    durable: { grant: { gold: t.u32() } },
  });
  const purse = entity({ persistent: true, state: { gold: t.u32() } });
  const game = defineGame({
    entities: { hero, purse, ...(kind === "entity" && { guild: entity({ persistent: true, ...definition }) }) },
    services: kind === "service" ? { guild: service({ ...definition, indexes }) } : {},
  });
  const spaces = { land: { unit }, wilds: { rooms: { size: 32, seed, generate: () => {} } } };
  const setup = defineSetup(game, { spaces, auth: ({ token }) => ({ id: token }) });
  const guild = {
    messages: {
      deposit: (me, { gold }) => {
        if (gold === 13) throw new Error("unlucky");
        if (gold === 0) return me.send("hero.0.0", "grant", { gold: 9 });
        me.state[bank] += gold;
        me.state.log = Array(30).fill("a long line, so that the field has a log of its own");
        me.after(100, "upkeep", { gold: 1 });
      },
    },
    timers: {
      upkeep: (me, { gold }) => {
        me.state[bank] -= gold;
      },
    },
    returned: () => {},
  };
  const entities = [
    setup.entity("hero", {
      actions: {
        deposit: (me, { guild, gold }) => me.send(me.service("guild", guild), "deposit", { gold }),
        tip: (me) => void me.spawn("purse", { state: { gold: 13 } }),
      },
    }),
    setup.entity("purse", {
      start: (me) => {
        if (me.state.gold !== 13) return;
        me.send(me.service("guild", "owls"), "deposit", { gold: 13 });
        me.despawn();
      },
      returned: (me, { payload }) => void me.spawn("purse", { state: { gold: payload.gold + 1 } }),
    }),
    ...(kind === "none" ? [] : [setup[kind]("guild", guild)]),
  ];
  return loadRules(setup.world({ entities, migrations, join: (_, enter) => enter("hero") })).rules;
}

/** Starts a world on a copy of what another has stored at this moment, as after a crash of every process. */
async function start(variant = {}, earlier?: { sim: Simulation; rows: MemoryRows }) {
  const [rules, rows] = [rulesOf(variant), new MemoryRows()];
  const store = memoryStore(rows);
  rows.commit(Array.from(earlier?.rows.rows() ?? [], ({ key, ...put }) => ({ key, expect: null, put })));
  const warnings = await prepareWorld(store, rules, { secret });
  const sim = new Simulation(new Cluster(rules, { seed: 1, workers: 2, gateways: 1, delayMs: 1, rows }), false);
  const list = async (options = {}, field = "bank") =>
    (await listServices(migratedStore(store, rules), rules, "guild", options)).map(
      ({ key, state }) => `${key} ${state[field]}`,
    );
  const keys = (pattern: RegExp) =>
    rows
      .peekAll((key) => pattern.test(key))
      .map(({ key }) => key)
      .sort();
  const hasMessage = (stage: string) =>
    rows.peekAll((key) => key.startsWith("mail/")).some(({ value }) => value.stage === stage);
  return { sim, rows, store, rules, warnings, list, keys, hasMessage };
}

/** Two guilds, each with a timer and a large field. */
async function played() {
  const world = await start();
  const client = await world.sim.connect({ token: "ann" });
  client.me.actions.deposit({ guild: "owls", gold: 5 });
  client.me.actions.deposit({ guild: "bats", gold: 20 });
  await world.sim.advance(2);
  return { ...world, client };
}

test.each(["awake", "asleep"])(
  "a change elsewhere writes no service, and the timers of a shard that was %s fire",
  async (state) => {
    const first = await played();
    if (state === "asleep") await first.sim.advance(40);
    const next = await start({ unit: 32, seed: 2 }, first);
    const keys = first.keys(/guild/);
    expect(keys).toEqual(expect.arrayContaining(["field/guild.@owls/log/0", "index/bank/guild.@owls"]));
    expect(next.rows.read(keys)).toEqual(first.rows.read(keys));
    await next.sim.advance(110);
    expect(await next.list()).toEqual(["bats 19", "owls 4"]);
    expect(next.sim.violations).toEqual([]);
  },
);

test("fields are added, renamed and removed, and indexes follow", async () => {
  const state = { gold: t.u32().was("bank"), log: BANK.log, rank: t.u8(3) };
  const renamed = await start({ state, bank: "gold", indexes: ["gold", "rank"] }, await played());
  expect(await renamed.list({ by: "gold" }, "gold")).toEqual(["owls 5", "bats 20"]);
  expect(await renamed.list({ by: "rank" }, "rank")).toEqual(["bats 3", "owls 3"]);
  expect(renamed.keys(/^index\/bank/)).toEqual([]);

  const removed = await start({ state: { gold: t.u32() }, bank: "gold", indexes: [] }, renamed);
  expect(removed.warnings.join()).toContain("no longer has guild.state.log");
  await removed.sim.advance(110);
  expect(removed.keys(/^index/)).toEqual([]);

  const back = await start({ state: { gold: t.u32(), log: BANK.log }, bank: "gold", indexes: ["gold"] }, removed);
  const listed = await listServices(migratedStore(back.store, back.rules), back.rules, "guild", { by: "gold" });
  expect(listed.map(({ state }) => [state.gold, state.log.length])).toEqual([
    [4, 30],
    [19, 30],
  ]);
});

test("migrations convert a service's state, its timers and a message on its way", async () => {
  const first = await played();
  first.client.me.actions.deposit({ guild: "cats", gold: 7 });
  await first.sim.until(() => first.hasMessage("sent"));
  await expect(start({ amount: t.u16() }, first)).rejects.toThrow(/guild.timers.upkeep.gold was u32 and is now u16/);
  const cents = ({ gold }) => ({ gold: gold * 100 });
  const guild = (state, id) => (id === "guild.@bats" ? null : { ...state, bank: state.bank * 100 });
  const next = await start(
    { amount: t.u16(), migrations: [{ guild, "guild.upkeep": cents, "guild.deposit": cents }] },
    first,
  );
  await next.sim.advance(5);
  expect(await next.list({ by: "bank", from: 500 })).toEqual(["owls 500", "cats 700"]);
  await next.sim.advance(110);
  expect(await next.list({ by: "bank" })).toEqual(["owls 400", "cats 699"]);
  expect([next.keys(/bats|^mail|^alarm/), next.sim.violations]).toEqual([[], []]);
});

test.each([
  ["none", "sent", /the game no longer has guild/],
  ["none", "returned", /the game no longer has guild/],
  ["entity", "sent", /guild is now an entity, and was a service/],
  ["entity", "returned", /guild is now an entity, and was a service/],
])("a service type becomes %s only by a migration, and its %s message is kept", async (kind, stage, refusal) => {
  const first = await played();
  first.client.me.actions.deposit({ guild: "owls", gold: 0 });
  await first.sim.until(
    () => first.rows.peekAll().some(({ value }) => value?.name === "grant" && value.stage === stage),
    20,
  );
  await expect(start({ kind }, first)).rejects.toThrow(refusal);
  const next = await start({ kind, migrations: [{ guild: () => null }] }, first);
  await next.sim.advance(15);
  expect(next.keys(/guild/)).toEqual([]);
  expect(next.rows.list(["dead"])).toMatchObject([{ value: { from: "guild.@owls", payload: { gold: 9 } } }]);
});

test("a message that a service refuses returns to a sender that has despawned", async () => {
  const { sim, client, rows } = await played();
  client.me.actions.tip();
  await sim.advance(15);
  expect([rows.list(["dead"]), sim.entities("purse").map(({ state }) => state.gold)]).toEqual([[], [14]]);
});

test("a backup has the services, their indexes, their timers and their dead letters", async () => {
  const first = await played();
  first.client.me.actions.deposit({ guild: "🦉 <b>", gold: 13 });
  await first.sim.until(() => first.hasMessage("dead"));
  const [file, data] = [join(scratchFolder(), "world.bak"), scratchFolder()];
  await backup(first.store, file);
  expect(await runCli(["restore", file, "--data", data])).toMatchObject({ status: 0 });
  expect((await runCli(["dead-letters", "--data", data])).stdout).toContain(
    "to guild.@🦉 <b>: guild.messages.deposit failed",
  );
  expect(await runCli(["backup", file, "--data", data])).toMatchObject({ status: 0 });
  const rows = new MemoryRows();
  await restore(file, memoryStore(rows));
  const next = await start({}, { sim: first.sim, rows });
  await next.sim.advance(110);
  expect(await next.list({ by: "bank", from: 1 })).toEqual(["owls 4", "bats 19"]);
});

test("the message about unsaved play names services, and does not call their shards regions", async () => {
  const { sim, client } = await played();
  sim.stopStore();
  client.me.actions.deposit({ guild: "owls", gold: 1 });
  await sim.advance(1);
  const text = sim.cluster.workers.map(({ member }) => member.unsaved()).join();
  expect(text).toMatch(/Services: \d \([^)]*guild\.@owls/);
  expect(text).not.toContain("services/");
});
