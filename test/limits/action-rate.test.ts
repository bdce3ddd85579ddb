import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { type SimulateOptions, simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { keyOf } from "../../src/protocol/rows/rows.ts";
import { statusesOf, upTo } from "../support/meadow.ts";

const { actionsPerSecond, actionBurst } = LIMITS;
const [numbered, said] = [{ n: t.u32() }, { text: t.string(16_000) }];
const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      movement: walk({ speed: 8 }),
      actions: { count: numbered, aim: numbered, shout: said },
      events: { said },
    }),
  },
});

/** The regions are 16 m wide, so a walker is handed off every two seconds. Only `aim` has a rate of its own. */
async function arena(options: SimulateOptions = {}) {
  const applied: number[] = [];
  const note = (_: unknown, { n }: { n: number }): void => void applied.push(n);
  const setup = defineSetup(game, {
    auth: ({ token }) => ({ id: token }),
    spaces: { land: { unit: 16, viewRadius: 20, queryRadius: 4 } },
  });
  const hero = setup.entity("hero", {
    actions: { count: note, aim: note, shout: (me, payload) => me.emitTo("world", "said", payload) },
    rates: { aim: { times: 1000, seconds: 1 } },
  });
  const world = setup.world({ entities: [hero], join: (_, enter) => enter("hero", { at: { x: 8, y: 8 } }) });
  const sim = simulate(world, options);
  return { sim, applied, ann: await sim.connect({ token: "ann" }) };
}

test("an action on every frame at 60 Hz is never delayed", async () => {
  const { sim, ann, applied } = await arena();
  for (const n of upTo(1200)) {
    ann.me.actions.count({ n });
    await sim.advance(1 / 60);
  }
  await sim.advance(0.2);
  expect([applied.length, sim.counters.actions_delayed]).toEqual([1200, 0]);
});

test("G4, G10: the default rate delays and never drops or reorders, across handoffs and broken connections", async () => {
  const { sim, ann, applied } = await arena({ workers: 2, gateways: 2, delayMs: 10 });
  ann.me.move({ x: 1, y: 0 });
  for (const n of upTo(1000)) ann.me.actions.count({ n });
  for (const second of upTo(10)) {
    await sim.advance(1);
    expect(applied.length).toBeLessThanOrEqual(actionBurst + actionsPerSecond * second + 1);
    if (second % 3 === 0) sim.breakConnection(ann);
  }
  expect(applied.length).toBeGreaterThan(10 * actionsPerSecond);
  await sim.advance(6);
  expect(applied).toEqual(upTo(1000));
  expect(sim.counters.handoffs).toBeGreaterThan(3);
  expect([sim.counters.clients_cut_off, ...sim.violations]).toEqual([0]);
});

test("G10: a new login does not bring a new burst", async () => {
  const { sim, ann, applied } = await arena();
  const start = sim.time;
  let client = ann;
  for (const _ of upTo(4)) {
    for (const n of upTo(actionBurst)) client.me.actions.count({ n });
    await sim.advance(0.5);
    client = await sim.connect({ token: "ann" });
  }
  expect(applied.length).toBeLessThanOrEqual(actionBurst + actionsPerSecond * (sim.time - start) + 1);
});

test("a player whose actions are delayed still steers at once, and keeps its connection", async () => {
  const { sim, ann, applied } = await arena();
  const statuses = statusesOf(ann);
  for (const n of upTo(1000)) ann.me.actions.count({ n });
  await sim.advance(1);
  for (const x of [1, -1, 1, 0]) {
    ann.me.move({ x, y: 0 });
    await sim.advance(0.3);
    const from = ann.me.latest.x;
    await sim.advance(1.5);
    expect(ann.me.latest.x - from).toBeCloseTo(12 * x, 0);
  }
  expect(applied.length).toBeLessThan(1000);
  const { x } = ann.me.latest;
  await sim.advance(8);
  expect([applied.length, ann.me.latest.x, statuses]).toEqual([1000, x, []]);
});

test("an action's own rate overrides the default", async () => {
  const { sim, ann, applied } = await arena();
  for (const n of upTo(900)) ann.me.actions.aim({ n });
  await sim.advance(3.5);
  expect([applied.length, sim.counters.actions_delayed]).toEqual([900, 0]);
});

test("the default rate writes no row", async () => {
  const { sim, ann } = await arena();
  ann.me.actions.count({ n: 0 });
  ann.me.move({ x: 0, y: 0 });
  await sim.advance(1);
  let writes = 0;
  sim.cluster.storage.watchers.add(({ changes }) => {
    writes += changes.filter(({ key }) => key === keyOf.entity(ann.me.id)).length;
  });
  for (const n of upTo(1000)) ann.me.actions.count({ n });
  await sim.advance(8);
  expect([writes, sim.counters.actions_delayed > 0]).toEqual([0, true]);
});

test.each([200, 16_000])("G10: a world chat of %i letters costs others less than their view may", async (letters) => {
  const { sim, ann } = await arena();
  const bob = await sim.connect({ token: "bob" });
  const statuses = statusesOf(ann);
  for (const _ of upTo(1000)) ann.me.actions.shout({ text: "x".repeat(letters) });
  const before = bob.stats.bytesReceived;
  await sim.advance(10);
  const bytesPerSecond = (bob.stats.bytesReceived - before) / 10;
  expect(bytesPerSecond).toBeLessThan(LIMITS.viewBytesPerSecond);
  expect(bytesPerSecond).toBeGreaterThan(LIMITS.viewBytesPerSecond / 2);
  expect(statuses).toEqual([]);
});
