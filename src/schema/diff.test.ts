import { inspect } from "node:util";
import { expect, test } from "vitest";
import { inOrder, nested, randomEdit, randomValue } from "../../test/support/edits.ts";
import { Writer } from "../base/bytes.ts";
import { freeze } from "../base/freeze.ts";
import { seededRandom } from "../base/random.ts";
import { diff } from "./diff.ts";
import { createDraft, withoutDrafts } from "./drafts.ts";
import { applyPatch } from "./patch.ts";
import { applyEncoded, writePatch } from "./patch-codec.ts";
import { t } from "./t.ts";

const { codec } = t.record(nested);
const running = { checkRunning: () => {} };

function encoded(type, patch): Uint8Array {
  const out = new Writer();
  writePatch(out, type, patch);
  return out.take();
}

test("a draft behaves as a plain copy does, and its patch gives the same value, also after encoding", () => {
  for (let seed = 0; seed < 1500; seed++) {
    // Frozen, so that a draft which changed its base would throw.
    const base = freeze(codec.check(randomValue(codec.descriptor, seededRandom(seed), seed % 30)));
    const [draft, plain] = [createDraft(codec, base, running), structuredClone(base)].map((start) => {
      const random = seededRandom(`edits ${seed}`);
      let value = start;
      for (let count = seed % 7; count >= 0; count--) value = randomEdit(codec.descriptor, value, random);
      return value;
    });
    const expected = JSON.stringify(inOrder(codec.check(plain)));
    for (const next of [draft, plain]) {
      const patch = diff(codec, base, next) ?? { set: base };
      expect(JSON.stringify(inOrder(applyPatch(structuredClone(base), patch)))).toBe(expected);
      expect(JSON.stringify(inOrder(applyEncoded(structuredClone(base), codec, encoded(codec, patch))))).toBe(expected);
    }
  }
});

const item = t.record({ id: t.u16(), count: t.u8() });
const big = t.record({ list: t.list(item, 4000), map: t.map(item, 4000), cells: t.list(t.u8(), 4000) }).codec;
const items = Array.from({ length: 2000 }, (_, id) => ({ id, count: 1 }));
const full = freeze(
  big.check({ list: items, map: new Map(items.map((each) => [`k${each.id}`, each])), cells: items.map(() => 0) }),
);

test.each<[string, (state) => unknown]>([
  ["a change to a list's item", ({ list }) => list[700].count++],
  ["a push and a shift", ({ list }) => list.push(list.shift())],
  ["a filter", (state) => (state.list = state.list.filter(({ id }) => id % 700 !== 5))],
  ["a map over the list", (state) => (state.list = state.list.map((it) => (it.id === 9 ? { ...it, count: 2 } : it)))],
  ["two distant cells", ({ cells }) => (cells[3] = cells[1990] = 7)],
  ["a change to a map's item", ({ map }) => map.get("k700").count++],
  ["a new map with one more item", (state) => (state.map = new Map([...state.map, ["new", items[0]]]))],
  ["emptying both", ({ list, map }) => [map.clear(), list.splice(0)]],
])("the patch of %s is small", (_, change) => {
  const draft = createDraft(big, full, running);
  change(draft);
  expect(encoded(big, diff(big, full, draft)).length).toBeLessThan(24);
});

test("reading, and writing what was there, make no patch", () => {
  const draft = createDraft(big, full, running);
  draft.list[5] = { ...draft.list[5] };
  draft.map.set("k1", draft.map.get("k1"));
  draft.cells = [...draft.cells];
  expect([[...draft.map.values()].length, diff(big, full, draft)]).toEqual([2000, undefined]);
});

test.each<[(state) => unknown, string]>([
  [({ list }) => (list[3].count = 256), "list.3.count must be a whole number from 0 to 255, not 256"],
  [({ list }) => list.push({ size: 1 }), 'list.2000 has no field "size"'],
  [({ list }) => (list[0].size = 1), 'list.0 has no field "size"'],
  [({ cells }) => (cells[2001] = 1), "cells.2000 must be a whole number"],
  [({ cells }) => (cells.length = 4001), "cells must hold at most 4000 items, not 4001"],
  [({ map }) => (map.get("k1").id = "one"), 'map."k1".id must be a whole number'],
  [({ map }) => map.set(5, items[0]), "map.key must be a string"],
  [(state) => (state.map = state.list), "map must be a Map, not a list"],
])("a wrong value is refused with its path (%#)", (change, message) => {
  const draft = createDraft(big, full, running);
  change(draft);
  expect(() => diff(big, full, draft)).toThrow(message);
});

test("a draft can be logged, compared and copied, and structuredClone refuses it rather than lose its contents", () => {
  const base = { list: [items[0]], map: new Map([["a", items[1]]]), cells: [1] };
  const draft = createDraft(big, base, running);
  draft.map.set("b", items[2]);
  draft.cells.push(2);
  const expected = { ...base, map: new Map([...base.map, ["b", items[2]]]), cells: [1, 2] };
  expect(draft).toEqual(expected);
  expect(inspect(draft, { depth: 5 })).toBe(inspect(expected, { depth: 5 }));
  expect(structuredClone(withoutDrafts(draft))).toEqual(expected);
  for (const part of [draft.map, draft.list]) expect(() => structuredClone(part)).toThrow("could not be cloned");
});

test.each([
  [[1, 0, 1, 0xa0, 0x1f, 0, 0, 0, 0], "past a list's end"],
  [[1, 1, 1, 1, 0x7a, 1, 1, 0, 0], "does not exist"],
  [[1, 9], "does not exist"],
  [[0xff, 0xff, 0xff, 0x7f, 2, 0, 0], "cut short"],
])("encoded patches that do not fit are refused (%#)", (bytes, message) => {
  expect(() => applyEncoded(structuredClone(full), big, Uint8Array.from(bytes))).toThrow(message);
});
