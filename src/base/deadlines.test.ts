import { expect, test } from "vitest";
import { hasPassed } from "./deadlines.ts";

test("a deadline holds from somewhat before it can have been set, until its time", () => {
  const passed = [-3_600_000, -10_001, -10_000, 0, 4999, 5000].map((nowMs) => hasPassed(5000, 5000, nowMs));
  expect(passed).toEqual([true, true, false, false, false, true]);
});
