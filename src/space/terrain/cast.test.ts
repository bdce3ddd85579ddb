import { expect, test } from "vitest";
import { seededRandom } from "../../base/random.ts";
import { BaseTerrain } from "./base-terrain.ts";
import { castOnGround } from "./cast.ts";
import { Terrain } from "./terrain.ts";

test("a line meets rough ground where a walk along it in tiny steps does", () => {
  const random = seededRandom(1);
  const ground = new Terrain(new BaseTerrain([], (x, y) => Math.sin(x * 12.9898 + y * 78.233)), true, () => {});
  const STEPS = 4000;
  let hits = 0;
  for (let line = 0; line < 300; line++) {
    // Whole numbers give lines that begin on a crease, or run along one.
    const coordinate = (): number => (line % 2 === 0 ? Math.round : Number)(8 * random() - 4);
    const from = { x: coordinate(), y: coordinate(), z: 1.1 };
    const to = { x: coordinate(), y: coordinate(), z: 2 * random() - 1 };
    const at = (axis: "x" | "y" | "z", step: number): number => from[axis] + ((to[axis] - from[axis]) * step) / STEPS;
    let step = 0;
    while (step <= STEPS && at("z", step) + 1e-3 >= ground.heightAt(at("x", step), at("y", step))) step++;
    if (step <= STEPS) hits++;
    expect(castOnGround(ground, from, to)).toBeCloseTo(step <= STEPS ? step / STEPS : Infinity, 3);
  }
  expect([hits > 100, hits < 280]).toEqual([true, true]);
});
