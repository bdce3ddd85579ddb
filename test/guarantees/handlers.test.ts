import { expect, test } from "vitest";
import { LIMITS, TIMES } from "../../src/base/limits.ts";
import { type Hero, Meadow, STARTING_GOLD, statusesOf, upTo } from "../support/meadow.ts";

const never = (): Promise<never> => new Promise(() => {});
const errorsOf = ({ sim }: Meadow): string => JSON.stringify(sim.logs.filter(({ level }) => level === "error"));

const failures: [what: string, logged: string, fail: (me: Hero) => unknown][] = [
  ["throws", "out of cheese", () => JSON.parse("out of cheese")],
  ["is async", "must not be async", async () => {}],
  ["is async and rejects", "must not be async", () => Promise.reject(new Error("later"))],
  ["leaves a number out of range", "state.gold", (me) => (me.state.gold = -1)],
  ["leaves a bad item in a list", "state.said", (me) => me.state.said.push(0.5)],
  ["leaves a string too long", "state.name", (me) => (me.state.name = "x".repeat(25))],
  ["adds a field", "silver", (me) => Object.assign(me.state, { silver: 1 })],
  ["sends a bad payload", "NaN", (me) => me.send(me.id, "ping", { n: Number.NaN })],
  ["travels to nowhere", "NaN", (me) => me.travel({ x: Number.NaN, y: 0 })],
  ["changes another entity", "gold", (me) => Object.assign(me.nearest("hero", 5)!.state, { gold: 0 })],
  ["asks for too much", "10000 things", (me) => upTo(LIMITS.effectsPerHandler).map(() => me.face(0))],
  ["starts too many tasks", "16 tasks", (me) => upTo(LIMITS.tasksPerEntity).map((n) => me.task("work", n))],
];

test.each(failures)("G10: a handler that %s has no effect, is logged, and stops nothing", async (_, logged, fail) => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const [ann, bob] = [await meadow.join("ann"), await meadow.join("bob")];
  const statuses = [statusesOf(ann), statusesOf(bob)];
  const echoes: number[] = [];
  ann.onEvent("echo", ({ n }) => echoes.push(n));
  const since = meadow.calls.length;
  meadow.order(ann, (me) => {
    me.state.gold = 1;
    me.state.said.push(99);
    me.emit("echo", { n: 99 });
    me.send(bob.me.id, "ping", { n: 99 });
    me.send(bob.me.id, "grant", { gold: 99 });
    me.after(0.1, "alarm");
    me.task("work", 99);
    me.spawn("mule");
    me.move({ x: 1, y: 0 });
    me.travel({ x: 100, y: 100 });
    me.despawn();
    return fail(me);
  });
  ann.me.actions.say({ n: 1 });
  await sim.advance(2);
  expect(sim.entities()).toMatchObject([
    { x: 8, y: 8, state: { name: "ann", gold: STARTING_GOLD, said: [1] } },
    { state: { gold: STARTING_GOLD } },
  ]);
  expect(bob.entities.get(ann.me.id)!.state.gold).toBe(STARTING_GOLD);
  expect(meadow.calls.slice(since).map(({ handler }) => handler)).toEqual(["say"]);
  expect(echoes).toEqual([1]);
  expect(sim.counters.handler_errors).toBe(1);
  expect(errorsOf(meadow)).toContain("hero.actions.obey");
  expect(errorsOf(meadow)).toContain(logged);
  expect(statuses.flat()).toEqual([]);
});

test("G10: a handler that keeps throwing is counted every time, but does not flood the log", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  for (const _ of upTo(500)) meadow.order(ann, () => JSON.parse("again"));
  await meadow.sim.advance(7);
  expect(meadow.sim.counters.handler_errors).toBe(500);
  expect(meadow.sim.logs.length).toBeLessThan(10);
});

test("G10: what a handler keeps of `me` changes nothing afterwards", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  const { me, state } = await meadow.ask(ann, (me) => {
    me.state.said.push(1);
    return { me, state: me.state };
  });
  state.gold = 0;
  expect(() => state.said.push(2)).toThrow("after its handler had returned");
  expect(() => me.despawn()).toThrow("after its handler had returned");
  await meadow.sim.advance(1);
  expect(meadow.sim.entities()).toMatchObject([{ state: { gold: STARTING_GOLD, said: [1] } }]);
});

test.each([
  ["throws", () => JSON.parse("no rank"), "no rank"],
  ["never answers", never, "no answer"],
  ["gives what cannot travel", () => () => 1, "plain data"],
])("G10: a task that %s fails, once", async (_, work, error) => {
  const meadow = new Meadow({ work });
  const ann = await meadow.join("ann");
  meadow.order(ann, (me) => me.task("work", 1));
  await meadow.sim.advance(TIMES.taskMs / 1000 + 3);
  expect(meadow.seen(ann.me.id, "work")).toEqual([{ ok: false, error: expect.stringContaining(error) }]);
});

test("G10: a task whose worker dies fails, once", async () => {
  const meadow = new Meadow({ workers: 2, work: never });
  const ann = await meadow.join("ann");
  meadow.order(ann, (me) => me.task("work", 1));
  await meadow.sim.advance(1);
  meadow.sim.crashWorker((await meadow.find(ann.me.id, "hero")).worker);
  await meadow.sim.advance(TIMES.taskMs / 1000 + 3);
  expect(meadow.seen(ann.me.id, "work")).toMatchObject([{ ok: false }]);
});

test("G10: tasks beyond half of a worker's limit fail at once, and are counted", async () => {
  const meadow = new Meadow({ work: never });
  const ann = await meadow.join("ann");
  const count = LIMITS.tasksPerWorker / 2 / LIMITS.tasksPerEntity + 1;
  const wolves = await meadow.ask(ann, (me) => upTo(count).map(() => me.spawn("wolf")));
  for (const id of wolves) meadow.tell(ann, id, (me) => upTo(LIMITS.tasksPerEntity).map((n) => me.task("work", n)));
  await meadow.sim.advance(2);
  expect(meadow.sim.counters.tasks_refused).toBe(LIMITS.tasksPerEntity);
  expect(meadow.calls.filter(({ handler }) => handler === "work")).toHaveLength(LIMITS.tasksPerEntity);
});

test("G10: messages beyond half of a region's limit are dropped and counted", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  const flood = (me: Hero) => upTo(LIMITS.effectsPerHandler).map((n) => me.send(me.id, "ping", { n }));
  for (const _ of upTo(LIMITS.messagesPerRegion / 2 / LIMITS.effectsPerHandler + 1)) meadow.order(ann, flood);
  await meadow.sim.advance(1);
  expect(meadow.seen(ann.me.id, "ping").length).toBe(LIMITS.messagesPerRegion / 2);
  expect(meadow.sim.counters.messages_dropped).toBe(LIMITS.effectsPerHandler);
});

test("G10: messages beyond a link's limit wait their turn, and a walker still crosses", async () => {
  const meadow = new Meadow({ workers: 2 });
  await meadow.scatter();
  const [ann, bob] = [await meadow.join("ann", 0.1, 2), await meadow.join("bob", -2, 2)];
  await meadow.sim.advance(1);
  const each = LIMITS.itemsPerLink * 0.6;
  for (const _ of upTo(2)) meadow.order(ann, (me) => upTo(each).map((n) => me.send(bob.me.id, "ping", { n })));
  ann.me.move({ x: -1, y: 0 });
  await meadow.sim.advance(1);
  expect(meadow.seen(bob.me.id, "ping").length).toBe(2 * each);
  expect(meadow.sim.counters.messages_dropped).toBe(0);
  expect(ann.me.latest.x).toBeLessThan(-5);
});

test("G10: a region searches for an entity for only so long", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  const ghosts = upTo(4 * LIMITS.searchesPerTick).map((n) => `wolf.zz.${n.toString(36)}` as Hero["id"]);
  meadow.order(ann, (me) => ghosts.map((id) => me.send(id, "ping", { n: 1 })));
  await meadow.sim.advance(1);
  expect(meadow.sim.counters.messages_dropped).toBe(0);
  await meadow.sim.advance(TIMES.searchMs / 1000);
  expect(meadow.sim.counters.messages_dropped).toBe(ghosts.length);
});

test("G10: while the store is down, durable messages beyond half of the limit throw", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  meadow.sim.stopStore();
  let accepted = 0;
  const batch = 5000;
  for (const _ of upTo(LIMITS.durablePerRegion / 2 / batch + 3)) {
    meadow.order(ann, (me) => {
      for (const _ of upTo(batch)) me.send(me.id, "grant", { gold: 0 });
      accepted += batch;
    });
  }
  await meadow.sim.advance(0.5);
  expect(accepted).toBe(LIMITS.durablePerRegion / 2);
  expect(meadow.sim.counters.handler_errors).toBe(3);
});

test("G10: the last coordinate is a wall", async () => {
  const meadow = new Meadow();
  const edge = LIMITS.coordinateMetres;
  const ann = await meadow.join("ann", edge - 5, 5 - edge);
  ann.me.move({ x: 1, y: -1 });
  await meadow.sim.advance(3);
  for (const metres of [edge - ann.me.latest.x, edge + ann.me.latest.y]) {
    expect(metres).toBeGreaterThanOrEqual(0);
    expect(metres).toBeLessThan(1);
  }
});
