import { expect, test } from "vitest";
import { t } from "../../schema/t.ts";
import { holds } from "./shape.ts";

test("one number type holds another exactly if it takes that type's extremes unchanged", () => {
  const samples = {
    u8: [0, 255],
    i8: [-128, 127],
    u16: [0, 65_535],
    i16: [-32_768, 32_767],
    u32: [0, 2 ** 32 - 1],
    i32: [-(2 ** 31), 2 ** 31 - 1],
    f32: [0.5, 2 ** 100],
    f64: [0.1],
  };
  for (const [before, values] of Object.entries(samples)) {
    for (const after of Object.keys(samples)) {
      const keeps = (value: number): boolean => {
        try {
          return t[after]().codec.check(value) === value;
        } catch {
          return false;
        }
      };
      expect([before, after, holds({ kind: after }, { kind: before })]).toEqual([before, after, values.every(keeps)]);
    }
  }
});

test.each([
  [t.enum(["a", "b"]), t.enum(["z", "b", "a"]), true],
  [t.enum(["a", "b"]), t.enum(["a"]), false],
  [t.ref("hero"), t.ref("wolf"), false],
  [t.string(8), t.string(9), true],
  [t.string(8), t.string(4), false],
  [t.list(t.u8(), 8), t.list(t.u8(), 4), false],
  [t.list(t.u8()), t.map(t.u8()), false],
  [t.u8(), t.record({ n: t.u8() }), false],
  [t.record({ n: t.u8() }), t.u8(), false],
  [t.bool(), t.u8(), false],
])("other types: %#", (before, after, expected) => {
  expect(holds(after.codec.descriptor, before.codec.descriptor)).toBe(expected);
});
