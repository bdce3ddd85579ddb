import { expect, onTestFinished, test, vi } from "vitest";
import { LIMITS, TIMES } from "../../src/base/limits.ts";
import { type Beast, type Hero, Meadow, type MeadowOptions, STARTING_GOLD, upTo } from "../support/meadow.ts";

const never = (): Promise<never> => new Promise(() => {});
const ghost = (type: string, n: number) => `${type}.zz.${n.toString(36)}` as Hero["id"];

/** Makes a table small, so that filling it takes no time. Call it before the world starts. */
function shrink(name: keyof typeof LIMITS, limit: number): void {
  const before = LIMITS[name];
  Object.assign(LIMITS, { [name]: limit });
  onTestFinished(() => void Object.assign(LIMITS, { [name]: before }));
}

/** Two players in one region. */
async function neighbours(options?: MeadowOptions) {
  const meadow = new Meadow(options);
  return { meadow, sim: meadow.sim, rude: await meadow.join("rude"), ann: await meadow.join("ann") };
}

test.each(["hero", "wolf"])(
  "G10: whispers to %s ids that do not exist cost few reads, and delay nobody",
  async (type) => {
    const { meadow, sim, rude, ann } = await neighbours({ workers: 2 });
    const far = [];
    for (const n of upTo(8)) far.push(await meadow.join(`far${n}`, 5000, 8));
    const queries = vi.spyOn(sim.cluster.storage, "query");
    await sim.advance(4);
    const calm = queries.mock.calls.length;
    queries.mockClear();
    // This is more than a region can look for, so its searches pile up.
    const perTick = LIMITS.searchesPerTick;
    for (const [index, { me: target }] of far.entries()) {
      for (const tick of upTo(10)) {
        meadow.order(rude, (me) =>
          upTo(perTick).map((n) => me.send(ghost(type, (10 * index + tick) * perTick + n), "ping", { n })),
        );
        if (tick === 5) meadow.order(ann, (me) => me.send(target.id, "ping", { n: 1 }));
        await sim.advance(0.05);
      }
      expect(meadow.seen(target.id, "ping")).toEqual([1]);
    }
    const extraPerSecond = (queries.mock.calls.length - calm) / 4;
    expect(extraPerSecond).toBeGreaterThan(0);
    expect(extraPerSecond).toBeLessThan(6);
  },
);

test.each([
  ["a player that has no row", "hero", 1, 0],
  ["anything else", "wolf", 1, TIMES.searchMs],
  ["one of a flood", "wolf", 200, TIMES.shortSearchMs],
])("G10: the search for %s ends in time", async (_, type, count, ms) => {
  const { meadow, sim, rude } = await neighbours();
  const start = sim.time;
  meadow.order(rude, (me) => upTo(count).map((n) => me.send(ghost(type, n), "ping", { n })));
  await sim.until(() => sim.counters.messages_dropped > count / 2);
  expect(sim.time - start).toBeGreaterThan(ms / 1000);
  expect(sim.time - start).toBeLessThan(ms / 1000 + 0.8);
});

test("G10: a flood through an entity that serves everybody leaves room in the inbox for its other callers", async () => {
  shrink("messagesPerRegion", 100);
  const { meadow, sim, rude, ann } = await neighbours();
  const clerk = await meadow.ask(ann, (me) => me.spawn("wolf"));
  meadow.tell(rude, clerk, (me) => upTo(200).map((n) => me.send(rude.me.id, "ping", { n })));
  meadow.tell(ann, clerk, (me) => me.send(ann.me.id, "ping", { n: 1 }));
  await sim.advance(1);
  expect(meadow.seen(ann.me.id, "ping")).toEqual([1]);
  expect(meadow.seen(rude.me.id, "ping")).toHaveLength(50);
});

test("G10: a flood over a border holds up neither another's message nor another's crossing", async () => {
  shrink("itemsPerLink", 10);
  const { meadow, sim, rude, ann } = await neighbours();
  const bob = await meadow.join("bob", -8, 8);
  meadow.order(rude, (me) => upTo(2000).map(() => me.send(bob.me.id, "ping", { n: 0 })));
  await sim.advance(0.2);
  meadow.order(ann, (me) => me.send(bob.me.id, "ping", { n: 1 }));
  ann.me.move({ x: -1, y: 0 });
  await sim.advance(2);
  expect(meadow.seen(bob.me.id, "ping")).toContain(1);
  expect(meadow.seen(bob.me.id, "ping").length).toBeLessThan(1000);
  expect([sim.counters.handoffs, sim.counters.departures_delayed]).toEqual([1, 0]);
});

const zoneOf = (me: Hero, n: number) => ({
  name: `${me.id} ${n}`,
  shape: { kind: "circle", x: n, y: 0, radius: 1 } as const,
});

test.each<[string, keyof typeof LIMITS, boolean, (me: Hero, n: number) => unknown]>([
  ["entities", "entitiesPerRegion", false, (me) => me.spawn("stone")],
  ["zone names", "zoneEditsPerSpace", false, (me, n) => me.setZone(zoneOf(me, n))],
  ["rows of zone edits", "durablePerRegion", true, (me, n) => me.setZone(zoneOf(me, n))],
  ["rows of durable messages", "durablePerRegion", true, (me) => me.send(me.id, "grant", { gold: 0 })],
  [
    "undelivered durable messages",
    "durablePerRegion",
    false,
    (me, n) => me.send(ghost("mule", n), "grant", { gold: 0 }),
  ],
])("G10: one player cannot use up a region's %s", async (_, limit, isStoreDown, add) => {
  shrink(limit, 12);
  const { meadow, sim, rude, ann } = await neighbours();
  if (isStoreDown) sim.stopStore();
  for (const n of upTo(20)) {
    meadow.order(rude, (me) => add(me, n));
    await sim.advance(0.1);
  }
  const refused = sim.counters.handler_errors;
  expect(refused).toBeGreaterThan(5);
  await meadow.ask(ann, (me) => add(me, 0));
  expect(sim.counters.handler_errors).toBe(refused);
});

test("G10: the entities that a player has spawned share its part of the timers, also after a handoff", async () => {
  shrink("timersPerRegion", 12);
  const { meadow, sim, ann } = await neighbours();
  const rude = await meadow.join("afar", -8, 8);
  meadow.order(rude, (me) => upTo(20).map(() => me.spawn("wolf", { at: { x: 8, y: 8 } })));
  await sim.advance(0.4);
  expect(sim.counters.handler_errors).toBe(14);
  meadow.order(ann, (me) => me.after(0.1, "alarm"));
  await sim.until(() => meadow.seen(ann.me.id, "alarm").length > 0);
});

test("G10: the entities that a player has spawned share its part of a worker's tasks", async () => {
  shrink("tasksPerWorker", 12);
  const { meadow, sim, rude, ann } = await neighbours({ work: (n) => n || never() });
  const wolves = await meadow.ask(rude, (me) => upTo(20).map(() => me.spawn("wolf")));
  for (const id of wolves) meadow.tell(rude, id, (me: Beast) => me.task("work", 0));
  await sim.advance(0.5);
  meadow.order(ann, (me) => me.task("work", 1));
  await sim.advance(0.5);
  expect([sim.counters.tasks_refused, ...meadow.seen(ann.me.id, "work")]).toEqual([14, { ok: true, value: 1 }]);
});

test("G10: durable messages to ids that do not exist do not hold up the return of another's", async () => {
  const { meadow, sim, rude, ann } = await neighbours();
  await meadow.ask(rude, (me) => upTo(2000).map((n) => me.send(ghost("hero", n), "grant", { gold: 0 })));
  meadow.order(ann, (me) => me.send(ghost("hero", 9999), "grant", { gold: 1 }));
  await sim.until(() => ann.me.state.gold === STARTING_GOLD + 1, 5);
});
