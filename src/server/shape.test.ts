import { expect, test } from "vitest";
import { t } from "../schema/t.ts";
import { breakingChange } from "./shape.ts";

const bag = (fields) => t.map(t.list(t.record(fields)));

test.each([
  [t.enum(["a", "b"]), t.enum(["b", "a"]), null],
  [t.enum(["a", "b"]), t.enum(["a"]), "it was enum(a, b) and is now enum(a)"],
  [t.ref("hero"), t.ref("wolf"), "it was ref(hero) and is now ref(wolf)"],
  [t.string(8), t.string(4), "it was string(8) and is now string(4)"],
  [t.u8(), t.record({ n: t.u8() }), "it was u8 and is now record"],
  [t.record({ n: t.u8() }), t.u8(), "it was record and is now u8"],
  [bag({ n: t.u8(), old: t.bool() }), bag({ added: t.f64(), n: t.u8(3) }), null],
  [bag({ n: t.u8() }), bag({ n: t.f64() }), "it[][].n was u8 and is now f64"],
])("only a change that stored values may not fit is a breaking one: %#", (before, after, change) => {
  expect(breakingChange(before.codec.descriptor, after.codec.descriptor, "it")).toBe(change);
});
