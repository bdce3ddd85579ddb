import fc from "fast-check";
import { expect, test } from "vitest";
import { boxOutline, type Shape, shapeContains } from "../../geometry/shapes.ts";
import { ShapeIndex } from "./shape-index.ts";
import { ShapeTracker } from "./tracker.ts";

type Point = readonly [number, number];
const SEEDED = { seed: 1, numRuns: 300 };

const box = (minX: number, minY: number, maxX: number, maxY: number): Shape => ({
  kind: "polygon",
  points: boxOutline({ minX, minY, maxX, maxY }),
});

/** Follows a path, and gives each step's events as `+n` and `-n`. */
function follow(shapes: readonly Shape[], [start, ...path]: readonly Point[]): string[][] {
  const tracker = new ShapeTracker(new ShapeIndex(shapes.map((shape, number) => ({ shape, number }))), ...start!);
  return path.map((to, index) => {
    const crossings = tracker.step(...(path[index - 1] ?? start!), ...to) ?? [];
    return crossings.map(({ item, entering }) => `${entering ? "+" : "-"}${item.number}`);
  });
}

function worlds(coordinate: fc.Arbitrary<number>, stride: fc.Arbitrary<number>) {
  const outline = fc.array(fc.tuple(coordinate, coordinate), { minLength: 3, maxLength: 9 });
  const origins = fc.constantFrom(0, 250, -5_000_000, 90_000_000);
  return origins.chain((origin) => {
    const at = (value: number): number => value + origin;
    const shape = fc.oneof(
      outline.map((points): Shape => ({ kind: "polygon", points: points.flat().map(at) })),
      fc
        .tuple(coordinate, coordinate, coordinate)
        .map(([x, y, r]): Shape => ({ kind: "circle", x: at(x), y: at(y), radius: Math.abs(r) })),
      fc.tuple(coordinate, coordinate).map(([x, y]): Shape => {
        const pieces = [0, 2].map((dx) =>
          boxOutline({ minX: at(x + dx), minY: at(y), maxX: at(x + dx + 2), maxY: at(y + 3) }),
        );
        return { kind: "tiles", pieces };
      }),
    );
    const steps = fc.array(fc.tuple(stride, stride), { minLength: 10, maxLength: 40 });
    const path = fc.tuple(coordinate, coordinate, steps).map(([x, y, each]) => {
      const points: Point[] = [[at(x), at(y)]];
      for (const [dx, dy] of each) {
        const [lastX, lastY] = points.at(-1)!;
        // It is drawn back to the middle, where the zones are.
        const back = (last: number, step: number): number =>
          Math.abs(last - origin) > 20 ? origin - last + (step % 20) : step;
        points.push([lastX + back(lastX, dx), lastY + back(lastY, dy)]);
      }
      return points;
    });
    return fc.record({ shapes: fc.array(shape, { minLength: 1, maxLength: 6 }), path });
  });
}

const fraction = (most: number) => fc.noBias(fc.integer({ min: -1e6, max: 1e6 })).map((n) => (n * most) / 1_000_003);
const anySpeed = fc.oneof(fraction(0.3), fraction(3), fraction(40), fraction(2000));

test("G5: at any speed, a step's events include all that sampling it finely finds, in the same order", () => {
  let found = 0;
  fc.assert(
    fc.property(worlds(fraction(20), anySpeed), ({ shapes, path }) => {
      follow(shapes, path).forEach((events, index) => {
        const [[ax, ay], [bx, by]] = [path[index]!, path[index + 1]!];
        const inside = shapes.map((shape) => shapeContains(shape, ax, ay));
        let next = 0;
        for (let sample = 1; sample <= 200; sample++) {
          const [x, y] = sample === 200 ? [bx, by] : [ax + ((bx - ax) * sample) / 200, ay + ((by - ay) * sample) / 200];
          let last = next;
          shapes.forEach((shape, number) => {
            if (shapeContains(shape, x, y) === inside[number]) return;
            inside[number] = !inside[number];
            const place = events.indexOf(`${inside[number] ? "+" : "-"}${number}`, next);
            if (place < 0) throw new Error(`step ${index} has [${events}], and lacks shape ${number} after ${next}`);
            last = Math.max(last, place + 1);
            found++;
          });
          next = last;
        }
      });
    }),
    SEEDED,
  );
  expect(found).toBeGreaterThan(2000);
});

test.each([
  ["anywhere", worlds(fraction(20), anySpeed)],
  ["along edges and through corners", worlds(fc.integer({ min: -6, max: 6 }), fc.integer({ min: -5, max: 5 }))],
])("G5: enters and leaves alternate, and agree with containment after every step, %s", (_, arbitrary) => {
  fc.assert(
    fc.property(arbitrary, ({ shapes, path }) => {
      const containment = (point: Point): boolean[] => shapes.map((shape) => shapeContains(shape, ...point));
      const inside = containment(path[0]!);
      follow(shapes, path).forEach((events, index) => {
        for (const event of events) {
          const number = Number(event.slice(1));
          expect(inside[number]).toBe(event[0] === "-");
          inside[number] = !inside[number];
        }
        expect(inside).toEqual(containment(path[index + 1]!));
      });
    }),
    SEEDED,
  );
});

test("G5: no speed skips a zone that is a millimetre thin", () => {
  for (const reach of [0.01, 1.9, 2.1, 500, 9e7]) {
    expect(
      follow(
        [box(0, -1, 0.001, 1)],
        [
          [-reach, 0],
          [reach, 0],
        ],
      ),
    ).toEqual([["+0", "-0"]]);
  }
});

test("G5: between two zones that share an edge, the leave comes first, and the edge belongs to one", () => {
  const [west, east] = [box(-4, 0, 0, 4), box(0, 0, 4, 4)];
  const path: Point[] = [
    [-1, 1],
    [0, 1],
    [1, 2],
    [-1, 3],
  ];
  expect(follow([east, west], path)).toEqual([["-1", "+0"], [], ["-0", "+1"]]);
});
