import { expect, test, vi } from "vitest";
import { TIMES } from "../../src/base/limits.ts";
import { keyOf } from "../../src/protocol/rows/rows.ts";
import { corner } from "../support/corner.ts";
import { Meadow, SPEED, STARTING_GOLD, STEP_METRES, TICK_SECONDS, UNIT, upTo } from "../support/meadow.ts";
import { withholdCommits } from "../support/withholding.ts";

const moments = [0, 0.06, 0.13, 0.24, 0.51, 0.69];

test.each(moments)("G7: play resumes within 5 s of a crash, having lost at most 1 s (at +%f s)", async (offset) => {
  const { meadow, sim, ann, statuses } = await corner({ delayMs: 5 });
  ann.me.move({ x: 0, y: 1 });
  await sim.advance(3 + offset);
  const { y, worker } = await meadow.find(ann.me.id, "hero");
  const crashedAt = sim.time;
  sim.crashWorker(worker);
  ann.me.move({ x: 0, y: 0 });
  ann.me.actions.say({ n: 1 });
  expect((await meadow.find(ann.me.id, "hero")).y).toBeGreaterThanOrEqual(y - SPEED);
  await sim.until(() => ann.me.state.said.length > 0);
  expect(sim.time - crashedAt).toBeLessThan(5);
  expect(statuses.flat()).toEqual([]);
});

test("G7: after a neighbour's worker dies, clients and queries see into its region again", async () => {
  const { meadow, sim, ann, bob, worker } = await corner();
  sim.crashWorker(worker);
  await sim.advance(5);
  meadow.order(ann, (me) => {
    me.state.gold = 7;
    me.travel({ x: 3, y: 5 });
  });
  await sim.advance(1);
  expect(bob.entities.get(ann.me.id)).toMatchObject({ latest: { x: 3 }, state: { gold: 7 } });
  expect(await meadow.ask(bob, (me) => me.nearest("hero", 10))).toMatchObject({ x: 3, state: { gold: 7 } });
});

test("G7: the survivor takes over from two workers that die at once", async () => {
  const { meadow, sim, ann, bob, worker, statuses } = await corner();
  sim.crashWorker((await meadow.find(bob.me.id, "hero")).worker);
  sim.crashWorker(worker);
  for (const { me } of [ann, bob]) me.actions.say({ n: 1 });
  await sim.until(() => ann.me.state.said.length + bob.me.state.said.length === 2, 5);
  expect(statuses.flat()).toEqual([]);
});

test("G7: a short pause causes no takeover and loses nothing", async () => {
  const { meadow, sim, ann, worker } = await corner();
  const wolf = await meadow.ask(ann, (me) => me.spawn("wolf"));
  sim.pauseWorker(worker, 1.2);
  for (const n of upTo(5)) ann.me.actions.say({ n });
  await sim.advance(5);
  expect(sim.counters.takeovers).toBe(0);
  expect(meadow.seen(ann.me.id, "say")).toEqual(upTo(5));
  expect(ann.entities.has(wolf)).toBe(true);
});

test("G1: a worker that wakes after its takeover changes nothing, in the store or in any view", async () => {
  const { meadow, sim, ann, bob, worker, statuses } = await corner();
  await meadow.ask(ann, (me) => (me.state.gold = 1));
  sim.pauseWorker(worker, 7);
  await sim.advance(5);
  await meadow.ask(ann, (me) => (me.state.gold = 2));
  await sim.advance(1);
  const shown = new Set<unknown>();
  for (const client of [ann, bob]) client.onFrame(() => shown.add(client.entities.get(ann.me.id)?.state.gold));
  meadow.circle(bob, -8, 8, 3);
  await sim.advance(5);
  expect(sim.counters.regions_abandoned).toBeGreaterThan(0);
  expect([...shown]).toEqual([2]);
  expect(statuses.flat()).toEqual([]);
  ann.close();
  await sim.advance(2);
  expect((await meadow.join("ann")).me.state.gold).toBe(2);
});

test("G1: a slow save from before a handoff does not overwrite a newer one", async () => {
  const { meadow, sim, ann, worker } = await corner();
  const { address } = sim.cluster.workers[worker]!;
  const { withheld, release } = withholdCommits(sim.cluster, (_, writer) => writer === address);
  await meadow.ask(ann, (me) => (me.state.gold = 1));
  await sim.until(() => withheld.length > 0);
  sim.crashWorker(worker);
  meadow.order(ann, (me) => {
    me.state.gold = 2;
    me.travel({ x: -8, y: -8 });
  });
  await sim.advance(6);
  ann.close();
  await sim.advance(1);
  release();
  await sim.advance(1);
  expect((await meadow.join("ann")).me).toMatchObject({ state: { gold: 2 }, latest: { x: -8 } });
});

test("G1: one whose handoff lands after its destination's crash outranks the copy that was lost", async () => {
  const { meadow, sim, bob, worker } = await corner();
  const copy = () => sim.cluster.residents().find(({ record }) => record.id === bob.me.id);
  const source = copy()!.region;
  const { release } = withholdCommits(sim.cluster, ({ key }) => key === keyOf.region(source));
  meadow.order(bob, (me) => me.travel({ x: 5, y: 5 }));
  await sim.until(() => copy()?.held);
  const lost = copy()!.record;
  await sim.advance(0.5);
  sim.crashWorker(worker);
  await sim.advance(4);
  expect(copy()).toBeUndefined();
  release();
  await sim.until(copy);
  expect(copy()!.record.generation).toBeGreaterThan(lost.generation);
  await sim.advance(1);
  expect(await meadow.ask(bob, (me) => me.x)).toBe(5);
});

test("G7: a commit that lands, but whose answer is lost, costs its region nothing", async () => {
  const { meadow, sim, ann } = await corner();
  const wolf = await meadow.ask(ann, (me) => me.spawn("wolf"));
  const { storage } = sim.cluster;
  const commit = storage.commit.bind(storage);
  const spy = vi.spyOn(storage, "commit");
  spy.mockImplementation((writer, changes, done) => commit(writer, changes, () => done(null)));
  await meadow.ask(ann, (me) => (me.state.gold = 1));
  await sim.advance(1);
  spy.mockRestore();
  await sim.advance(3);
  expect(sim.counters.store_failures).toBeGreaterThan(0);
  expect([sim.counters.regions_abandoned, sim.entities("wolf").map(({ id }) => id)]).toEqual([0, [wolf]]);
});

test("G6: a message that was handled before a crash, but not acknowledged, does not come again", async () => {
  const { meadow, sim, ann, bob, worker } = await corner();
  const isAnswer = (_from, _to, { messages }) => messages.some(({ kind }) => kind === "taken");
  sim.cluster.network.cuts.add(isAnswer);
  meadow.order(bob, (me) => me.send(ann.me.id, "ping", { n: 1 }));
  await sim.until(() => meadow.seen(ann.me.id, "ping").length > 0);
  await sim.advance(0.1);
  sim.crashWorker(worker);
  sim.cluster.network.cuts.delete(isAnswer);
  await sim.advance(6);
  meadow.order(bob, (me) => me.send(ann.me.id, "ping", { n: 2 }));
  await sim.advance(1);
  expect(meadow.seen(ann.me.id, "ping")).toEqual([1, 2]);
});

test("G7: a drain loses nothing: no transient entity, timer, task or message", async () => {
  let finish = (_: number): void => {};
  const { meadow, sim, ann, bob, worker, statuses } = await corner({
    delayMs: 5,
    work: () => new Promise((resolve) => (finish = resolve)),
  });
  const wolves = [await meadow.ask(ann, (me) => me.spawn("wolf")), await meadow.orbiter(ann, "wolf", 0, 0)];
  for (const n of upTo(100)) {
    if (n === 20) await meadow.ask(ann, (me) => me.task("work", 0));
    if (n === 21) sim.drainWorker(worker);
    if (n === 40) finish(42);
    meadow.order(bob, (me) => {
      for (const id of wolves) me.send(id, "ping", { n });
    });
    await sim.advance(0.05);
  }
  await sim.advance(3);
  expect(sim.cluster.workers[worker]!.alive).toBe(false);
  for (const id of wolves) {
    expect(meadow.seen(id, "pulse")).toEqual(upTo((await meadow.find(id, "wolf")).state.pulses));
    expect(meadow.seen(id, "pulse").length).toBeGreaterThan(13);
    expect((meadow.seen(id, "ping") as number[]).sort((a, b) => a - b)).toEqual(upTo(100));
  }
  expect(meadow.seen(ann.me.id, "work")).toEqual([{ ok: true, value: 42 }]);
  expect(sim.counters.takeovers).toBe(0);
  expect(statuses.flat()).toEqual([]);
});

test("G7: the only worker's drain leaves everything for the next one", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const ann = await meadow.join("ann");
  const wolf = await meadow.orbiter(ann, "wolf", 0, 0);
  await sim.advance(2.1);
  sim.drainWorker(0);
  await sim.until(() => !sim.cluster.workers[0]!.alive);
  sim.addWorker();
  await sim.advance(5);
  expect(meadow.seen(wolf, "pulse")).toEqual(upTo((await meadow.find(wolf, "wolf")).state.pulses));
  expect(ann.status).toBe("connected");
  expect(ann.entities.has(wolf)).toBe(true);
});

test("G7: while the store is down play goes on, and its writes catch up", async () => {
  const { meadow, sim, ann, bob, statuses } = await corner();
  sim.stopStore();
  meadow.order(ann, (me) => {
    me.state.gold -= 5;
    me.send(bob.me.id, "grant", { gold: 5 });
  });
  ann.me.move({ x: 0, y: -1 });
  await sim.until(() => bob.entities.get(ann.me.id)!.latest.y < -5, 2);
  ann.me.move({ x: 0, y: 0 });
  for (const n of upTo(20)) {
    ann.me.actions.say({ n });
    await sim.until(() => ann.me.state.said.length === n, 0.3);
    await sim.advance(1);
  }
  expect(bob.me.state.gold).toBe(STARTING_GOLD);

  sim.startStore();
  await sim.until(() => bob.me.state.gold === STARTING_GOLD + 5, 5);
  await sim.advance(1);
  sim.crashWorker((await meadow.find(ann.me.id, "hero")).worker);
  const recovered = await meadow.find(ann.me.id, "hero");
  expect(recovered.state).toMatchObject({ gold: STARTING_GOLD - 5, said: upTo(20) });
  expect(recovered.y).toBeLessThan(-5);
  expect(statuses.flat()).toEqual([]);
});

test("G7: a walker whom an outage of the store has stopped goes on afterwards", async () => {
  const { sim, ann } = await corner();
  sim.stopStore();
  ann.me.move({ x: 1, y: 0 });
  await sim.advance(10);
  expect(ann.me.latest.x).toBeGreaterThan(UNIT);
  expect(ann.me.latest.x).toBeLessThanOrEqual(2 * UNIT + 8);
  sim.startStore();
  await sim.until(() => ann.me.latest.x > 4 * UNIT, 6);
});

test("G7: when a gateway dies, its clients resume on another with their objects and listeners", async () => {
  const { meadow, sim, ann, bob, statuses } = await corner();
  const [me, other] = [ann.me, ann.entities.get(bob.me.id)];
  const removed: string[] = [];
  const echoes: number[] = [];
  for (const client of [ann, bob]) client.each("hero", (hero) => () => removed.push(hero.id));
  ann.onEvent("echo", ({ n }) => echoes.push(n));
  sim.crashGateway(0);
  await sim.advance(0.01);
  await sim.until(() => ann.status === "connected", 2);
  ann.me.actions.say({ n: 1 });
  await sim.advance(20);
  expect(ann.me).toBe(me);
  expect(ann.entities.get(bob.me.id)).toBe(other);
  expect({ removed, echoes }).toEqual({ removed: [], echoes: [1] });
  expect(statuses).toEqual([["reconnecting: unreachable", "connected"], []]);
  expect(meadow.seen(me.id, "login")).toHaveLength(1);
  expect(meadow.seen(me.id, "logout")).toEqual([]);
});

test.each([0, 1, 2, 3])(
  "a player whose gateway is silent takes one step at most for a handler (at +%i)",
  async (ticks) => {
    const meadow = new Meadow({ onAlarm: (me) => me.move({ x: 1, y: 0 }) });
    const ann = await meadow.join("ann");
    await meadow.ask(ann, (me) => me.after(TIMES.silentInputMs / 1000 + 1 + ticks * TICK_SECONDS, "alarm"));
    meadow.sim.crashGateway(0);
    await meadow.sim.advance(6);
    expect((await meadow.find(ann.me.id, "hero")).x).toBeCloseTo(8 + STEP_METRES);
  },
);
