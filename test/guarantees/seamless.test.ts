import { expect, test } from "vitest";
import { isGateway } from "../../src/protocol/cluster/packet.ts";
import { Meadow, type MeadowOptions, type Player, STEP_METRES, statusesOf, upTo } from "../support/meadow.ts";

/** Positions on the wire are rounded to 1/64 m on each axis. */
const ROUNDING_METRES = 0.05;

/** Notes all that would give a handoff away to a client that watches an entity walk at full speed. */
function watch(client: Player, id: string, mostTicksStill: number): string[] {
  const flaws = statusesOf(client);
  const watched = client.entities.get(id)!;
  let last: { tick: number; x: number; y: number } | undefined;
  client.each("*", (entity) => () => entity.id === id && flaws.push(`${id} was removed`));
  client.onFrame((tick) => {
    if (client.entities.get(id) !== watched) flaws.push(`${id} is another object`);
    const { x, y } = watched.latest;
    if (last?.x === x && last.y === y) return;
    if (last) {
      const [ticks, metres] = [tick - last.tick, Math.hypot(x - last.x, y - last.y)];
      if (metres > ticks * STEP_METRES + ROUNDING_METRES) flaws.push(`${id} jumped ${metres} m in ${ticks} ticks`);
      if (ticks - 1 > mostTicksStill) flaws.push(`${id} stood still for ${ticks - 1} ticks at ${x}, ${y}`);
    }
    last = { tick, x, y };
  });
  return flaws;
}

/** A player, a wolf and a mule circle a corner, and a second player looks on. */
async function roundabout(options: MeadowOptions, mostTicksStill: number, skewMs = 0) {
  const meadow = new Meadow({ gateways: 2, ...options });
  meadow.sim.cluster.workers[0]!.skewMs = skewMs;
  await meadow.scatter();
  const [walker, observer] = [await meadow.join("walker", 5, 0), await meadow.join("observer", 3, 3)];
  const beasts = [await meadow.orbiter(observer, "wolf", 0, 0), await meadow.orbiter(observer, "mule", 0, 0)];
  meadow.circle(walker, 0, 0);
  await meadow.sim.advance(2);
  const ids = [walker.me.id, ...beasts];
  const watches = [walker, observer].flatMap((client) => ids.map((id) => watch(client, id, mostTicksStill)));
  return { meadow, sim: meadow.sim, walker, flaws: () => watches.flat() };
}

const clusters = [1, 3].flatMap((workers) => [0, 1, 20].map((delayMs) => ({ workers, delayMs })));

test.each(clusters)("G3: nobody sees a crossing, with $workers workers and $delayMs ms of delay", async (options) => {
  const { sim, flaws } = await roundabout(options, 0);
  const before = sim.counters.handoffs;
  await sim.advance(20);
  expect(sim.counters.handoffs - before).toBeGreaterThan(50);
  expect(flaws()).toEqual([]);
});

test.each([-45, 45])("G3: nobody sees a crossing if a worker's clock is %i ms ahead", async (skewMs) => {
  const { sim, flaws } = await roundabout({ workers: 3 }, 0, skewMs);
  await sim.advance(10);
  expect(flaws()).toEqual([]);
});

test("G3: a bus that takes longer than a tick shows no removal or jump", async () => {
  const { sim, flaws } = await roundabout({ workers: 3, delayMs: 70 }, 4);
  await sim.advance(20);
  expect(flaws()).toEqual([]);
});

test.each([1, 20])("G3: nobody sees regions move to a new worker, with %i ms of delay", async (delayMs) => {
  const { sim, flaws } = await roundabout({ workers: 1, delayMs }, 5);
  // Each newcomer takes half of the busiest worker's load, so the corner's turn comes.
  const hasMoved = () => sim.entities().some(({ worker }) => worker > 0);
  for (let added = 0; added < 3 || (added < 8 && !hasMoved()); added++) {
    sim.addWorker();
    await sim.advance(10);
  }
  expect(hasMoved()).toBe(true);
  expect(flaws()).toEqual([]);
});

test.each([1, 20])("G3: nobody sees a drain, with %i ms of delay", async (delayMs) => {
  const { meadow, sim, walker, flaws } = await roundabout({ workers: 3, delayMs }, 5);
  for (const _ of upTo(2)) {
    const { worker } = await meadow.find(walker.me.id, "hero");
    sim.drainWorker(worker);
    await sim.until(() => !sim.cluster.workers[worker]!.alive);
    await sim.advance(3);
  }
  expect(flaws()).toEqual([]);
});

test.each([15, 30])("G3: a walker never steps back as its region moves, with a store %i ms away", async (latencyMs) => {
  const meadow = new Meadow({ workers: 4 });
  const { sim } = meadow;
  await meadow.scatter();
  const ann = await meadow.join("ann", 1, 8);
  // Its ticks, from other workers, keep the frames coming while the walker's region is away.
  await meadow.orbiter(ann, "wolf", -8, -8);
  sim.cluster.storage.latencyMs = latencyMs;
  const xs: number[] = [];
  ann.onFrame(() => xs.push(ann.me.latest.x));
  ann.me.move({ x: 0.2, y: 0 });
  for (const _ of upTo(3)) {
    await sim.advance(1);
    sim.drainWorker((await meadow.find(ann.me.id, "hero")).worker);
    await sim.advance(1);
  }
  expect(xs.filter((x, index) => x < xs[index - 1]! - 1e-9)).toEqual([]);
  expect(xs.at(-1)).toBeGreaterThan(10);
});

test.each(clusters)("G3: crossings cost no ground, with $workers workers and $delayMs ms of delay", async (options) => {
  const meadow = new Meadow(options);
  const ann = await meadow.join("ann");
  const samples: { tick: number; x: number }[] = [];
  ann.me.move({ x: 1, y: 0 });
  await meadow.sim.until(() => ann.me.latest.x > 10);
  const flaws = watch(ann, ann.me.id, 0);
  ann.onFrame((tick) => samples.push({ tick, x: ann.me.latest.x }));
  await meadow.sim.advance(20);
  const [first, last] = [samples[0]!, samples.at(-1)!];
  expect(meadow.sim.counters.handoffs).toBeGreaterThanOrEqual(10);
  expect(last.x - first.x).toBeCloseTo((last.tick - first.tick) * STEP_METRES, 6);
  expect(flaws).toEqual([]);
});

test("G3: a late word from the old owner does not remove an entity that has arrived", async () => {
  const { sim, walker, flaws } = await roundabout({ workers: 3 }, Infinity);
  const { network, workers, tracers } = sim.cluster;
  const slow = workers[sim.entities("hero").find(({ id }) => id !== walker.me.id)!.worker]!.address;
  const hosts = new Set<string>();
  tracers.add(({ kind, id }, member) => kind === "arrive" && id === walker.me.id && hosts.add(member));
  network.lags.add((from, to) => (from === slow && isGateway(to) ? 300 : 0));
  await sim.advance(15);
  expect([hosts.has(slow), hosts.size > 1]).toEqual([true, true]);
  expect(flaws().filter((flaw) => !flaw.includes("jumped"))).toEqual([]);
});

test("G3: a handoff sends an observer no snapshot", async () => {
  async function bytesToWatch(centre: number): Promise<number> {
    const meadow = new Meadow({ workers: 2 });
    const ann = await meadow.join("ann", centre, centre);
    const id = await meadow.orbiter(ann, "mule", centre, centre);
    meadow.tell(ann, id, (me) => void me.state.luggage.set("heavy", upTo(250)));
    await meadow.sim.advance(3);
    const before = ann.stats.bytesReceived;
    await meadow.sim.advance(10);
    return ann.stats.bytesReceived - before;
  }
  expect(await bytesToWatch(0)).toBeLessThan(1.2 * (await bytesToWatch(8)));
});
