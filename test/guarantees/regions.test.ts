import { expect, test, vi } from "vitest";
import { TIMES } from "../../src/base/limits.ts";
import { between, seededRandom } from "../../src/base/random.ts";
import type { ShardRecord } from "../../src/protocol/rows/rows.ts";
import { Meadow, QUERY_RADIUS, upTo } from "../support/meadow.ts";

/** How many regions the store gives to each worker. */
function shares({ sim }: Meadow): number[] {
  const owners = [...sim.cluster.storage.rows.rows()].map(({ value }) => (value as ShardRecord | null)?.worker);
  return sim.cluster.workers.map(({ address }) => owners.filter((owner) => owner === address).length);
}

test("no region runs until a player comes, and all sleep after the last has gone", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  await sim.advance(5);
  expect(shares(meadow)).toEqual([0]);
  const ann = await meadow.join("ann");
  const wolf = await meadow.orbiter(ann, "wolf", 0, 0);
  ann.close();
  await sim.advance(TIMES.idleMs / 1000 - 2);
  expect(sim.entities()).toMatchObject([{ id: wolf }]);
  await sim.advance(8);
  expect(shares(meadow)).toEqual([0]);

  const [calls, commits] = [meadow.calls.length, sim.counters.commits];
  await sim.advance(60);
  expect([meadow.calls.length, sim.counters.commits]).toEqual([calls, commits]);

  const again = await meadow.join("ann");
  await sim.advance(2);
  expect(again.entities.has(wolf)).toBe(true);
  expect(meadow.calls.length).toBeGreaterThan(calls + 2);
  expect(meadow.seen(wolf, "pulse")).toEqual(upTo((await meadow.find(wolf, "wolf")).state.pulses));
});

test("regions sleep behind a walker as fast as they wake ahead", async () => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  ann.me.move({ x: 1, y: 0 });
  await meadow.sim.advance(20);
  const [early] = shares(meadow);
  await meadow.sim.advance(40);
  expect(shares(meadow)[0]).toBeLessThan(early! * 1.2);
});

test("G2: a claim that is held up for a region's whole life does not take it without its entities", async () => {
  const meadow = new Meadow({ workers: 2 });
  const { sim } = meadow;
  const [other, slow] = sim.cluster.workers;
  const need = { kind: "need", regions: ["land@0,0"], near: true, forwarded: true };
  await sim.advance(1);
  const commit = vi.spyOn(slow!, "commit").mockImplementationOnce(() => {});
  meadow.deliver(slow!, need);
  await sim.until(() => commit.mock.calls.length > 0);
  meadow.deliver(other!, need);
  const ann = await meadow.join("ann");
  const mule = await meadow.ask(ann, (me) => me.spawn("mule"));
  ann.close();
  await sim.until(() => !sim.cluster.regionRecord("land@0,0"), 150);

  slow!.commit(...commit.mock.calls[0]!);
  await sim.advance(0.5);
  const again = await meadow.join("ann");
  await sim.advance(1);
  expect(again.entities.has(mule)).toBe(true);
});

test("a new worker takes a share, and the regions then stay put", async () => {
  const meadow = new Meadow();
  const { sim } = meadow;
  await meadow.join("ann");
  await meadow.join("bob", 500, 500);
  await sim.advance(3);
  const [all] = shares(meadow);
  sim.addWorker();
  await sim.advance(15);
  const moves = sim.counters.region_moves;
  expect(Math.min(...shares(meadow))).toBeGreaterThan(all! / 3);
  await sim.advance(30);
  expect(sim.counters.region_moves).toBe(moves);
  expect(sim.counters.takeovers).toBe(0);
});

test.each(["starts slowly", "stalls once"])("a new worker that %s gives nothing back", async (how) => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const costs = [0.25, 0.25];
  const time = (index: number, ms = 0) =>
    vi.spyOn(sim.cluster.workers[index]!, "stopwatch").mockImplementation(() => (ms += costs[index]!));
  time(0);
  await meadow.join("ann");
  await meadow.join("bob", 500, 500);
  await sim.advance(3);
  if (how === "starts slowly") costs[1] = 0.75;
  const stopwatch = time(sim.addWorker());
  await sim.until(() => shares(meadow)[1]! > 0);
  await sim.advance(0.5);
  const moves = sim.counters.region_moves;
  await sim.advance(2);
  costs[1] = 0.25;
  await sim.advance(10);
  if (how === "stalls once") {
    const lap = stopwatch.getMockImplementation()!;
    stopwatch.mockImplementationOnce(() => lap() - 800);
  }
  await sim.advance(10);
  expect(sim.counters.region_moves).toBe(moves);
});

test.each(["down", "full"])("G7: no region sets out for a new worker while the store is %s", async (how) => {
  const meadow = new Meadow();
  const { sim } = meadow;
  const ann = await meadow.join("ann");
  await meadow.join("bob", 500, 500);
  await sim.advance(3);
  const regions = () => sim.cluster.workers[0]!.member!.gauges().regions;
  const all = regions();
  sim.cluster.storage[how] = true;
  await meadow.ask(ann, (me) => me.state.gold++);
  await sim.advance(1);
  sim.addWorker();
  await sim.advance(15);
  expect(regions()).toBe(all);
  sim.cluster.storage[how] = false;
  await sim.until(() => shares(meadow)[1]! > 0);
});

test.each([1, 3])("queries equal brute force across borders, with %i workers", async (workers) => {
  const meadow = new Meadow({ workers });
  const { sim } = meadow;
  await meadow.scatter();
  const ann = await meadow.join("ann");
  const random = seededRandom(workers);
  const spot = (reach: number) => ({ x: between(random, -reach, reach), y: between(random, -reach, reach) });
  const spots = upTo(150).map(() => spot(26));
  const stones = await meadow.ask(ann, (me) => spots.map((at) => ({ ...at, id: me.spawn("stone", { at }) })));
  for (const at of [{ x: 0, y: 0 }, { x: 15.99, y: -16 }, ...upTo(10).map(() => spot(16))]) {
    meadow.order(ann, (me) => me.travel(at));
    await sim.advance(0.5);
    const found = await meadow.ask(ann, (me) => me.near("stone", QUERY_RADIUS));
    const distance = ({ x, y }: typeof at): number => Math.hypot(x - at.x, y - at.y);
    const expected = stones.filter((stone) => distance(stone) <= QUERY_RADIUS);
    expect(found.map(({ id }) => id)).toEqual(expected.sort((a, b) => distance(a) - distance(b)).map(({ id }) => id));
  }
});

test("a query finds a walker exactly once on every tick of its crossings", async () => {
  const meadow = new Meadow({ workers: 3, delayMs: 20 });
  await meadow.scatter();
  const ann = await meadow.join("ann", 2, 2);
  const wolf = await meadow.orbiter(ann, "wolf", 0, 0);
  await meadow.sim.advance(1);
  const answers: string[] = [];
  for (const _ of upTo(200)) {
    meadow.order(ann, (me) => answers.push(String(me.near("wolf", QUERY_RADIUS).map(({ id }) => id))));
    await meadow.sim.advance(0.05);
  }
  expect(answers.length).toBeGreaterThan(190);
  expect(new Set(answers)).toEqual(new Set([wolf]));
});

test.each([QUERY_RADIUS + 0.01, Infinity, Number.NaN, -1])("a query of radius %f is refused", async (radius) => {
  const meadow = new Meadow();
  const ann = await meadow.join("ann");
  meadow.order(ann, (me) => me.near("hero", radius));
  await meadow.sim.advance(0.5);
  expect(meadow.sim.counters.handler_errors).toBe(1);
  expect(JSON.stringify(meadow.sim.logs)).toContain(`from 0 to ${QUERY_RADIUS}, the queryRadius`);
});
