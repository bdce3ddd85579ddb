import { expect, test } from "vitest";
import { quaternionOf, rotate } from "../../src/geometry/rotation.ts";
import { distance, Hangar } from "../support/hangar.ts";

test("a ship gathers speed as drag allows, and no input makes it faster", async () => {
  const hangar = new Hangar({});
  const pilot = await hangar.sim.connect();
  pilot.me.move({ forward: 3e38, up: 3e38 });
  await hangar.sim.advance(12);
  const { vx, vy, vz } = await hangar.run(pilot, (me) => me);
  expect([vx, vy, vz].map(Math.round)).toEqual([141, 0, 141]);
  pilot.me.move({ forward: 0, up: 0 });
  await hangar.sim.advance(15);
  expect(await hangar.run(pilot, (me) => me.vx)).toBe(0);
});

test("a ship loops the loop, and a watcher draws it turning evenly through straight up", async () => {
  const { sim } = new Hangar({});
  const [pilot, watcher] = [await sim.connect(), await sim.connect()];
  pilot.me.move({ pitch: 1 });
  await sim.advance(0.5);
  const climbs: number[] = [];
  for (let frame = 0; frame < 240; frame++) {
    await sim.advance(1 / 60);
    watcher.update();
    const turn = quaternionOf(watcher.entities.get(pilot.me.id)!);
    const [x, , z] = rotate(turn, [1, 0, 0]);
    expect(rotate(turn, [0, 1, 0])[1]).toBeCloseTo(1, 3);
    climbs.push(Math.atan2(z, x));
  }
  const steps = climbs.slice(1).map((climb, index) => (climb - climbs[index]! + 2 * Math.PI) % (2 * Math.PI));
  expect(steps.filter((step) => Math.abs(step - Math.PI / 120) > 0.01)).toEqual([]);
});

test.each([3, 2] as const)("views and queries measure distance in %i dimensions", async (dimensions) => {
  const hangar = new Hangar({ dimensions, viewRadius: 100, queryRadius: 100 });
  const pilot = await hangar.sim.connect();
  await hangar.run(pilot, (me) => [40, 90].map((z) => me.spawn("buoy", { at: { x: -60, y: 0, z } })));
  const distances = await hangar.run(pilot, (me) => me.near("buoy", 100).map((buoy) => Math.round(buoy.distance)));
  expect(distances).toEqual(dimensions === 3 ? [72] : [60, 60]);
  expect([pilot.space.dimensions, pilot.entities.size]).toEqual([dimensions, 1 + distances.length]);
});

test("G3: a ship at full speed keeps every step past the corners of regions", async () => {
  const hangar = new Hangar({ unit: 256 });
  const pilot = await hangar.sim.connect();
  await hangar.run(pilot, (me) => me.travel({ x: 0, y: 15, z: 7 }));
  pilot.me.move({ forward: 1, left: 1 });
  await hangar.sim.advance(8);
  const steps: number[] = [];
  let last = { ...pilot.me.latest };
  pilot.onFrame(() => {
    steps.push(distance(pilot.me.latest, [last.x, last.y, last.z]));
    last = { ...pilot.me.latest };
  });
  const before = hangar.sim.counters.handoffs;
  await hangar.sim.advance(20);
  expect(hangar.sim.counters.handoffs - before).toBeGreaterThan(18);
  expect([steps.length, steps.filter((step) => Math.abs(step - 10) > 0.01)]).toEqual([400, []]);
});

test("a ship slides along the edge of its space, and stays above the terrain", async () => {
  const { sim } = new Hangar({ bounds: { minX: -100, minY: -1000, maxX: 100, maxY: 1000 }, terrain: () => -20 });
  const pilot = await sim.connect();
  pilot.me.move({ forward: 1, left: 0.2, up: -1 });
  await sim.advance(4);
  expect([Math.round(pilot.me.x), pilot.me.y > 50, pilot.me.z]).toEqual([99, true, -20]);
});
