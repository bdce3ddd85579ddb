import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test, vi } from "vitest";
import { upTo } from "../support/meadow.ts";

/** Clocks that `populate` places, each with one timer. `rings` has each ring's name and how late it came, in seconds. */
function clocks(list: { x: number; seconds: number; lazy?: boolean; repeat?: boolean }[], options = {}, tickRate = 20) {
  const game = defineGame({
    tickRate,
    entities: {
      hero: entity({ player: true, movement: walk({ speed: 4 }), actions: { go: { x: t.f64() }, delve: {} } }),
      clock: entity({
        persistent: true,
        state: { seconds: t.f64(), lazy: t.bool(), repeat: t.bool(), rings: t.u32() },
        timers: { ring: { due: t.f64() }, chime: { due: t.f64() } },
      }),
    },
  });
  const setup = defineSetup(game, { spaces: { land: { unit: 16 }, crypt: { instance: true, closeAfterSeconds: 30 } } });
  const rings: number[] = [];
  const wind = (me) =>
    me.after(me.state.seconds, me.state.lazy ? "chime" : "ring", { due: me.time + me.state.seconds });
  const ring = (me, { due }) => {
    rings.push(me.time - due);
    me.state.rings++;
    if (me.state.repeat) wind(me);
  };
  const world = setup.world({
    entities: [
      setup.entity("hero", {
        actions: { go: (me, { x }) => me.travel({ space: "land", x, y: 0 }), delve: (me) => me.travel("crypt") },
      }),
      setup.entity("clock", { start: wind, timers: { ring, chime: ring }, lazyTimers: ["chime"] }),
    ],
    join: (_, enter) => enter("hero"),
    populate: {
      land: (land) => {
        for (const { x, ...state } of list) land.spawn("clock", { at: { x, y: 0 }, state });
      },
      crypt: (crypt) => crypt.spawn("clock", { state: { seconds: 1, repeat: true } }),
    },
  });
  const sim = simulate(world, options);
  const stored = () => sim.cluster.storage.rows.peekAll((key) => key.startsWith("entity/clock"));
  return { sim, rings, stored };
}

test("G13: with no player at all, entities start, and their timers wake their regions on time", async () => {
  const { sim, rings } = clocks(upTo(4).map((n) => ({ x: 1000 * n, seconds: 30 * n })));
  await sim.advance(20);
  expect(sim.entities()).toEqual([]);
  await sim.advance(110);
  expect(rings).toHaveLength(4);
  for (const late of rings) expect(late).toBeCloseTo(0, 1);
  expect(sim.cluster.storage.rows.peekAll((key) => key.startsWith("alarm/"))).toEqual([]);
});

test("G13: a lazy timer waits for a player", async () => {
  const { sim, rings } = clocks([{ x: 1000, seconds: 1, lazy: true }]);
  const { me } = await sim.connect();
  await sim.advance(20);
  expect([rings, sim.entities("clock")]).toEqual([[], []]);
  me.actions.go({ x: 1000 });
  await sim.until(() => rings.length === 1, 2);
});

test("G13: sleeping regions with timers cost the store no more than one does", async () => {
  const callsAndRows = async (count: number) => {
    const { sim } = clocks(upTo(count).map((n) => ({ x: 100 * n, seconds: 1e6 })));
    await sim.advance(20);
    const { rows } = sim.cluster.storage;
    const spies = (["read", "list", "range", "land"] as const).map((method) => vi.spyOn(rows, method));
    await sim.advance(30);
    return spies.map(({ mock }) => [mock.calls.length, mock.results.flatMap(({ value }) => value).length]);
  };
  const [one, many] = [await callsAndRows(1), await callsAndRows(600)];
  expect(many.map(([, rows]) => rows)).toEqual(one.map(([, rows]) => rows));
  many.forEach(([calls], index) => void expect(calls).toBeLessThanOrEqual(one[index]![0]! + 2));
});

test.each(upTo(4))("G13: each timer fires once in the history that survives faults: seed %i", async (seed) => {
  const { sim, stored } = clocks(
    upTo(12).map((n) => ({ x: 100 * n, seconds: 2 * n })),
    { seed, workers: 3, faults: true },
  );
  await sim.advance(25);
  sim.heal();
  await sim.advance(45);
  expect(stored().map(({ value }) => value.state.rings)).toEqual(upTo(12).map(() => 1));
  expect(sim.violations).toEqual([]);
});

test.each([
  [20, 0.125],
  [20, 1 / 3],
  [30, 0.1],
  [60, 1],
])("at %i ticks a second, a timer of %f s that sets itself again does not drift", async (tickRate, seconds) => {
  const { sim, rings } = clocks([{ x: 0, seconds, repeat: true }], {}, tickRate);
  await sim.until(() => rings.length > 0);
  await sim.advance(60.02);
  expect(Math.abs(rings.length - 1 - 60 / seconds)).toBeLessThanOrEqual(1);
});

test("a repeating timer that has waited does not catch up in a burst", async () => {
  const { sim, rings } = clocks([{ x: 1000, seconds: 1, lazy: true, repeat: true }]);
  const { me } = await sim.connect();
  await sim.advance(30);
  me.actions.go({ x: 1000 });
  await sim.advance(3);
  expect(rings).toHaveLength(3);
});

test("an instance closes on time although a timer keeps it awake", async () => {
  const { sim, rings, stored } = clocks([]);
  const { me } = await sim.connect();
  me.actions.delve();
  await sim.advance(2);
  me.actions.go({ x: 0 });
  await sim.advance(29);
  expect([sim.counters.instances_closed, rings.length >= 29]).toEqual([0, true]);
  await sim.advance(25);
  expect([sim.counters.instances_closed, stored()]).toEqual([1, []]);
});

test("an empty instance waits five minutes for a player whose network has failed", async () => {
  const game = defineGame({ entities: { hero: entity({ player: true }) } });
  const setup = defineSetup(game, { auth: () => ({ id: "ann" }), spaces: { land: {}, crypt: { instance: true } } });
  const sim = simulate(setup.world({ join: (_, enter) => enter("hero", { at: "crypt" }) }));
  const spaces: string[] = [];
  for (const seconds of [290, 290, 320, 0]) {
    const client = await sim.connect();
    spaces.push(sim.entities("hero")[0]!.space);
    client.close();
    await sim.advance(seconds);
  }
  expect(spaces.map((space) => space === spaces[0])).toEqual([true, true, true, false]);
});
