import { expect, test } from "vitest";
import { Speedometer } from "./speedometer.ts";

/** Gives the frames, of 20 ms each, in which it saw a jump. */
function fly(speedometer: Speedometer, xAt: (frame: number) => number): number[] {
  return Array.from({ length: 100 }, (_, i) => i + 1).filter((frame) => {
    speedometer.advance({ x: xAt(frame), y: 0, z: 0 }, frame * 20);
    return speedometer.jumped;
  });
}

test("a door is one jump, and leaves the speed as it was", () => {
  const speedometer = new Speedometer();
  expect(fly(speedometer, (frame) => frame * 3 - (frame >= 99 ? 10_000 : 0))).toEqual([1, 99]);
  expect(speedometer.speed).toBeCloseTo(150, 2);
  expect(speedometer.velocity.x).toBeCloseTo(150, 2);
});

test("a ship that is very fast from the start is measured all the same", () => {
  const speedometer = new Speedometer();
  expect(Math.max(...fly(speedometer, (frame) => frame * 200))).toBeLessThan(12);
  expect(speedometer.speed).toBeCloseTo(10_000, 0);
});
