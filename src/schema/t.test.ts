import fc from "fast-check";
import { expect, test } from "vitest";
import { Reader, Writer } from "../base/bytes.ts";
import { InputError } from "../base/errors.ts";
import { diff } from "./diff.ts";
import { BadValue, type Codec, type Descriptor, type Field, sameValue } from "./field.ts";
import { applyEncoded, writePatch } from "./patch-codec.ts";
import { fieldFrom, t } from "./t.ts";

const SEEDED = { seed: 1, numRuns: 500 };

const names = fc.uniqueArray(fc.constantFrom("a", "b", "gold", "x_1"), { minLength: 1 });
const max = fc.integer({ min: 1, max: 6 });
const { descriptor: descriptors } = fc.letrec<{ descriptor: Descriptor }>((tie) => ({
  descriptor: fc.oneof(
    { maxDepth: 3 },
    fc.record({ kind: fc.constantFrom("u8", "u16", "u32", "i8", "i16", "i32", "f32", "f64", "bool") }),
    fc.record({ kind: fc.constant("string"), max }),
    fc.record({ kind: fc.constant("enum"), values: names }),
    fc.constant({ kind: "ref", to: "hero" }),
    fc.record({ kind: fc.constantFrom("list", "map"), of: tie("descriptor"), max }),
    fc.record({
      kind: fc.constant("record"),
      fields: names.chain((all) => fc.tuple(...all.map((name) => fc.tuple(fc.constant(name), tie("descriptor"))))),
    }),
  ),
}));

function valuesOf(type: Descriptor): fc.Arbitrary<unknown> {
  const finite = { noNaN: true, noDefaultInfinity: true };
  switch (type.kind) {
    case "bool":
      return fc.boolean();
    case "f32":
      return fc.float(finite).map((value) => value + 0);
    case "f64":
      return fc.double(finite).map((value) => value + 0);
    case "string":
      return fc.string({ unit: fc.constantFrom("a", "é", "語", "\0", "\ufeff"), maxLength: type.max });
    case "enum":
      return fc.constantFrom(...type.values);
    case "ref":
      return fc.constantFrom(null, "hero.1.0", "hero.zz.1k");
    case "list":
      return fc.array(valuesOf(type.of), { maxLength: type.max });
    case "map":
      return fc.array(fc.tuple(fc.string(), valuesOf(type.of)), { maxLength: type.max }).map((all) => new Map(all));
    case "record":
      return fc.record(Object.fromEntries(type.fields.map(([name, each]) => [name, valuesOf(each)])));
    default: {
      const count = 2 ** Number(type.kind.slice(1));
      const min = type.kind[0] === "i" ? -count / 2 : 0;
      return fc.integer({ min, max: min + count - 1 });
    }
  }
}

const typed = descriptors.chain((type) => fc.tuple(fc.constant(fieldFrom(type).codec), valuesOf(type), valuesOf(type)));

function bytesOf(codec: Codec<unknown>, value: unknown): Uint8Array {
  const out = new Writer();
  codec.write(out, codec.check(value));
  return out.take();
}

test("a type is rebuilt from its descriptor, and its initial value fits it", () => {
  const property = fc.property(descriptors, (type) => {
    const { codec } = fieldFrom(JSON.parse(JSON.stringify(type)));
    expect(codec.descriptor).toEqual(type);
    expect(codec.check(codec.initial())).toEqual(codec.initial());
  });
  fc.assert(property, SEEDED);
});

test("any value of any type survives a check and the wire", () => {
  const property = fc.property(typed, ([codec, value]) => {
    const from = new Reader(bytesOf(codec, value));
    expect(codec.check(value)).toEqual(value);
    expect(codec.read(from)).toEqual(value);
    expect(from.done).toBe(true);
  });
  fc.assert(property, SEEDED);
});

test("two values are the same exactly when their bytes are", () => {
  const property = fc.property(typed, ([codec, a, b]) => {
    expect(sameValue(codec.check(a), a)).toBe(true);
    expect(sameValue(codec.check(a), b)).toBe(bytesOf(codec, a).join() === bytesOf(codec, b).join());
  });
  fc.assert(property, SEEDED);
});

test("damaged bytes are refused, or give a value that fits", () => {
  const outcomes = { read: 0, refused: 0 };
  const property = fc.property(typed, fc.nat(), fc.nat(255), ([codec, value], at, byte) => {
    const bytes = bytesOf(codec, value);
    bytes[at % bytes.length] = byte;
    let read: unknown;
    try {
      read = codec.read(new Reader(bytes));
    } catch {
      outcomes.refused++;
      return;
    }
    outcomes.read++;
    expect(codec.check(read)).toEqual(read);
  });
  fc.assert(property, SEEDED);
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(50);
});

test("anything at all is refused as a bad value, or becomes what the wire would give", () => {
  const anything = fc.anything({ withMap: true, withBigInt: true, withNullPrototype: true, withSparseArray: true });
  const property = fc.property(descriptors, anything, (type, value) => {
    const { codec } = fieldFrom(type);
    let checked: unknown;
    try {
      checked = codec.check(value);
    } catch (error) {
      expect(error).toBeInstanceOf(BadValue);
      return;
    }
    expect(codec.read(new Reader(bytesOf(codec, checked)))).toEqual(checked);
  });
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});

test.each<[Field, unknown, string]>([
  [t.u8(), 256, "the value must be a whole number from 0 to 255, not 256"],
  [t.i8(), -129, "from -128 to 127"],
  [t.u32(), 0.5, "a whole number"],
  [t.f32(), 1e39, "a finite f32"],
  [t.f64(), Number.NaN, "a finite f64"],
  [t.string(2), "abc", 'at most 2 characters, not "abc"'],
  [t.enum(["on", "off"]), "of", 'one of "on", "off", not "of"'],
  [t.ref("hero"), "wolf.1.1", "the id of a hero"],
  [t.list(t.u8(), 1), [1, 2], "at most 1 items"],
  [t.map(t.u8()), {}, "must be a Map"],
  [t.record({ a: t.u8() }), { b: 1 }, 'has no field "b"'],
  [t.record({ bag: t.list(t.record({ count: t.u8() })) }), { bag: [{}, { count: -1 }] }, "bag.1.count must be"],
])("a value that does not fit is refused with its path (%#)", ({ codec }, value, message) => {
  expect(() => codec.check(value)).toThrow(message);
});

test("a checked value shares nothing with the original", () => {
  const original = { bag: [{ count: 1 }], notes: new Map([["a", [1]]]) };
  const { codec } = t.record({ bag: t.list(t.record({ count: t.u8() })), notes: t.map(t.list(t.u8())) });
  const copy = codec.check(original);
  original.bag[0]!.count = 2;
  original.notes.get("a")!.push(2);
  expect(copy).toEqual({ bag: [{ count: 1 }], notes: new Map([["a", [1]]]) });
});

test("a lenient check fits a stored value to a type that has gained and lost fields", () => {
  const { codec } = t.list(t.record({ kept: t.u8(), gained: t.u8(7) }));
  expect(codec.check([{ kept: 1, lost: 2 }], true)).toEqual([{ kept: 1, gained: 7 }]);
});

test("a type that makes no sense is refused where it is defined", () => {
  expect(() => t.string(0)).toThrow(InputError);
  expect(() => t.record({ constructor: t.u8() })).toThrow("cannot name");
  expect(() => t.list(t.u8().private() as never)).toThrow("only a top-level field");
});

const gear = t.union("kind", { sword: { damage: t.u8(3) }, potion: { heal: t.u8(), label: t.optional(t.string(4)) } });

test("an optional value starts as null, and a union as its first variant", () => {
  const { codec } = t.record({ gear, spare: t.optional(gear), owner: t.optional(t.ref("hero")) });
  expect(codec.check({})).toEqual({ gear: { kind: "sword", damage: 3 }, spare: null, owner: null });
  expect(codec.check({ spare: { kind: "potion" } }).spare).toEqual({ kind: "potion", heal: 0, label: null });
  expect(fieldFrom(codec.descriptor).codec.descriptor).toEqual(codec.descriptor);
});

test.each([
  [{ kind: "axe" }, 'kind must be one of "sword", "potion", not "axe"'],
  [{ damage: 1 }, "kind must be one of"],
  [{ kind: "potion", damage: 1 }, 'has no field "damage"'],
  [{ kind: "potion", label: 5 }, "label must be a string"],
  [null, "must be an object"],
])("a union refuses %j", (value, message) => {
  expect(() => gear.codec.check(value)).toThrow(message);
  expect(() => diff(gear.codec, gear.codec.initial(), value)).toThrow(message);
});

test.each([
  [() => t.union("kind", {}), "at least one variant"],
  [() => t.union("kind", { a: { kind: t.u8() } }), 'without the tag "kind"'],
  [() => t.union("kind", { a: t.record({}) }), "must be an object of fields"],
  [() => t.union("__proto__", { a: {} }), "cannot name"],
  [() => t.optional(t.u8().private()), "cannot be private"],
])("a type that cannot work is refused (%#)", (make, message) => expect(make).toThrow(message));

test("a patch of one variant is refused for another variant, and for null", () => {
  const { codec } = t.optional(gear);
  const out = new Writer();
  writePatch(out, codec, diff(codec, { kind: "sword", damage: 3 }, { kind: "sword", damage: 4 })!);
  const bytes = out.take();
  expect(() => applyEncoded({ kind: "potion", heal: 0, label: null }, codec, bytes)).toThrow("another variant");
  expect(() => applyEncoded(null, codec, bytes)).toThrow("does not exist");
});
