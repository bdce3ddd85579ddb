import fc from "fast-check";
import { expect, test } from "vitest";
import type { Boundary } from "./boundary.ts";
import { confine } from "./confine.ts";

const SEEDED = { seed: 1, numRuns: Number(process.env.BOUNDARY_RUNS ?? 3000) };

type Triple = [number, number, number];
const sphere = (reaction: Boundary["reaction"], center: Triple, radius: number): Boundary => {
  return { name: "", reaction, center, radius, warnDistance: 0, showDistance: 0, damage: 0 };
};
const distance = (a: readonly number[], b: readonly number[]): number => Math.hypot(...a.map((n, i) => n - b[i]!));

/** One tick of a second, with no force. */
function coast(boundaries: Boundary[], [x, y, z]: Triple, [vx, vy, vz]: Triple, level = false) {
  const body = { x: x + vx, y: y + vy, z: z + vz, vx, vy, vz };
  const bends = confine(boundaries, body, { x, y, z }, level).map((at): Triple => [at.x, at.y, at.z]);
  return { at: [body.x, body.y, body.z] as Triple, velocity: [body.vx, body.vy, body.vz] as Triple, bends };
}

const part = fc.oneof(
  fc.constantFrom(0, 1, -1),
  fc.integer({ min: -1e6, max: 1e6 }).map((n) => n / 1e6),
);
const triples = fc.tuple(part, part, part);
const scaled = (vector: Triple, by: number, from: readonly number[] = [0, 0, 0]) =>
  vector.map((n, axis) => from[axis]! + n * by) as Triple;
const unit = (vector: Triple): Triple => scaled(vector, 1 / (Math.hypot(...vector) || 1));
const centers = fc.tuple(triples, fc.constantFrom(0, 1e4, 5e7)).map(([way, metres]) => scaled(way, metres));
const radii = fc.constantFrom(0.01, 1, 400, 1e6);
const velocities = fc.tuple(triples, fc.integer({ min: -9, max: 15 })).map(([way, power]) => scaled(way, 10 ** power));

test("nothing gets out of a keep-in sphere, at any speed or angle, from the centre or the wall itself", () => {
  const depths = fc.constantFrom(0, 0.5, 0.999_999, 1);
  const flights = fc.array(velocities, { minLength: 1, maxLength: 5 });
  const property = fc.property(centers, radii, triples, depths, flights, fc.boolean(), (...given) => {
    const [center, radius, way, depth, flight, level] = given;
    let at = scaled(unit(way), radius * depth, center);
    fc.pre(distance(at, center) <= radius * (1 - 1e-15) || depth === 0);
    for (const velocity of flight) {
      const after = coast([sphere("keep-in", center, radius)], at, velocity, level);
      at = after.at;
      expect(distance(at, center)).toBeLessThanOrEqual(radius * (1 + 1e-15));
      expect(Math.hypot(...after.velocity)).toBeLessThanOrEqual(Math.hypot(...velocity));
    }
  });
  fc.assert(property, SEEDED);
});

test("nothing gets into or through a keep-out sphere, however fast it is aimed at it", () => {
  const property = fc.property(centers, radii, triples, triples, fc.integer({ min: -1, max: 12 }), (...given) => {
    const [center, radius, way, aim, power] = given;
    fc.pre(way.some(Boolean));
    const from = scaled(unit(way), 3 * radius, center);
    const target = scaled(unit(aim), 0.99 * radius, center);
    const velocity = scaled(target.map((n, axis) => n - from[axis]!) as Triple, 10 ** power);
    const { at, bends } = coast([sphere("keep-out", center, radius)], from, velocity);
    expect(distance(at, center)).toBeGreaterThanOrEqual(radius * (1 - 1e-15));
    expect(bends).toHaveLength(power < 0 ? 0 : 1);
    for (const bend of bends) expect(distance(bend, from)).toBeLessThan(distance(target, from));
  });
  fc.assert(property, SEEDED);
});

test("among overlapping spheres of both kinds, every point of the path is allowed", () => {
  const spheres = fc.array(fc.tuple(fc.boolean(), triples, fc.integer({ min: 1, max: 12 })), { maxLength: 6 });
  const property = fc.property(spheres, fc.array(velocities, { minLength: 4 }), (others, flight) => {
    const all = others.map(([keepsIn, way, radius]) =>
      sphere(keepsIn ? "keep-in" : "keep-out", scaled(way, 12), radius),
    );
    all.push(sphere("keep-in", [0, 0, 0], 10));
    const allowed = (at: Triple, slack: number): boolean =>
      all.some(({ reaction, center, radius }) => reaction === "keep-in" && distance(at, center) <= radius + slack) &&
      all.every(({ reaction, center, radius }) => reaction === "keep-in" || distance(at, center) >= radius - slack);
    let from: Triple = [0, 0, 0];
    fc.pre(allowed(from, -1e-9));
    for (const velocity of flight) {
      const { at, bends } = coast(all, from, velocity);
      for (const to of [...bends, at]) {
        const leg = to.map((n, axis) => n - from[axis]!) as Triple;
        const samples = Array.from({ length: 20 }, (_, index) => scaled(leg, index / 20, from));
        expect(samples.every((sample) => allowed(sample, 1e-5)) && allowed(to, 1e-12)).toBe(true);
        from = to;
      }
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: SEEDED.numRuns / 5 });
});

const close = (triple: Triple): unknown[] => triple.map((n) => expect.closeTo(n, 4));
const pen = sphere("keep-in", [0, 0, 0], 100);

test("a bounce mirrors the velocity in the tangent plane and halves it", () => {
  expect(coast([pen], [80, -15, 0], [40, 30, 0])).toMatchObject({
    at: close([90, 7.5, 0]),
    velocity: close([-20, 15, 0]),
  });
  const rock = sphere("keep-out", [0, 0, 0], 100);
  expect(coast([rock], [0, -15, 120], [0, 30, -40])).toMatchObject({
    at: close([0, 7.5, 110]),
    velocity: close([0, 15, 20]),
  });
});

test("a ship that heads inward from the wall, or passes outside, is left alone", () => {
  expect(coast([pen], [100, 0, 0], [-5, 1, 0])).toEqual({ at: [95, 1, 0], velocity: [-5, 1, 0], bends: [] });
  expect(coast([pen], [101, 0, 0], [50, 0, 0]).at).toEqual([151, 0, 0]);
});

test("a keep-in sphere holds what flies into it, even at a speed that would cross it in a tick", () => {
  expect(coast([pen], [-150, 0, 0], [300, 0, 0]).at).toEqual(close([75, 0, 0]));
});

test("overlapping keep-in spheres allow their union", () => {
  const both = [pen, sphere("keep-in", [150, 0, 0], 100)];
  expect(coast(both, [0, 0, 0], [240, 0, 0])).toMatchObject({ at: [240, 0, 0], bends: [] });
  expect(coast(both, [0, 0, 0], [270, 0, 0]).at).toEqual(close([240, 0, 0]));
});

test("whatever starts inside a keep-out sphere is moved to a part of its surface where it may be", () => {
  const rock = sphere("keep-out", [0, 0, 0], 10);
  expect(coast([rock], [0, 3, 4], [0, 0, 0]).at).toEqual(close([0, 6, 8]));
  expect(coast([rock], [0, 0, 0], [0, 0, 0]).at).toEqual(close([10, 0, 0]));
  expect(coast([rock], [0, 3, 6], [0, 0, 0], true).at).toEqual(close([0, 8, 6]));
  expect(coast([pen, sphere("keep-out", [95, 0, 0], 10)], [97, 0, 0], [0, 0, 0]).at).toEqual(close([85, 0, 0]));
});
