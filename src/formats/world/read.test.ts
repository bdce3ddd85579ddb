import { truncateSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { formatOf, readMaps } from "../index.ts";
import { objects, read, refusal, tmj, write } from "../tiled/fixtures.ts";
import { WORLD } from "./schema.ts";
import { MAX_WORLD_BYTES } from "./source.ts";

const hall = (...lines) => `marchland: 1\nspaces:\n  hall:\n${lines.map((line) => `    ${line}\n`).join("")}`;
const DISC = "shape: {kind: circle, x: 1, y: 2, radius: 3}";
const area = (name, x = 0, more = {}) => ({ name, x, y: 0, width: 10, height: 10, ...more });
const exit = (url) => area("exit", 30, { properties: [{ name: "exitUrl", type: "string", value: url }] });
const OFFICE = tmj([objects([area("desk"), area("", 10), area("", 20), area("sofa")])]);

test("the schema for editors is that of the reader; `npx vitest run FILE -u` writes it", async () => {
  const schema = z.toJSONSchema(WORLD, { io: "input", target: "draft-7" });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../../schema/world.json");
});

test("a short file gets its defaults", () => {
  const text = hall(
    "markers: [{name: start, x: 4, y: 5}]",
    "zones: [{shape: {kind: rectangle, x: 1, y: 2, width: 3, height: 4}, features: {sounds: [{url: a/b.ogg}]}}]",
    "boundaries: [{radius: 100}]",
  );
  const { maps, warnings } = read({ "w.yaml": text });
  const url = path.join(path.dirname(maps[0]!.file), "a/b.ogg");
  expect(maps[0]).toMatchObject({
    name: "hall",
    bounds: null,
    entry: { x: 4, y: 5 },
    zones: [{ name: "", priority: 0, shape: { points: [1, 2, 4, 2, 4, 6, 1, 6] }, features: { sounds: [{ url }] } }],
    boundaries: [{ name: "boundary 1", reaction: "keep-in", warnDistance: 75 }],
  });
  expect(warnings).toEqual([expect.stringContaining('sound "a/b.ogg" is missing')]);
});

test("spaces keep their order, and aliases work", () => {
  const { maps } = read({ "w.yml": "marchland: 1\nspaces:\n  b: &same {dimensions: 3}\n  2: *same\n  1: {}" });
  expect(maps.map(({ name, dimensions }) => `${name} ${dimensions}`)).toEqual(["b 3", "2 3", "1 undefined"]);
});

test("a .json file is a world file only if its outermost keys say so", () => {
  expect(formatOf(write({ "a.json": { spaces: { a: {} }, marchland: 1 } }))).toBe("world");
  expect(formatOf(write({ "a.json": tmj([], { properties: { marchland: 1 } }) }))).toBe("tiled");
  expect(refusal({ "a.json": '{"marchland": 1,\n"spaces": {"a": {"zone": []}}}' })).toMatch(/^a.json, line 2.*"zones"/);
});

const bomb = Array.from({ length: 12 }, (_, i) => `  k${i + 1}: &k${i + 1} [${`*k${i}, `.repeat(9)}]`);
test.each([
  [
    hall("zones:", "  - name: a", "    shap: {}"),
    'line 6, column 9: spaces.hall.zones[0] has no "shap"; did you mean "shape"?',
  ],
  [hall("include: {flie: a, space: b}"), 'did you mean "file"?'],
  [hall("weather: 1"), 'has no "weather"; it has include, remove'],
  [hall("markers: [{x: 1}]"), 'line 4, column 15: spaces.hall.markers[0] lacks "y"'],
  [hall("markers: [{x: 1, y: '2'}]"), 'y must be a number, not "2"'],
  [hall("markers: [{name: 7, x: 1, y: 2}]"), "name must be text in quotes, not 7"],
  [hall("markers: [{x: .nan, y: 2}]"), 'line 4, column 19: ".nan" is not a finite number'],
  [hall("markers: [{x: 1e9, y: 2}]"), "must be at most 100000000"],
  [hall("zones: [{shape: {kind: cirle}}]"), '"circle" or "tiles", not "cirle"'],
  [hall("zones: [{shape: {kind: polygon, points: [1, 2, 3, 4]}}]"), "at least 3 points"],
  [
    hall("portals: [{x: 0, y: 0, to: a#b, door: true}]"),
    "line 4, column 15: spaces.hall.portals[0]: a portal with a door",
  ],
  [hall("properties: {__proto__: {a: 1}}"), '"__proto__" cannot be a key'],
  [hall("zones: []", "zones: []"), 'line 5, column 5: the key "zones" is given twice'],
  [hall("properties:", "  k0: &k0 a", ...bomb), "aliases repeat more than"],
  [hall("properties: &a {b: *a}"), "has no finished anchor"],
  [hall("properties: {a: !!binary aGk=}"), "invalid YAML"],
  [hall("remove: {zones: [a]}"), "means nothing without include"],
  [hall("include: gone.tmj"), 'line 4, column 5: "gone.tmj" is missing'],
  [hall("include: https://a.example/b.tmj"), "is remote"],
  ["[".repeat(1e6), "nested more than 64 deep"],
  ["marchland: 2\nplanets: []", "version 2, and this Marchland reads version 1; upgrade"],
  ["spaces: {a: {}}", 'lacks "marchland"'],
  ["marchland: 1\nspaces: {a#b: {}}", '"a#b" cannot name a space'],
  ["marchland: 1\nspaces: {}", "at least one space"],
  ["services: {}", "not a world file"],
  ["marchland:\u00a01\nspaces: {}", "no-break space"],
  ["marchland: 1\rspaces: 7", "line 2, column 1: spaces must be"],
  ["# nothing", "it is empty"],
])("bad file %# is refused", (text, message) => {
  expect(refusal({ "w.yaml": text })).toContain(message);
});

test("an oversized file is refused unread", () => {
  const file = write({ "w.yaml": "" });
  truncateSync(file, MAX_WORLD_BYTES + 1);
  expect(() => readMaps(file)).toThrow("a world file may have 4 MiB");
});

test("terrain lies where it is put, and may not overlap", () => {
  const files = { "t.r32": Buffer.from(new Float32Array(256).fill(7).buffer) };
  const [map] = read({ "w.yaml": hall("terrain: [{file: t.r32}, {file: t.r32, x: 16}]"), ...files }).maps;
  expect(map!.bounds).toEqual({ minX: 0, minY: 0, maxX: 32, maxY: 16 });
  expect([...map!.terrain![1]!.heights.read(0, 0, 1, 1, 1)]).toEqual([7]);
  expect(refusal({ "w.yaml": hall("terrain: [{file: t.r32}, {file: t.r32, x: 15}]"), ...files })).toContain("overlaps");
});

describe("include", () => {
  const including = (...lines) => ({ "w.yaml": hall("include: office.tmj", ...lines), "office.tmj": OFFICE });

  test("a replacement keeps its place, and namesakes are counted before any is removed", () => {
    const { maps, warnings } = read(
      including(
        'remove: {zones: [{name: "", nth: 1}, sofa]}',
        "zones:",
        `  - {name: desk, ${DISC}}`,
        `  - {replaces: {name: "", nth: 2}, name: rug, ${DISC}}`,
      ),
    );
    expect(maps[0]!.zones.map(({ name, shape }) => `${name} ${shape.kind}`)).toEqual([
      "desk polygon",
      "rug circle",
      "desk circle",
    ]);
    expect(maps[0]!.bounds).toEqual({ minX: 0, minY: 0, maxX: 4, maxY: 3 });
    expect(warnings).toEqual([]);
  });

  test("a name that fits several, or is used twice, is refused, and one that fits none is a warning", () => {
    expect(refusal(including('remove: {zones: [""]}'))).toContain('2 of the included zones are named ""; say which');
    expect(refusal(including("remove: {zones: [desk, desk]}"))).toContain("already replaced or removed");
    const { maps, warnings } = read(including(`zones: [{replaces: dsk, ${DISC}}]`));
    expect(maps[0]!.zones).toHaveLength(5);
    expect(warnings).toEqual([expect.stringMatching(/line 5.*this one is added; did you mean "desk"/)]);
  });

  test("the maps that it leads to come too, and their doors lead back to the space", () => {
    const maps = { "a.tmj": tmj([objects([exit("b.tmj")])]), "b.tmj": tmj([objects([exit("a.tmj")])]) };
    const ways = (text) => read({ "w.yaml": text, ...maps }).maps.map(({ name, doors }) => `${name}>${doors[0]?.to}`);
    expect(ways(hall("include: a.tmj"))).toEqual(["hall>b", "b>hall"]);
    expect(ways(`${hall("include: a.tmj")}  yard: {include: b.tmj}`)).toEqual(["hall>yard", "yard>hall"]);
    expect(ways(`${hall("include: a.tmj")}  b: {}`)).toEqual(["hall>b-2", "b>undefined", "b-2>hall"]);
  });

  test("a cycle is refused", () => {
    expect(refusal({ "a.yaml": hall("include: b.yaml"), "b.yaml": hall("include: a.yaml") })).toBe(
      "b.yaml, line 4, column 5: a world file cannot include itself: a.yaml includes b.yaml includes a.yaml",
    );
  });
});
