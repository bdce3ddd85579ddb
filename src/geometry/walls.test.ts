import { describe, expect, test } from "vitest";
import { between, pick, type Random, seededRandom } from "../base/random.ts";
import { boxOutline, type Point } from "./shapes.ts";
import { type Wall, Walls } from "./walls.ts";

const block = (minX: number, minY: number, maxX: number, maxY: number): Wall => ({
  points: boxOutline({ minX, minY, maxX, maxY }),
  solid: true,
});
const line = (...points: number[]): Wall => ({ points, solid: false });

function sidesOf({ points, solid }: Wall): [Point, Point][] {
  const corners = Array.from({ length: points.length / 2 }, (_, i) => ({ x: points[2 * i]!, y: points[2 * i + 1]! }));
  const sides = corners.map((corner, i): [Point, Point] => [corner, corners[(i + 1) % corners.length]!]);
  return solid ? sides : sides.slice(0, -1);
}

const turn = (a: Point, b: Point, p: Point): number => (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);

/** For convex walls only, by other means than the code under test. */
function encloses(wall: Wall, p: Point): boolean {
  return new Set(sidesOf(wall).map(([a, b]) => turn(a, b, p) > 0)).size === 1;
}

function clearance(walls: readonly Wall[], p: Point): number {
  const distances = walls.flatMap(sidesOf).map(([a, b]) => {
    const beside = (p.x - a.x) * (b.x - a.x) + (p.y - a.y) * (b.y - a.y);
    const length = Math.hypot(b.x - a.x, b.y - a.y);
    if (beside > 0 && beside < length * length) return Math.abs(turn(a, b, p)) / length;
    return Math.min(Math.hypot(p.x - a.x, p.y - a.y), Math.hypot(p.x - b.x, p.y - b.y));
  });
  return walls.some((wall) => wall.solid && encloses(wall, p)) ? -1 : Math.min(...distances);
}

/** A thin triangular fence, which has sharp corners, round tiles, triangles and lines that touch and cross. */
function yard(random: Random, origin: number): { fence: Wall; walls: Wall[] } {
  const spot = (): number => origin + between(random, -9, 9);
  const tile = (): number => origin + Math.floor(between(random, -8, 8));
  const corners = [0, 2, 4].flatMap((angle) => {
    const [turned, far] = [angle + random(), between(random, 8, 40)];
    return [origin + far * Math.cos(turned), origin + far * Math.sin(turned)];
  });
  const fence = line(...corners, ...corners.slice(0, 2));
  const tiles = Array.from({ length: 20 }, () => [tile(), tile()] as const).map(([x, y]) => block(x, y, x + 1, y + 1));
  const triangle = { points: Array.from({ length: 6 }, spot), solid: true };
  return { fence, walls: [fence, ...tiles, triangle, line(...Array.from({ length: 6 }, spot))] };
}

function slid(walls: Wall[], from: Point, dx: number, dy: number, steps = 1): Point {
  const [body, all] = [{ ...from }, new Walls(walls, null)];
  for (let step = 0; step < steps; step++) all.slide(body, dx, dy, 0.4);
  return body;
}

describe.each([0, -5_000_000, 99_000_000])("at %d m", (origin) => {
  const near = (x: number, y: number): unknown => ({
    x: expect.closeTo(origin + x, 2),
    y: expect.closeTo(origin + y, 2),
  });
  const at = (x: number, y: number): Point => ({ x: origin + x, y: origin + y });
  const shifted = (...walls: Wall[]): Wall[] =>
    walls.map(({ points, solid }) => ({ solid, points: points.map((value) => value + origin) }));

  test("no walk at any speed enters a wall, leaves the fence, or goes farther than requested", () => {
    let stopped = 0;
    for (let seed = 0; seed < 150; seed++) {
      const random = seededRandom(seed);
      const { fence, walls } = yard(random, origin);
      const all = new Walls(walls, null);
      const radius = pick(random, [0, 0.05, 0.4, 0.5, 1])!;
      const body = { ...all.nearestFree(origin, origin, radius)! };
      const inside = encloses(fence, body);
      let [angle, speed] = [0, 0];
      for (let step = 0; step < 200; step++) {
        if (step % 10 === 0) {
          angle = random() < 0.5 ? random() * 7 : (Math.floor(random() * 8) * Math.PI) / 4;
          speed = pick(random, [1e-6, 0.01, 0.3, 0.3, 3, 100, inside ? 1e6 : 1])!;
        }
        const from = { ...body };
        all.slide(body, speed * Math.cos(angle), speed * Math.sin(angle), radius);
        const moved = Math.hypot(body.x - from.x, body.y - from.y);
        const fine = clearance(walls, body) >= radius - 1e-6 && encloses(fence, body) === inside;
        if (!fine || moved > speed + 1e-6) expect.fail(JSON.stringify({ seed, step, radius, speed, from, body }));
        if (moved < speed * 0.9) stopped++;
      }
    }
    expect(stopped).toBeGreaterThan(5000);
  });

  test("a body that walks into walls can always walk back", () => {
    for (let seed = 0; seed < 300; seed++) {
      const random = seededRandom(seed);
      const { walls } = yard(random, origin);
      const all = new Walls(walls, null);
      const body = { ...all.nearestFree(origin, origin, 0.4)! };
      const angle = random() * 7;
      for (let step = 0; step < 60; step++) all.slide(body, 0.3 * Math.cos(angle), 0.3 * Math.sin(angle), 0.4);
      const escapes = Array.from({ length: 72 }, (_, i) => {
        const trial = { ...body };
        all.slide(trial, 0.05 * Math.cos((i * Math.PI) / 36), 0.05 * Math.sin((i * Math.PI) / 36), 0.4);
        return Math.hypot(trial.x - body.x, trial.y - body.y);
      });
      expect(Math.max(...escapes), `seed ${seed}`).toBeGreaterThan(0.04);
    }
  });

  test("blocked and nearestFree agree with brute force", () => {
    for (let seed = 0; seed < 30; seed++) {
      const random = seededRandom(seed);
      const { walls } = yard(random, origin);
      const all = new Walls(walls, null);
      for (let i = 0; i < 50; i++) {
        const [p, radius] = [at(between(random, -9, 9), between(random, -9, 9)), pick(random, [0, 0.4, 1])!];
        expect(all.blocked(p.x, p.y, radius)).toBe(clearance(walls, p) < radius);
      }
      const p = at(between(random, -9, 9), between(random, -9, 9));
      const distance = (q: Point): number => Math.hypot(q.x - p.x, q.y - p.y);
      const lattice = Array.from({ length: 41 ** 2 }, (_, i) => ({
        x: p.x + (i % 41) / 2 - 10,
        y: p.y + Math.floor(i / 41) / 2 - 10,
      })).sort((a, b) => distance(a) - distance(b));
      const nearest = lattice.find((q) => clearance(walls, q) >= 1.0001)!;
      expect(distance(all.nearestFree(p.x, p.y, 1)!)).toBeCloseTo(distance(nearest), 5);
    }
  });

  test("a body slides along a row of tiles at any angle, and catches on no seam", () => {
    const row = shifted(...Array.from({ length: 80 }, (_, x) => block(x - 5, 1, x - 4, 2)));
    const random = seededRandom("seams");
    for (let i = 0; i < 200; i++) {
      const [dx, dy] = [between(random, 0.01, 0.5), between(random, 0.01, 0.5)];
      expect(slid(row, at(0, 0.5), dx, dy, 100)).toEqual(near(100 * dx, 0.6));
    }
  });

  test("a body slides along a slanting wall by the part of its move that lies along it", () => {
    const gap = 0.4 * Math.SQRT2;
    expect(slid(shifted(line(-50, -50, 50, 50)), at(0, gap), 0.3, 0, 100)).toEqual(near(15, 15 + gap));
  });

  test("a body rests in a corner without shaking", () => {
    const corner = shifted(line(-9, 2, 3, 2, -9, -5));
    const rest = slid(corner, at(0, 1.2), 0.3, 0.05, 50);
    const later = [1, 2, 3].map((steps) => slid(corner, rest, 0.3, 0.05, steps));
    for (const { x, y } of later) expect(Math.hypot(x - rest.x, y - rest.y)).toBeLessThan(1e-3);
    expect(rest.x - origin).toBeGreaterThan(1);
  });

  test("a body slips round a door post that it brushes", () => {
    const doorway = shifted(block(2, -5, 3, 0), block(2, 1, 3, 5));
    expect(slid(doorway, at(0, 0.2), 0.3, 0, 30).x - origin).toBeGreaterThan(7);
  });

  test("the edge of the space is a wall", () => {
    const walls = new Walls([], { minX: origin, minY: origin, maxX: origin + 10, maxY: origin + 10 });
    const body = { ...at(5, 5) };
    walls.slide(body, 1e6, -3e5, 0.4);
    expect(body).toEqual(near(9.6, 0.4));
    expect([walls.blocked(origin - 1, origin), walls.blocked(body.x, body.y, 0.4)]).toEqual([true, false]);
  });
});

test("there is no free spot deep inside a wall", () => {
  expect(new Walls([block(-9, -9, 9, 9)], null).nearestFree(0, 0, 0.4, 5)).toBeNull();
});
