import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { MemoryRows, memoryStore } from "../../src/adapters/store/memory.ts";
import { secret } from "../../src/server/host.ts";
import { loadRules } from "../../src/server/load/load.ts";
import { prepareWorld } from "../../src/server/migrate/prepare.ts";

const game = defineGame({
  entities: {
    hero: entity({ player: true }),
    gate: entity({ persistent: true, state: { name: t.string(8) } }),
    lever: entity({ persistent: true, state: { name: t.string(8), opens: t.ref("gate"), pulls: t.map(t.u8()) } }),
  },
});
const setup = defineSetup(game, { spaces: { land: {}, crypt: { instance: true } } });

/** A gate at each x, and a lever for each name. */
const works = (gates: Record<string, number>, levers: string[]) => (space) => {
  const ids = new Map(
    Object.entries(gates).map(([name, x]) => [name, space.spawn("gate", { at: { x, y: 0 }, state: { name } })]),
  );
  for (const name of levers) {
    const opens = ids.get(name);
    space.spawn("lever", { state: { name, opens, pulls: new Map([[opens, 1]]) } });
  }
};

function start(rows: MemoryRows, land): Promise<string[]> {
  const world = setup.world({ join: (_, enter) => enter("hero"), populate: { land } });
  return prepareWorld(memoryStore(rows), loadRules(world).rules, { secret });
}

/** Each lever's name, and the names of the gates whose ids it has. */
function wiring(rows: MemoryRows): string[] {
  const nameOf = (id: string) => rows.peek(`entity/${id}`)?.value.state.name;
  const levers = rows.peekAll((key) => key.startsWith("entity/lever")).map(({ value }) => value.state);
  return levers.map(({ name, opens, pulls }) => [name, ...[opens, ...pulls.keys()].map(nameOf)].join("")).sort();
}

test("a spawn's id names its entity in another's state, also for a later start that adds only the other", async () => {
  const rows = new MemoryRows();
  await start(rows, works({ a: 10, b: 20 }, ["a"]));
  const before = [...rows.rows()];
  await start(rows, works({ a: 10, b: 20 }, ["a"]));
  expect([[...rows.rows()], wiring(rows)]).toEqual([before, ["aaa"]]);
  await start(rows, works({ c: 90, b: 21, a: 10 }, ["c", "b", "a"]));
  expect(wiring(rows)).toEqual(["aaa", "bbb", "ccc"]);
  expect(rows.peekAll((key) => key.startsWith("entity/gate"))).toHaveLength(3);
});

test("an id that the store never recorded is refused, and nothing changes", async () => {
  const rows = new MemoryRows();
  await start(rows, works({ a: 10 }, []));
  const { key, ...row } = rows.peek("populated")!;
  rows.commit([{ key, expect: row.version, put: { ...row, value: { "land#gate": 1 } } }]);
  const before = [...rows.rows()];
  await expect(start(rows, works({ a: 10 }, ["a"]))).rejects.toThrow("gives a new lever the id of a gate");
  expect([...rows.rows()]).toEqual(before);
});

test("each instance's spawns have ids of their own", async () => {
  const populate = { crypt: works({ a: 1 }, ["a"]) };
  const sim = simulate(setup.world({ join: (_, enter) => enter("hero", { at: "crypt" }), populate }));
  await sim.connect();
  await sim.connect();
  await sim.until(() => sim.entities("lever").length === 2 && sim.entities("gate").length === 2);
  const gates = sim.entities("gate").map(({ space, id }) => [space, id]);
  expect(new Map(sim.entities("lever").map(({ space, state }) => [space, state.opens]))).toEqual(new Map(gates));
});
