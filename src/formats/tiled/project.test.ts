import path from "node:path";
import { expect, test } from "vitest";
import { blockedAt, type Json, objects, painted, props, read, readOne, refusal, sheet, tmj, tmx } from "./fixtures.ts";

const typeOf = (value: unknown): string => ({ boolean: "bool", number: "float" })[typeof value as string] ?? "string";
const members = (values: Json): Json[] =>
  Object.entries(values).map(([name, value]) => ({ name, type: typeOf(value), value }));
const kind = (name: string, list: Json[], more: Json = {}): Json => ({ type: "class", name, members: list, ...more });
const nested = (name: string, propertyType: string, value: Json = {}): Json => ({
  name,
  type: "class",
  propertyType,
  value,
});
const project = (...propertyTypes: Json[]): Json => ({ folders: ["."], propertyTypes });
const area = (more: Json): Json => tmj([objects([{ width: 10, height: 10, ...more }])]);
const WALLS = project({ type: "enum", name: "Side", values: ["a"] }, kind("Wall", members({ collides: true })));

test("a class's defaults reach objects, tiles, layers and the map", () => {
  const layers = [
    objects([{ type: "Wall", width: 10, height: 10 }]),
    painted("a", [".12"]),
    painted("b", ["...2"], { class: "Wall" }),
  ];
  const json = tmj(layers, { class: "Wall", tilesets: [sheet({ tiles: [{ id: 0, type: " wall" }] })] });
  const map = readOne(json, { "game.tiled-project": WALLS });
  expect(blockedAt(map, [0.5, 0.5], [1.5, 0.5], [2.5, 0.5], [3.5, 0.5])).toEqual([true, true, false, true]);
  expect(map.properties).toEqual({ collides: true });
});

test("saved values win, and a zero is kept unless Marchland would act on it", () => {
  const vault = kind(
    "Vault",
    members({ guard: "staff", gold: 0, locked: false, note: "", capacity: 0, fogFar: 0, level: 1 }),
  );
  const { zones } = readOne(area({ type: "Vault", ...props({ level: 2 }) }), { ".tiled-project": project(vault) });
  expect([zones[0]!.properties, zones[0]!.features]).toEqual([
    { guard: "staff", gold: 0, locked: false, level: 2 },
    {},
  ]);
});

test("members of a class type are filled in, and paths start from the project", () => {
  const types = project(
    kind("Stats", members({ hp: 5, mp: 1 })),
    kind("sound", [{ name: "playAudio", type: "file", value: "audio/a.ogg" }, ...members({ audioLoop: false })]),
    kind("Den", [nested("boss", "Stats", { hp: 50 }), nested("noise", "sound")]),
  );
  const pet =
    '<property name="pet" type="class" propertytype="Stats"><properties><property name="mp" type="int" value="3"/></properties></property>';
  const map = tmx(
    `<objectgroup><object type="Den" width="9" height="9"><properties>${pet}</properties></object></objectgroup>`,
  );
  const { maps, projects } = read({ "maps/deep/a.tmx": map, "game.tiled-project": types });
  expect(maps[0]!.zones[0]).toMatchObject({
    properties: { boss: { hp: 50, mp: 1 }, pet: { hp: 5, mp: 3 } },
    features: { sounds: [{ url: path.join(projects![0]!, "../audio/a.ogg"), loop: false }] },
  });
});

test.each<[string, Record<string, Json | string>]>([
  ["lists only other folders", { "p.tiled-project": { ...WALLS, folders: ["art"] } }],
  ["lies outside the repository", { "p.tiled-project": WALLS, "maps/.git": "" }],
  [
    "has the class for layers only",
    { "p.tiled-project": project(kind("Wall", members({ collides: true }), { useAs: ["layer"] })) },
  ],
])("a project that %s does not apply", (_, files) => {
  expect(read({ "maps/a.tmj": area({ type: "Wall" }), ...files }).maps[0]!.walls).toEqual([]);
});

test("of two projects the first is used, with a warning", () => {
  const { maps, warnings } = read({
    "a.tmj": area({ type: "Wall" }),
    "b.tiled-project": project(),
    "a.tiled-project": WALLS,
  });
  expect([maps[0]!.walls.length, warnings]).toEqual([1, [expect.stringContaining('not those of "b.tiled-project"')]]);
});

const doubling = Array.from({ length: 30 }, (_, i) =>
  kind(
    i ? `C${i}` : "C",
    ["a", "b"].map((name) => nested(name, `C${i + 1}`)),
  ),
);

test.each<[Json | string, string]>([
  ["{", "p.tiled-project, line 1, column 2"],
  [project(kind("C", [nested("again", "C")])), 'class "C": it has itself as a member'],
  [project(kind("C", [{ name: "n", type: "int", value: "ten" }])), 'property "n": the value must be a number'],
  [project(...doubling), "more than 5000000 values inherited from classes"],
])("broken project %# is refused", (content, message) => {
  expect(refusal({ "a.tmj": area({ type: "C" }), "p.tiled-project": content })).toContain(message);
});
