import fc from "fast-check";
import { expect, test } from "vitest";
import { select } from "./select.ts";

test("select agrees with sorting, also among equal values", () => {
  const property = fc.property(fc.array(fc.nat(20), { minLength: 1, maxLength: 60 }), fc.nat(), (values, any) => {
    const rank = any % values.length;
    expect(select(Float64Array.from([...values, -1]), values.length, rank)).toBe(
      values.toSorted((a, b) => a - b)[rank],
    );
  });
  fc.assert(property, { seed: 1 });
});
