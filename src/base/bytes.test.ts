import fc from "fast-check";
import { expect, test } from "vitest";
import { Reader, Writer } from "./bytes.ts";

const SEEDED = { seed: 1, numRuns: 500 };

const values = {
  u8: fc.nat(255),
  uint: fc.oneof(fc.nat(300), fc.maxSafeNat()),
  int: fc.oneof(fc.integer({ min: -300, max: 300 }), fc.integer({ min: -(2 ** 52), max: 2 ** 52 - 1 })),
  f32: fc.float(),
  f64: fc.double(),
  blob: fc.uint8Array({ maxLength: 300, size: "max" }),
  string: fc.string({ unit: "binary" }),
};
type Kind = keyof typeof values;
const item = fc.oneof(...Object.entries(values).map(([kind, value]) => fc.tuple(fc.constant(kind as Kind), value)));

function written(items: readonly (readonly [Kind, unknown])[]): Uint8Array {
  const out = new Writer(1);
  for (const [kind, value] of items) out[kind](value as never);
  return out.take();
}

test("whatever is written is read back, from anywhere in a buffer", () => {
  const property = fc.property(fc.array(item), fc.nat(9), (items, offset) => {
    const from = new Reader(new Uint8Array([...new Uint8Array(offset), ...written(items)]).subarray(offset));
    expect(items.map(([kind]) => [kind, from[kind]()])).toEqual(items);
    expect(from.done).toBe(true);
  });
  fc.assert(property, SEEDED);
});

test("a value that is cut short is refused, though the buffer goes on", () => {
  const property = fc.property(item, fc.nat(), ([kind, value], cut) => {
    const bytes = written([[kind, value]]);
    expect(() => new Reader(bytes.subarray(0, cut % bytes.length))[kind]()).toThrow("cut short");
  });
  fc.assert(property, SEEDED);
});

test.each<[Kind, unknown, number[]]>([
  ["uint", 127, [0x7f]],
  ["uint", 300, [0xac, 0x02]],
  ["uint", 2 ** 53 - 1, [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x0f]],
  ["int", -1, [1]],
  ["int", 64, [0x80, 0x01]],
  ["f32", 1, [0, 0, 0x80, 0x3f]],
  ["string", "\ufeffé", [5, 0xef, 0xbb, 0xbf, 0xc3, 0xa9]],
])("the %s %j has its specified bytes", (kind, value, bytes) => {
  expect([...written([[kind, value]])]).toEqual(bytes);
  expect(new Reader(new Uint8Array(bytes))[kind]()).toBe(value);
});

test("numbers of 2^53 and more, and text that is not UTF-8, are refused", () => {
  const reader = (...bytes: number[]): Reader => new Reader(new Uint8Array(bytes));
  expect(() => reader(...Array(7).fill(0x80), 0x10, 0).uint()).toThrow("too long");
  expect(() => reader(...Array(20).fill(0x80)).uint()).toThrow("too long");
  expect(() => reader(1, 0xff).string()).toThrow(new RangeError("a string is not UTF-8"));
});

test("what was taken does not change when the writer goes on", () => {
  const out = new Writer();
  out.raw(new Uint8Array([1, 2, 3, 4]), 1, 3);
  const first = out.take();
  out.u8(9);
  expect([[...first], [...out.take()]]).toEqual([[2, 3], [9]]);
});
