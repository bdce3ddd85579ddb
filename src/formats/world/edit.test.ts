import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readMaps } from "../index.ts";
import { objects, tmj, write } from "../tiled/fixtures.ts";
import { editsFileOf, editWorld, openWorld, StaleEdits } from "./edit.ts";

const shape = { kind: "circle", x: 1, y: 2, radius: 3 } as const;
const area = (name, x = 0, more = {}) => ({ name, x, y: 0, width: 10, height: 10, ...more });
const exit = (url) => area("exit", 30, { properties: [{ name: "exitUrl", type: "string", value: url }] });
const OFFICE = tmj([objects([area("desk"), area("", 10), area("", 20), area("desk", 30)])]);
const textOf = (file) => readFileSync(file, "utf8");
const edit = (file, ...edits) => editWorld(file, openWorld(file).version, edits);
const zones = { space: "hall", list: "zones" } as const;

const BY_HAND = `# The hall
marchland:   1
spaces:
    hall:
        zones:
        -   name: 'pond'   # deep
            priority: 0
            shape: { kind: rectangle, x: 1.50, y: 2, width: 3, height: 4 }

        # Not for long
        -   name: tent
            shape: {kind: circle, x: 0, y: 0, radius: 1}
        markers: [ {name: a, x: 1, y: 1} ]  # few
# The end
`;

test.each([
  ["as it is", (text) => text],
  ["from Windows", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
])("only what is edited changes in a file %s", (_, saved) => {
  const file = write({ "w.yaml": saved(BY_HAND) });
  chmodSync(file, 0o640);
  const [pond] = openWorld(file).maps[0]!.zones;
  edit(
    file,
    { ...zones, action: "remove", index: 1 },
    { ...zones, action: "replace", index: 0, value: { ...pond, name: "lake", class: "wet" } },
    { space: "hall", list: "markers", action: "add", value: { name: "b", x: 2, y: 3 } },
    { space: "hall", list: "boundaries", action: "add", value: { radius: 9 } },
  );
  const expected = BY_HAND.replace("'pond'", "lake")
    .replace("height: 4 }\n", "height: 4 }\n            class: wet\n")
    .replace(/ +- +name: tent\n.*\n/, "")
    .replace(
      "y: 1} ]  # few\n",
      "y: 1}, {name: b, x: 2, y: 3} ]  # few\n        boundaries:\n          - {radius: 9}\n",
    );
  expect(textOf(file)).toBe(saved(expected));
  expect(statSync(file).mode & 0o777).toBe(0o640);
  expect(readdirSync(path.dirname(file))).toEqual(["w.yaml"]);
});

test("an imported map's edits go beside it, also those of a map that it leads to", () => {
  const map = write({ "a.tmj": tmj([objects([exit("b.tmj")])]), "b.tmj": tmj([objects([exit("a.tmj")])]) });
  const before = textOf(map);
  expect(edit(map).file).toBe(`${map}.yaml`);
  expect(existsSync(editsFileOf(map))).toBe(false);
  edit(map, { space: "b", list: "zones", action: "add", value: { name: "mist", shape } });
  expect(textOf(map)).toBe(before);
  const { maps } = readMaps(editsFileOf(map));
  expect(maps.map(({ name, doors }) => `${name}>${doors[0]!.to}`)).toEqual(["a>b", "b>a"]);
  expect(maps[1]!.zones.at(-1)!.name).toBe("mist");
});

const JSON_WORLD = { marchland: 1, spaces: { hall: { include: "hall.tmj", zones: [{ name: "own", shape }] } } };
test.each([
  ["hall.tmj", OFFICE],
  ["w.yaml", BY_HAND.replace("        zones", "        include: hall.tmj\n$&")],
  ["w.yaml", "{marchland: 1, spaces: {hall: {include: hall.tmj, zones: [], remove: {}}}}"],
  ["w.json", JSON.stringify(JSON_WORLD)],
  ["w.json", JSON.stringify(JSON_WORLD, null, "\t")],
])("any edits to %s (%#) give the list that they describe", (name, content) => {
  const text = fc.constantFrom("", "desk", "a: b", "two\nlines", "# no", "7", "[x, y]", "- z", "null");
  const zone = fc.record({
    name: text,
    class: text,
    priority: fc.nat(1),
    shape: fc.constantFrom(shape, { kind: "tiles", pieces: [[0, 0, 1, 0, 1, 1]] }),
    features: fc.constantFrom({}, { fog: { near: 1, far: 2, color: [0, 0, 1] } }, { water: { height: 1 } }),
    properties: fc.dictionary(text, fc.oneof(text, fc.array(text, { maxLength: 2 })), {
      maxKeys: 2,
      noNullPrototype: true,
    }),
  });
  const round = fc.tuple(
    fc.array(fc.oneof(zone, fc.constantFrom("keep", "remove")), { maxLength: 6 }),
    fc.array(zone, { maxLength: 2 }),
  );
  const run = (rounds) => {
    const file = write({ [name]: content, "hall.tmj": OFFICE });
    for (const [fates, added] of rounds) {
      const before = openWorld(file).maps[0]!.zones;
      const fateOf = (index) => fates[index] ?? "keep";
      const changes = before.flatMap((_, index) => {
        if (fateOf(index) === "keep") return [];
        return { ...zones, index, action: fateOf(index) === "remove" ? "remove" : "replace", value: fateOf(index) };
      });
      edit(file, ...added.map((value) => ({ ...zones, action: "add", value })), ...changes);
      const left = before.map((old, i) => (fateOf(i) === "keep" ? old : fateOf(i))).filter((each) => each !== "remove");
      expect(openWorld(file).maps[0]!.zones).toEqual([...left, ...added]);
    }
  };
  fc.assert(fc.property(fc.array(round, { minLength: 3, maxLength: 3 }), run), { numRuns: 4 });
});

test("edits are refused once the file or its included map has changed", () => {
  const map = write({ "hall.tmj": OFFICE });
  const remove = [{ ...zones, action: "remove", index: 0 }] as const;
  const first = openWorld(map).version;
  const second = editWorld(map, first, remove).version;
  expect(() => editWorld(map, first, remove)).toThrow(StaleEdits);
  expect(openWorld(map).version).toBe(second);
  writeFileSync(map, JSON.stringify(tmj([objects([area("desk"), area("new")])])));
  expect(() => editWorld(map, second, remove)).toThrow("has changed since it was read");
});

test.each([
  [{ ...zones, action: "remove", index: 2 }, "there is no index 2 of the 2 zones"],
  [{ ...zones, action: "remove", index: 0 }, "an earlier edit has changed"],
  [{ ...zones, space: "attic", action: "remove", index: 0 }, 'there is no space "attic"'],
  [{ ...zones, action: "add", value: { shape: { ...shape, x: NaN } } }, "edit 2: shape.x must be a number, not NaN"],
  [{ ...zones, action: "add", value: { shape, nmae: "a" } }, 'the value has no "nmae"; did you mean "name"?'],
  [{ ...zones, action: "add", value: { shape, properties: JSON.parse('{"__proto__": 1}') } }, "__proto__"],
  [{ ...zones, list: "portals", action: "add", value: { x: 0, y: 0, to: "hall" } }, "it must lead to"],
  [null, "there is no action"],
])("bad edit %# saves nothing", (bad, message) => {
  const file = write({ "w.yaml": BY_HAND });
  expect(() => edit(file, { ...zones, action: "remove", index: 0 }, bad)).toThrow(message);
  expect(textOf(file)).toBe(BY_HAND);
});

test("the caller's check can refuse, and a running world's sound is saved as its file", () => {
  const file = write({ "w.yaml": BY_HAND });
  const { version } = openWorld(file);
  const add = [
    { ...zones, action: "add", value: { shape, features: { sounds: [{ url: "sounds/0/a.ogg" }] } } },
  ] as const;
  expect(() => editWorld(file, version, add, { check: () => expect.unreachable("no") })).toThrow("no");
  editWorld(file, version, add, { sounds: new Map([["sounds/0/a.ogg", path.join(file, "../audio/a.ogg")]]) });
  expect(textOf(file)).toContain("{url: audio/a.ogg}");
});

test("an edit never reaches another space through an alias", () => {
  const file = write({ "w.yaml": "marchland: 1\nspaces:\n  a: {markers: &m [{x: 1, y: 1}]}\n  b: {markers: *m}\n" });
  const add = { list: "markers", action: "add", value: { x: 2, y: 2 } };
  expect(() => edit(file, { ...add, space: "a" })).toThrow("if an alias shares it");
  expect(edit(file, { ...add, space: "b" }).maps.map(({ markers }) => markers.length)).toEqual([1, 2]);
});
