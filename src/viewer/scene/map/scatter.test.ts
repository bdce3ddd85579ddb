import { expect, test } from "vitest";
import { type Box, boxContains, type Shape, shapeContains } from "../../../geometry/shapes.ts";
import type { Plants } from "../../../space/map.ts";
import { type Plant, PlantScatter } from "./scatter.ts";

const square = (from: number, to: number): Box => ({ minX: from, minY: from, maxX: to, maxY: to });
const kind = (name: string, count: number): Plants => ({ name, count, minHeight: 2, maxHeight: 3 });
const sorted = (plants: Plant[]): Plant[] => plants.toSorted((a, b) => a.x - b.x);
const WEDGE: Shape = { kind: "polygon", points: [0, 0, 100, 0, 0, 100] };

test("a few plants are exactly as many as asked for, and all in their zone", () => {
  const plants = new PlantScatter("1", WEDGE, [kind("oak", 30), kind("elm", 1)], 1).within(square(-9, 109), {
    tries: 1e6,
  });
  expect(plants.map(({ kind }) => kind.name)).toEqual([...Array(30).fill("oak"), "elm"]);
  expect(plants.every(({ x, y, height }) => shapeContains(WEDGE, x, y) && height >= 2 && height <= 3)).toBe(true);
});

test.each([200, 4000])("%i plants stand where their seed puts them, from wherever they are seen", (count) => {
  const seen = (seed: string, area: Box): Plant[] =>
    sorted(new PlantScatter(seed, WEDGE, [kind("oak", count)], 1).within(area, { tries: 1e6 }));
  const part = square(13, 42);
  const whole = seen("1", square(-9, 109));
  expect(whole.length / count).toBeCloseTo(1, 1);
  expect(seen("1", part)).toEqual(whole.filter(({ x, y }) => boxContains(part, x, y)));
  expect(seen("2", part)).not.toEqual(seen("1", part));
});

test("billions of plants over many kilometres cost no more than the budget, spent near the middle", () => {
  const scatter = new PlantScatter("1", { kind: "circle", x: 0, y: 0, radius: 20_000 }, [kind("oak", 4e9)], 1);
  const plants = scatter.within(square(-200, 200), { tries: 1000 });
  expect(plants.length).toBeGreaterThan(900);
  expect(plants.length).toBeLessThan(1100);
  expect(plants.every(({ x, y }) => Math.hypot(x, y) < 32)).toBe(true);
});
