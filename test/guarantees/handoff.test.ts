import { expect, test } from "vitest";
import { Meadow, PULSE_SECONDS, STEP_METRES, TICK_SECONDS, UNIT, upTo } from "../support/meadow.ts";

const luggage = new Map([["odd", [0.1, 1 / 3, -1e-300, 2 ** 53 - 1]]]);

/** Wolves and mules with luggage, which circle the corner at the origin on three workers. */
async function herd(seed: number) {
  const meadow = new Meadow({ workers: 3, seed, delayMs: 5 });
  await meadow.scatter();
  const ann = await meadow.join("ann");
  const ids: string[] = [];
  for (const n of upTo(8)) ids.push(await meadow.orbiter(ann, n % 2 ? "wolf" : "mule", 0, 0, 2 + n / 2));
  for (const id of ids) meadow.tell(ann, id, (me) => void Object.assign(me.state, { luggage, note: id }));
  await meadow.sim.advance(1);

  async function expectWhole(): Promise<void> {
    for (const id of ids) {
      const { state } = await meadow.find(id, id.startsWith("wolf") ? "wolf" : "mule");
      expect(state).toMatchObject({ luggage, note: id });
      expect(meadow.seen(id, "start")).toHaveLength(1);
      expect(meadow.seen(id, "pulse")).toEqual(upTo(state.pulses));
      const last = meadow.calls.findLast((call) => call.id === id && call.handler === "pulse")!;
      expect(meadow.sim.time - last.time).toBeLessThan(PULSE_SECONDS + 0.25);
    }
  }
  return { meadow, sim: meadow.sim, ids, expectWhole };
}

test("G2: entities that circle a four-way corner keep their state and timers, and start once", async () => {
  const { sim, expectWhole } = await herd(1);
  await sim.advance(15);
  expect(sim.counters.handoffs).toBeGreaterThan(100);
  await expectWhole();
});

test.each([1, 2, 3])(
  "G2: nothing is lost or doubled while the bus loses and repeats packets, seed %i",
  async (seed) => {
    const { meadow, sim, expectWhole } = await herd(seed);
    const before = sim.counters.handoffs;
    const calm = meadow.storm();
    await sim.advance(15);
    calm();
    await sim.advance(7);
    expect(sim.counters.handoffs - before).toBeGreaterThan(100);
    expect(sim.counters.takeovers).toBe(0);
    await expectWhole();
  },
);

test.each([
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
])("G2: a walk straight through a corner, towards (%i, %i), takes one handoff", async (x, y) => {
  const meadow = new Meadow({ workers: 3 });
  const ann = await meadow.join("ann", -4 * x, -4 * y);
  await meadow.sim.advance(1);
  ann.me.move({ x, y });
  await meadow.sim.until(() => ann.me.latest.x * x > 8);
  const hero = await meadow.find(ann.me.id, "hero");
  expect(hero.x * x).toBeCloseTo(hero.y * y, 9);
  expect(meadow.sim.counters.handoffs).toBe(1);
});

test.each([0.25, 0.5, 1])(
  "a walker at %d of full speed leaves at its first step that is 1 m past the border",
  async (pace) => {
    const meadow = new Meadow();
    const { sim } = meadow;
    const ann = await meadow.join("ann");
    const past: number[] = [];
    ann.me.move({ x: pace * 0.93, y: 0 });
    while (past.length < 6) {
      await sim.advance(TICK_SECONDS);
      if (sim.counters.handoffs === past.length) continue;
      const { record } = sim.cluster.residents()[0]!;
      past.push(record.body[0]! - UNIT * (past.length + 1));
    }
    expect(Math.min(...past)).toBeGreaterThanOrEqual(1);
    expect(Math.max(...past)).toBeLessThan(1 + STEP_METRES);
  },
);

test("G2: a timer set before many crossings fires once, on time", async () => {
  const meadow = new Meadow({ workers: 3, delayMs: 10 });
  const ann = await meadow.join("ann");
  const setAt = await meadow.ask(ann, (me) => {
    me.after(12, "alarm");
    return me.time;
  });
  ann.me.move({ x: 1, y: 0.6 });
  await meadow.sim.advance(16);
  const alarms = meadow.calls.filter(({ handler }) => handler === "alarm");
  expect(meadow.sim.counters.handoffs).toBeGreaterThan(6);
  expect(alarms).toHaveLength(1);
  expect(Math.abs(alarms[0]!.time - setAt - 12)).toBeLessThan(3 * TICK_SECONDS);
});

test("G2: a task's outcome finds its entity several regions on", async () => {
  let finish = (_: string): void => {};
  const meadow = new Meadow({ workers: 3, work: () => new Promise((resolve) => (finish = resolve)) });
  const ann = await meadow.join("ann");
  await meadow.ask(ann, (me) => me.task("work", 1));
  ann.me.move({ x: 1, y: 0 });
  await meadow.sim.until(() => ann.me.latest.x > 4 * UNIT);
  finish("done");
  await meadow.sim.advance(12);
  expect(meadow.seen(ann.me.id, "work")).toEqual([{ ok: true, value: "done" }]);
});

test.each(["wolf", "mule"] as const)(
  "G2: a %s that walks into a sleeping region is there when it wakes",
  async (type) => {
    const meadow = new Meadow({ workers: 2 });
    const { sim } = meadow;
    const ann = await meadow.join("ann");
    const id = await meadow.ask(ann, (me) => me.spawn(type, { state: { luggage } }));
    meadow.tell(ann, id, (me) => me.move({ x: 1, y: 0 }));
    await sim.advance(40);
    expect(sim.entities(type)).toEqual([]);

    ann.me.move({ x: 1, y: 0 });
    await sim.until(() => sim.entities(type).length > 0, 30);
    const [found, ...others] = sim.entities(type);
    expect(others).toEqual([]);
    expect(found).toMatchObject({ id, y: 8, state: { luggage } });
    expect(found!.x).toBeGreaterThan(3 * UNIT);
    expect(meadow.seen(id, "start")).toHaveLength(1);
  },
);

test("G2: travelling to a sleeping region, in another space and back, carries the state", async () => {
  const meadow = new Meadow({ workers: 3 });
  const ann = await meadow.join("ann");
  for (const [n, space] of (["cave", "land", "cave", "land"] as const).entries()) {
    const x = 1000 * (n + 1);
    ann.me.actions.say({ n });
    meadow.order(ann, (me) => me.travel({ space, x, y: -x }));
    await meadow.sim.until(() => ann.me.latest.x === x && ann.space.name === space);
  }
  expect(meadow.sim.entities("hero")).toMatchObject([{ id: ann.me.id, state: { said: [0, 1, 2, 3] } }]);
});

test("G2: a crash loses only transient entities, and doubles nothing", async () => {
  const { meadow, sim, ids } = await herd(4);
  const mules = ids.filter((id) => id.startsWith("mule"));
  sim.crashWorker((await meadow.find(mules[0]!, "mule")).worker);
  await sim.advance(8);
  for (const id of mules) {
    expect((await meadow.find(id, "mule")).state.luggage).toEqual(luggage);
    const lately = meadow.calls.filter((call) => call.id === id && call.time > sim.time - 2);
    expect(lately.length).toBeGreaterThanOrEqual(3);
    expect(lately.length).toBeLessThanOrEqual(2 / PULSE_SECONDS);
  }
});

test("G2: pacing on a border costs no handoff and no more bytes than pacing anywhere", async () => {
  async function pace(x: number) {
    const meadow = new Meadow({ workers: 2 });
    const [ann, bob] = [await meadow.join("ann", x - 0.4, 8), await meadow.join("bob", x, 4)];
    await meadow.sim.advance(2);
    const [before, start] = [bob.stats.bytesReceived, meadow.sim.time];
    for (const n of upTo(40)) {
      ann.me.move({ x: n % 2 ? 0.25 : -0.25, y: 0 });
      await meadow.sim.until(() => (n % 2 ? ann.me.latest.x > x + 0.3 : ann.me.latest.x < x - 0.3));
    }
    const bytesPerSecond = (bob.stats.bytesReceived - before) / (meadow.sim.time - start);
    return { bytesPerSecond, handoffs: meadow.sim.counters.handoffs };
  }
  const [inside, onLine] = [await pace(UNIT / 2), await pace(UNIT)];
  expect(onLine.handoffs).toBe(0);
  expect(onLine.bytesPerSecond).toBeLessThanOrEqual(inside.bytesPerSecond * 1.1);
});
