import { expect, test } from "vitest";
import { defineGame, entity, service, t } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { guilds } from "../support/guilds.ts";

type Sim = ReturnType<typeof guilds>["sim"];
const rowsOf = (sim: Sim) =>
  [...sim.cluster.storage.rows.peekAll()].map(({ key }) => key).filter((key) => /guild/.test(key));
const stored = (sim: Sim, key: string) => sim.cluster.storage.rows.peek(`entity/guild.@${key}`)?.value.state;

test("a service comes into being once, leaves memory when idle, and comes back with its state", async () => {
  const { sim } = guilds({ workers: 2 });
  const { me } = await sim.connect();
  const key = "Eulen/'; -- 🦉.@%";
  me.actions.deposit({ guild: key, gold: 5 });
  await sim.until(() => sim.services().length > 0);
  expect(sim.services()).toMatchObject([{ type: "guild", key, state: { bank: 5, starts: 1 } }]);
  await sim.advance(35);
  expect(sim.services()).toEqual([]);
  me.actions.deposit({ guild: key, gold: 7 });
  await sim.advance(2);
  expect(stored(sim, key)).toEqual({ bank: 12, starts: 1, upkeeps: 0 });
  expect(sim.violations).toEqual([]);
});

test("services are spread over the workers", async () => {
  const { sim } = guilds({ workers: 3 });
  const { me } = await sim.connect();
  for (let key = 0; key < 60; key++) me.actions.deposit({ guild: String(key), gold: 1 });
  await sim.until(() => sim.services().length === 60);
  for (const worker of [0, 1, 2])
    expect(sim.services().filter((each) => each.worker === worker).length).toBeGreaterThan(8);
});

test("a durable message to a service that is in memory takes two ticks", async () => {
  const { sim, log } = guilds({ workers: 2 });
  const { me } = await sim.connect();
  for (let count = 0; count < 8; count++) {
    me.actions.deposit({ guild: "owls", gold: 1 });
    await sim.advance(1.07);
  }
  const waits = log.flatMap(({ what, time }, at) =>
    what === "deposit" ? Math.round(1000 * (time - log[at - 1]!.time)) : [],
  );
  expect(waits.slice(1)).toEqual(Array(7).fill(100));
});

test.each(["sleep", "a crash"])("G13: timers fire on time with nobody online, after %s", async (what) => {
  const { sim, log } = guilds({ workers: 2 });
  const client = await sim.connect();
  const setAt = new Map<string, number>();
  for (let key = 0; key < 80; key++) {
    client.me.actions.order({ guild: String(key), what: "upkeep" });
    setAt.set(String(key), sim.time);
    await sim.advance(0.3);
  }
  await sim.advance(1);
  client.close();
  if (what === "a crash") sim.crashWorker(0);
  await sim.advance(100);
  expect(sim.services()).toEqual([]);
  await sim.advance(110);
  expect(log.map(({ key }) => key).sort()).toEqual([...setAt.keys()].sort());
  for (const { key, time } of log) expect(time - setAt.get(key)! - 200).toBeCloseTo(0.25, 0);
});

test("a service that deletes itself leaves no row, and a later message makes a new one", async () => {
  const { sim } = guilds();
  const { me } = await sim.connect();
  me.actions.deposit({ guild: "owls", gold: 30 });
  me.actions.order({ guild: "owls", what: "upkeep" });
  await sim.advance(2);
  expect(rowsOf(sim)).toHaveLength(3);
  me.actions.order({ guild: "owls", what: "disband" });
  await sim.advance(3);
  expect([rowsOf(sim), me.state.gold]).toEqual([[], 100]);
  for (const what of ["upkeep", "disband", "nothing"]) me.actions.order({ guild: "owls", what });
  await sim.advance(3);
  expect(stored(sim, "owls")).toEqual({ bank: 0, starts: 1, upkeeps: 0 });
  expect([sim.counters.regions_abandoned, sim.violations]).toEqual([0, []]);
});

test("a service spawns entities, also where nobody is", async () => {
  const { sim } = guilds({ workers: 2 });
  const client = await sim.connect();
  for (const what of ["summon", "spark"]) client.me.actions.order({ guild: "owls", what });
  await sim.until(() => sim.entities("boss")[0]?.state.awake && client.entities.size === 1, 3);
  expect(sim.entities("boss")).toMatchObject([{ space: "lair", x: 900 }]);
});

test("a bad key changes nothing, and a message that a service refuses comes back", async () => {
  const { sim } = guilds();
  const { me } = await sim.connect();
  me.actions.deposit({ guild: "x".repeat(129), gold: 1 });
  await sim.advance(1.5);
  me.actions.deposit({ guild: "a\0b", gold: 1 });
  me.actions.deposit({ guild: "owls", gold: 13 });
  await sim.advance(3);
  expect(me.state.gold).toBe(100);
  expect(sim.logs.filter(({ message }) => /the key of a guild must be text of 1 to 128/.test(message))).toHaveLength(2);
});

test.each([1, 2, 3, 4])("gold is conserved under faults, seed %i", async (seed) => {
  const { sim } = guilds({ seed, workers: 3 });
  const { me } = await sim.connect();
  sim.startFaults();
  for (let step = 0; step < 90; step++) {
    if (step % 10 === 9) me.actions.order({ guild: String(step % 4), what: "disband" });
    else me.actions.deposit({ guild: String(step % 4), gold: 1 });
    await sim.advance(0.3);
  }
  sim.heal();
  await sim.advance(20);
  const states = [...sim.cluster.storage.rows.peekAll()].flatMap(({ key, value }) =>
    key.startsWith("entity/") ? value.state : [],
  );
  expect(states.reduce((sum, { gold = 0, bank = 0 }) => sum + gold + bank, 0)).toBe(100);
  expect(sim.violations).toEqual([]);
});

test("a definition that cannot work is refused by name", () => {
  const define = (guild) =>
    defineSetup(defineGame({ entities: { hero: entity({}) }, services: { guild } }), { spaces: { land: {} } });
  expect(() => define(service({ indexes: ["bank"] }))).toThrow(/index on "bank", but no such field/);
  expect(() => define(service({ state: { motto: t.string(41) }, indexes: ["motto"] }))).toThrow(/guild.motto cannot/);
  expect(() => define(entity({}))).toThrow(/must be made by service/);
  expect(() => define(service({})).service("guild", { tick: () => {} })).toThrow(/tick/);
  expect(() => define(service({})).entity("guild", {})).toThrow(/no entity "guild"/);
});

test("an invariant sees the saved services", async () => {
  const seen = new Set<string>();
  const small = (saved) => {
    for (const { key, state } of saved.services("guild")) seen.add(`${key} ${state.bank}`);
    return !seen.has("owls 12");
  };
  const { sim } = guilds({}, { small });
  const { me } = await sim.connect();
  for (const gold of [5, 7]) {
    expect(sim.violations).toEqual([]);
    me.actions.deposit({ guild: "owls", gold });
    await sim.advance(2);
  }
  expect([...seen]).toEqual(["owls 5", "owls 12"]);
  expect(sim.violations).toMatchObject([{ message: expect.stringContaining("stored guild.@owls") }]);
});
