import { defineGame, entity, service, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { describe, expect, test } from "vitest";

const clock = { state: { rings: t.u32() }, timers: { ring: { tone: t.string(8) } } };
const game = defineGame({
  entities: {
    hero: entity({ player: true }),
    clock: entity({ persistent: true, ...clock }),
    winder: entity({ persistent: true }),
  },
  services: { bell: service({ ...clock, messages: { wind: {} } }) },
});

describe.each(["clock", "bell"])("a %s", (type) => {
  /** `rings` has the seconds from the start to each ring. No player is online. */
  async function run(wind, onRing = (_me, _count: number) => {}) {
    const rings: number[] = [];
    let startedAt = 0;
    const setup = defineSetup(game, { spaces: { land: { unit: 16 } } });
    const start = (me) => {
      startedAt = me.time;
      wind(me);
    };
    const ring = (me, { tone }) => {
      if (tone === "low") rings.push(Math.round(100 * (me.time - startedAt)) / 100);
      me.state.rings++;
      onRing(me, rings.length);
    };
    const handlers = { start, timers: { ring } };
    const entities = [
      setup.entity("clock", handlers),
      setup.service("bell", { ...handlers, messages: { wind: () => {} } }),
      setup.entity("winder", {
        start: (me) => (type === "bell" ? me.send(me.service("bell", "big"), "wind") : me.spawn("clock")),
      }),
    ];
    const populate = { land: (land) => land.spawn("winder") };
    const sim = simulate(setup.world({ entities, populate, join: (_, enter) => enter("hero") }), { workers: 2 });
    await sim.until(() => startedAt > 0);
    return { sim, rings, startedAt };
  }
  const every = (seconds: number) => (me) => me.every(seconds, "ring", { tone: "low" });

  test("repeats without drifting, also across borders, and after its handler has thrown", async () => {
    const { sim, rings } = await run(every(1.03), (me, count) => {
      if (count === 2) throw new Error("cracked");
      if (type === "clock") me.travel({ x: 16 * (count % 2), y: 0 });
    });
    await sim.advance(31.5);
    expect([rings.length, rings.at(-1), sim.counters.handler_errors, sim.violations]).toEqual([30, 30.9, 1, []]);
  });

  test("fires once after downtime, and then keeps to its schedule", async () => {
    const { sim, rings } = await run(every(10));
    await sim.advance(12);
    for (const worker of [0, 1]) sim.crashWorker(worker);
    await sim.advance(40);
    sim.addWorker();
    await sim.until(() => rings.length === 4, 120);
    expect([rings[0], rings[1]! > 52, rings[2]! % 10, rings[3]! - rings[2]!]).toEqual([10, true, 0, 10]);
  });

  test.each([
    ["cancel", (me) => me.cancel("ring"), [1, 2]],
    ["after", (me) => me.after(3, "ring", { tone: "low" }), [1, 2, 5]],
  ])("stops repeating when its handler calls %s", async (_, stop, expected) => {
    const { sim, rings } = await run(every(1), (me, count) => count === 2 && stop(me));
    await sim.advance(10);
    expect(rings).toEqual(expected);
  });

  test("wakes at a time of day in a zone, and stores the next day's time", async () => {
    const time = { time: "01:01", timeZone: "Europe/Berlin" };
    const { sim, rings, startedAt } = await run((me) => me.daily(time, "ring", { tone: "low" }));
    await sim.advance(65);
    expect(rings).toHaveLength(1);
    expect(startedAt + rings[0]!).toBeCloseTo(Date.parse("2030-01-01T00:01Z") / 1000, 1);
    const [row] = sim.cluster.storage.rows.peekAll((key) => key.startsWith(`entity/${type}`));
    expect(row!.value.timers).toMatchObject([{ dueMs: Date.parse("2030-01-02T00:01Z") }]);
  });

  test("refuses an interval of 0", async () => {
    const { sim } = await run(every(0));
    expect(sim.logs.map(({ message }) => message).join()).toContain("a repeating timer's seconds must be");
  });
});
