import { expect, test } from "vitest";
import { Odometer } from "./odometer.ts";

/** Gives the frames, of 20 ms each, in which it saw a jump. */
function fly(odometer: Odometer, xAt: (frame: number) => number): number[] {
  return Array.from({ length: 100 }, (_, i) => i + 1).filter((frame) => {
    odometer.advance({ x: xAt(frame), y: 0, z: 0 }, frame * 20);
    return odometer.jumped;
  });
}

test("a door is one jump, and leaves the speed as it was", () => {
  const odometer = new Odometer();
  expect(fly(odometer, (frame) => frame * 3 - (frame >= 99 ? 10_000 : 0))).toEqual([1, 99]);
  expect(odometer.speed).toBeCloseTo(150, 2);
  expect(odometer.velocity.x).toBeCloseTo(150, 2);
});

test("a ship that is very fast from the start is measured all the same", () => {
  const odometer = new Odometer();
  expect(Math.max(...fly(odometer, (frame) => frame * 200))).toBeLessThan(12);
  expect(odometer.speed).toBeCloseTo(10_000, 0);
});
