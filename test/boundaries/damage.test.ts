import fc from "fast-check";
import { expect, test } from "vitest";
import { distance, Hangar } from "../support/hangar.ts";

const RATES = [10, 20, 60];
const edge = { reaction: "damage", radius: 100, damage: 0.5 } as const;

/** By a fine sum, for a body that coasts for a second. */
function expected(from: readonly number[], velocity: readonly number[]): number {
  const beyond = (time: number) => Math.max(0, Math.hypot(...from.map((n, axis) => n + velocity[axis]! * time)) - 100);
  return Array.from({ length: 5000 }, (_, index) => beyond((index + 0.5) / 5000)).reduce((a, b) => a + b) / 10_000;
}

test("damage over a second agrees at 10, 20 and 60 ticks a second, over borders too", async () => {
  const triples = (most: number) => fc.tuple(...[0, 1, 2].map(() => fc.integer({ min: -most, max: most })));
  const flights = fc.sample(fc.tuple(triples(150), triples(400)), { seed: 1, numRuns: 40 });
  for (const tickRate of RATES) {
    const hangar = new Hangar({ boundaries: [edge] }, { tickRate });
    const pilot = await hangar.sim.connect();
    const ids = await hangar.run(pilot, (me) =>
      flights.map(([[x, y, z], velocity]) =>
        me.spawn("shell", { at: { x: x!, y: y!, z }, velocity: velocity as never }),
      ),
    );
    // Each shell is read when its position says that it has flown for exactly a second.
    const losses = new Map<string, number>();
    await hangar.sim.until(() => {
      for (const shell of hangar.sim.entities("shell")) {
        const [from, velocity] = flights[ids.indexOf(shell.id)]!;
        const goal = from.map((n, axis) => n + velocity[axis]!);
        if (distance(shell, goal) < 1e-6) losses.set(shell.id, 1000 - shell.state.hull);
      }
      return hangar.sim.entities("shell").length === losses.size && losses.size === flights.length;
    }, 2);
    const errors = flights.map(([from, velocity], index) => expected(from, velocity) - losses.get(ids[index]!)!);
    expect(errors.filter((error) => error < -0.01 || error > 1.01)).toEqual([]);
    expect([Math.max(...losses.values()) > 100, hangar.sim.counters.handoffs > 20]).toEqual([true, true]);
  }
});

test("a ship that thrusts out of the sphere has lost the same by the same point, at each tick rate", async () => {
  const losses: number[] = [];
  for (const tickRate of RATES) {
    const hangar = new Hangar({ boundaries: [edge] }, { tickRate });
    const pilot = await hangar.sim.connect();
    await hangar.run(pilot, (me) => me.move({ forward: 1 }));
    // Two seconds of thrust.
    await hangar.sim.until(() => Math.abs(pilot.me.x - 200 * (1 + Math.exp(-2))) < 1e-6);
    losses.push(pilot.me.state.lost);
  }
  expect(losses[0]).toBeGreaterThan(20);
  expect(Math.max(...losses) / Math.min(...losses)).toBeLessThan(1.002);
});

test("a named field falls to 0 and no further, and being inside any damage boundary is safe", async () => {
  const hangar = new Hangar({ boundaries: [edge, { ...edge, center: [500, 0, 0] }] });
  const pilot = await hangar.sim.connect();
  await hangar.run(pilot, (me) => [130, 500].map((x) => me.spawn("buoy", { at: { x, y: 0 } })));
  const paint = () => hangar.sim.entities("buoy").map(({ state }) => state.paint);
  const [before] = paint();
  await hangar.sim.advance(1);
  expect(paint()).toEqual([expect.closeTo(before! - 15), 50]);
  await hangar.sim.advance(5);
  expect([...paint(), pilot.me.state.lost]).toEqual([0, 50, 0]);
});
