import fc from "fast-check";
import { expect, test } from "vitest";
import { boxOutline } from "../../geometry/shapes.ts";
import { painted, read, readOne, tmj } from "../tiled/fixtures.ts";
import { FreeSpots } from "./free-spots.ts";

const square = (x: number, y: number, side: number) => ({ minX: x, minY: y, maxX: x + side, maxY: y + side });

test("the start is never in a wall, nor in a pocket that a flood fill finds to be much smaller than another", () => {
  const SIDE = 9;
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: SIDE ** 2, maxLength: SIDE ** 2, size: "max" }), (solid) => {
      fc.pre(solid.includes(false));
      const sizeAround = (x: number, y: number, seen = new Set<number>()): number => {
        const cell = y * SIDE + x;
        if (x < 0 || x >= SIDE || solid[cell] !== false || seen.has(cell)) return 0;
        seen.add(cell);
        return [-1, 1].reduce((sum, step) => sum + sizeAround(x + step, y, seen) + sizeAround(x, y + step, seen), 1);
      };
      const cells = solid.map((_, i): [number, number] => [i % SIDE, Math.floor(i / SIDE)]);
      const walls = cells.flatMap(([x, y], i) =>
        solid[i] ? { points: boxOutline(square(x, y, 1)), solid: true } : [],
      );
      const { x, y } = new FreeSpots(walls, square(0, 0, SIDE)).inLargestArea(square(0, 0, SIDE))!;
      const largest = Math.max(...cells.map((cell) => sizeAround(...cell)));
      // A corridor leaves a body less room for each cell than a hall does.
      expect(sizeAround(Math.floor(x), Math.floor(y))).toBeGreaterThan(largest / 5);
    }),
  );
});

test("a room wins over the unpainted void around it", () => {
  const room = ["11111", "1...1", "1...1", "1...1", "11111"];
  const layers = [
    painted(
      "floor",
      room.map(() => "11111"),
    ),
    painted("collisions", room),
  ];
  const { x, y } = readOne(tmj(layers, { width: 14, height: 14 })).entry;
  expect([x, y]).toEqual([3.5, 3.5]);
});

test.each([
  ["a fence", "{points: [40, 50, 50, 40, 60, 50, 50, 60, 40, 50]}", 10, 12],
  ["a lake", "{solid: true, points: [50, -30, 130, 50, 50, 130, -30, 50]}", 80, 100],
])("a world file's start is outside %s around its middle", (_, wall, least, most) => {
  const text = `marchland: 1\nspaces:\n  a: {bounds: {minX: 0, minY: 0, maxX: 100, maxY: 100}, walls: [${wall}]}`;
  const { x, y } = read({ "w.yaml": text }).maps[0]!.entry;
  expect(Math.abs(x - 50) + Math.abs(y - 50)).toSatisfy((steps: number) => steps > least && steps < most);
});

test("with too many walls to search, the areas around the middle are compared", () => {
  const box = square(-5000, -5000, 10_000);
  const fence = (points: readonly number[]) => ({ points, solid: false });
  const far = Array.from({ length: 1500 }, (_, i) => fence([3000, i, 3100, i + 100]));
  const pocket = fence([...boxOutline(square(-1, -1, 2)), -1, -1]);
  const { x, y } = new FreeSpots([pocket, ...far], box).inLargestArea(box)!;
  expect(Math.hypot(x, y)).toBe(1.5);
});
