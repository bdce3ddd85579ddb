import fc from "fast-check";
import { expect, test } from "vitest";
import { heightIn, packTile, SAMPLES, STEPS, unpackTile } from "./tiles.ts";

const tileOf = (height: (x: number, y: number) => number): Float32Array =>
  Float32Array.from({ length: SAMPLES ** 2 }, (_, at) => height(at % SAMPLES, Math.floor(at / SAMPLES)));

test("a packed tile comes back within 2 mm for each metre of its step, however high or rough", () => {
  const samples = fc.array(fc.double({ min: -1, max: 1, noNaN: true }), { minLength: 289, maxLength: 289 });
  const property = fc.property(samples, fc.constantFrom(0, 1, 400, 30_000), fc.nat(2), (noise, scale, level) => {
    const heights = Float32Array.from(noise, (sample) => 600 + sample * scale);
    const back = unpackTile(packTile(heights, level), level);
    const worst = Math.max(...heights.map((height, at) => Math.abs(height - back[at]!)));
    expect(worst).toBeLessThanOrEqual(0.002 * STEPS[level]!);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("flat ground packs to almost nothing, and hills to a fifth of their floats", () => {
  const size = (height: (x: number, y: number) => number): number => packTile(tileOf(height), 0).length;
  expect(size(() => 21)).toBeLessThan(24);
  expect(size((x, y) => 20 * Math.sin(x / 40) * Math.cos(y / 30))).toBeLessThan((4 * SAMPLES ** 2) / 5);
});

test("a square is two triangles, split from south-west to north-east", () => {
  const southEast = tileOf((x, y) => (x === 1 && y === 0 ? 8 : 0));
  expect([heightIn(southEast, 0.5, 0.5), heightIn(southEast, 0.25, 0.75), heightIn(southEast, 0.75, 0.25)]).toEqual([
    0, 0, 4,
  ]);
  const plane = tileOf((x, y) => 2 * x - 3 * y);
  expect([heightIn(plane, 3.25, 7.5), heightIn(plane, 16, 16)]).toEqual([-16, -16]);
});
