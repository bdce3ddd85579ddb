import path from "node:path";
import { describe, expect, test } from "vitest";
import type { Conventions, SpaceMap } from "../../../space/map.ts";
import { blockedAt, type Json, objects, painted, props, read, readOne, sheet, tmj } from "../fixtures.ts";

const withTiles = (...tiles: Json[]): Json => ({ tilesets: [sheet({ tiles })] });
const open = (map: Json, conventions?: Conventions): SpaceMap => read({ "map.tmj": map }, conventions).maps[0]!;
const secondTile = (values: Json): Json => tmj([painted("ground", ["12"])], withTiles({ id: 1, ...props(values) }));
const layer = (name: string, more?: Json): Json => tmj([painted(name, [".1"], more)]);
const object = (more: Json, name = "things"): Json =>
  tmj([objects([{ x: 10, width: 10, height: 10, ...more }], { name })]);
const SHAPED = withTiles({ id: 0, objectgroup: objects([{ width: 10, height: 10 }]) });

describe("the second cell", () => {
  test.each<[Json, string, Conventions?]>([
    [layer("river-collisions-over-player"), "its name"],
    [layer("Colliders"), "its name"],
    [layer("WallLayer1"), "its name"],
    [object({}, "Map Collision"), "its name"],
    [tmj([{ type: "group", name: "Colliders", layers: [painted("a", [".1"])] }]), 'its group "Colliders"'],
    [secondTile({ collision: true }), 'the property "collision" of tiles'],
    [secondTile({ c: "" }), 'the property "c" of tiles'],
    [object(props({ collision: true })), 'the property "collision"'],
    [layer("Big Trees"), "its name", { wallLayers: ["*tree*"] }],
    [layer("collision"), "its name", { wallLayers: ["trees"] }],
    [secondTile({ hard: true }), 'the property "hard" of tiles', { wallTileProperties: ["hard"] }],
    [secondTile({ kind: "Water" }), 'the property "kind" of tiles', { wallTileProperties: ["kind=water"] }],
    [object({ type: "Fence" }), 'the name or class "Fence"', { wallObjects: ["fence"] }],
    [tmj([painted("a", [".1"]), objects([], { name: "floorLayer" })], SHAPED), "shapes of tiles", { tileShapes: true }],
  ])("is a wall in case %#, by %s", (json, cause, conventions) => {
    const map = open(json, conventions);
    expect(blockedAt(map, [0.5, 0.5], [1.5, 0.5])).toEqual([false, true]);
    expect(map.wallSources!()).toEqual([{ source: expect.stringContaining(cause), walls: map.walls }]);
    expect(map.noWallsWarning).toBeUndefined();
  });

  test.each<[Json, Conventions?]>([
    [layer("walls")],
    [layer("no-collisions")],
    [layer("Colliders", props({ collides: false }))],
    [layer("Colliders"), { wallLayers: [] }],
    [secondTile({ c: 7, collision: "none" })],
    [secondTile({ collision: true, collides: false })],
    [secondTile({ kind: "sand" }), { wallTileProperties: ["kind=water"] }],
    [object(props({ c: 1 }))],
    [tmj([painted("a", [".1"])], SHAPED), { tileShapes: false }],
  ])("is free in case %#", (json, conventions) => {
    expect(open(json, conventions).walls).toEqual([]);
  });
});

test("a WorkAdventure map's tile shapes are not walls, which is a warning until the game chooses", () => {
  const files = { "a.tmj": tmj([painted("a", ["1"]), objects([], { name: "floorLayer" })], SHAPED), "sheet.png": "" };
  expect(read(files)).toMatchObject({ maps: [{ walls: [] }], warnings: [expect.stringContaining("set tileShapes")] });
  expect(read(files, { tileShapes: false }).warnings).toEqual([]);
});

test("another game's wall layer is still drawn", () => {
  const layers = [painted("rock-collisions", ["1"]), painted("collisions", ["1"])];
  const map = readOne(tmj(layers, withTiles()), { "sheet.png": "" });
  expect(map.art().layers.map(({ name }) => name)).toEqual(["rock-collisions"]);
});

test.each<[string[], Conventions | undefined, string]>([
  [["Player", "spawn_point"], undefined, "spawn_point"],
  [["Spawn Point", "start"], undefined, "start"],
  [["Enemy spawn", "Player"], undefined, "Player"],
  [["start", "Hero"], { startObjects: ["hero"] }, "Hero"],
  [["Player", "start"], { startObjects: ["hero"] }, "start"],
])("of the points %j with %j, the start is %s", (names, conventions, name) => {
  const map = open(tmj([objects(names.map((each, i) => ({ name: each, x: 5 + 10 * i, y: 5 })))]), conventions);
  expect([map.entry.x, map.entrySource]).toEqual([0.5 + names.indexOf(name), expect.stringContaining(`"${name}"`)]);
});

test("a class or a named layer can mark the start", () => {
  expect(open(object({ type: "start" })).entry).toEqual({ x: 1.5, y: 0.5 });
  expect(open(layer("arrivals"), { startLayers: ["arrivals"] }).entry).toEqual({ x: 1.5, y: 0.5 });
});

test("painted tiles with the same exitUrl are one door", () => {
  const tiles = ["b.tmj", "b.tmj", "gone.tmj"].map((exitUrl, id) => ({ id, ...props({ exitUrl }) }));
  const { maps, warnings } = read({
    "a.tmj": tmj([painted("floor", ["1234"])], withTiles(...tiles)),
    "b.tmj": tmj([]),
    "sheet.png": "",
  });
  expect(maps[0]!.doors).toMatchObject([
    { name: "floor door 1", to: "b", shape: { pieces: [[0, 0, 2, 0, 2, 1, 0, 1]] } },
  ]);
  expect(warnings).toEqual([expect.stringContaining('tile 2: exitUrl "gone.tmj" is missing')]);
});

test("doors go by other names, and the conventions follow them", () => {
  const files = { "a.tmj": object(props({ nextMap: "b" })), "b.tmj": object(props({ nextMap: "a.tmj" })) };
  expect(read(files, { doorProperties: ["nextMap"] }).maps.map(({ doors }) => doors[0]!.to)).toEqual(["b", "a"]);
  expect(open(layer("out", props({ exitSceneUrl: "map.tmj" }))).doors).toMatchObject([{ to: "map" }]);
});

test.each<[Json, boolean, Conventions?]>([
  [layer("music", props({ playAudioLoop: "a.ogg" })), true],
  [secondTile({ playAudio: "a.ogg" }), false],
  [object(props({ bgm: "a.ogg" })), true, { loopingSoundProperties: ["bgm"] }],
  [object(props({ sfx: "a.ogg" })), false, { soundProperties: ["sfx"] }],
])("a sound is found in case %#", (json, loop, conventions) => {
  const { zones, file } = open(json, conventions);
  expect(zones.map(({ features }) => features.sounds)).toEqual([
    [{ url: path.join(file, "../a.ogg"), volume: 1, loop }],
  ]);
});

test("a warning names the likely marks, and the setting that it gives works", () => {
  const layers = [painted("ground", ["12"]), objects([{ name: "tree" }, { name: "Hero", x: 35, y: 25 }])];
  const json = tmj(layers, withTiles({ id: 1, ...props({ hard: true, wet: true }) }));
  const { noWallsWarning, noStartWarning } = open(json);
  expect(noWallsWarning).toContain('To use the tile property "hard", set wallTileProperties: ["hard"] in the');
  expect(noStartWarning).toContain('To use the object "Hero", set startObjects: ["Hero"] in the');
  const silent = { noWallsWarning: undefined, noStartWarning: undefined };
  expect(open(json, { wallTileProperties: ["hard"], startObjects: ["Hero"] })).toMatchObject(silent);
  expect(open(json, { wallLayers: [], startObjects: [] })).toMatchObject(silent);
  expect(open(layer("trees")).noWallsWarning).toContain('wallLayers: ["trees"]');
});
