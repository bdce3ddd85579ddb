import path from "node:path";
import { encode } from "fast-png";
import { expect, test } from "vitest";
import type { Art } from "../../space/map.ts";
import { type Json, objects, painted, props, read, readOne, sheet, tmj } from "./fixtures.ts";

const PNG = Buffer.from(encode({ width: 30, height: 20, data: new Uint8Array(30 * 20 * 4) }));
const artOf = (layers: Json[], more: Json = {}): Art =>
  readOne(tmj(layers, { tilesets: [sheet()], ...more }), { "sheet.png": PNG }).art();

/** For each thing drawn: its top left corner, then the two sides from there. */
function quads({ layers, stamps }: Art): number[][] {
  const cells = layers.flatMap((layer) => layer.cells);
  return Array.from({ length: cells.length / 3 }, (_, i) => {
    const { corner, across, down } = stamps[cells[i * 3]!]!;
    return [cells[i * 3 + 1]! + corner[0], cells[i * 3 + 2]! + corner[1], ...across, ...down];
  });
}

test("tiles are cut out past margins and spacing, and share stamps", () => {
  const tilesets = [sheet({ margin: 1, spacing: 2, imagewidth: 24, imageheight: 24 })];
  const art = artOf([painted("ground", ["4.", "14"])], { tilesets, backgroundcolor: "#ff0000" });
  expect(art.images.map((file) => path.basename(file))).toEqual(["sheet.png"]);
  expect(art.stamps.map(({ source }) => source)).toEqual([
    [13, 13, 10, 10],
    [1, 1, 10, 10],
  ]);
  expect(art.layers[0]!.cells).toEqual([0, 0, 1, 1, 0, 2, 0, 1, 2]);
  expect(art.background).toEqual([1, 0, 0]);
});

test.each([
  ["plain", 0, {}, {}, [0, 0, 1, 0, 0, 1]],
  ["mirrored", 8, {}, {}, [1, 0, -1, 0, 0, 1]],
  ["turned clockwise", 10, {}, {}, [1, 0, 0, 1, -1, 0]],
  ["tall and offset", 0, { tileheight: 20, tileoffset: { x: 5, y: -5 } }, {}, [0.5, -1.5, 1, 0, 0, 2]],
  ["fitted to its cell", 0, { tileheight: 20, tilerendersize: "grid" }, {}, [0, 0, 1, 0, 0, 1]],
  ["isometric", 0, { tilewidth: 20 }, { orientation: "isometric", tilewidth: 20 }, [-0.5, 0.5, 1, -1, 1, 1]],
  ["hexagonal and turned by 180 degrees", 3, {}, { orientation: "hexagonal" }, [1, 1, -1, 0, 0, -1]],
])("a tile lies right when %s", (_, flips, tileset, map, quad) => {
  const layer = painted("ground", ["1"], { data: [flips * 2 ** 28 + 1] });
  expect(quads(artOf([layer], { tilesets: [sheet(tileset)], ...map }))).toEqual([quad]);
});

test("tiles are drawn in the map's render order", () => {
  const art = artOf([painted("ground", ["11", "1."])], { renderorder: "left-up" });
  expect(quads(art).map(([x, y]) => `${x},${y}`)).toEqual(["0,1", "1,0", "0,0"]);
});

test("tile objects of a collection are stretched, turned and drawn from the top down", () => {
  const tilesets = [{ firstgid: 1, tiles: [{ id: 7, image: "sheet.png", imagewidth: 30, imageheight: 20 }] }];
  const list = [
    { gid: 8, x: 0, y: 30 },
    { gid: 8, x: 10, y: 10, width: 20, height: 10, rotation: 90 },
    { gid: 8, visible: false },
  ];
  const art = artOf([objects(list)], { tilesets });
  expect(art.stamps.map(({ source }) => source)).toEqual([null, null]);
  expect(quads(art)).toEqual([
    [2, 1, 0, 2, -1, 0],
    [0, 1, 3, 0, 0, 2],
  ]);
});

test("an image layer takes its size from the picture if need be, and repeats over the map", () => {
  expect(quads(artOf([{ type: "imagelayer", image: "sheet.png", offsetx: 10, offsety: 5, repeatx: true }]))).toEqual([
    [-2, 0.5, 3, 0, 0, 2],
    [1, 0.5, 3, 0, 0, 2],
  ]);
});

test("hidden and collision layers are not drawn, and those after floorLayer are overhead", () => {
  const layer = (name: string, more: Json = {}): Json => painted(name, ["1"], more);
  const { layers } = artOf([
    layer("collisions"),
    layer("hedge", props({ collides: true })),
    layer("roof", props({ overhead: true })),
    { type: "group", visible: false, layers: [layer("hidden")] },
    objects([], { name: "floorLayer" }),
    { type: "group", opacity: 0.5, layers: [layer("leaves", { opacity: 0.5 })] },
    layer("rug", props({ overhead: false })),
  ]);
  expect(layers.map(({ name, opacity, overhead }) => [name, opacity, overhead])).toEqual([
    ["hedge", 1, false],
    ["roof", 1, true],
    ["leaves", 0.25, true],
    ["rug", 1, false],
  ]);
});

test("only existing files with a picture's extension are listed", () => {
  const names = ["notes.txt", "gone.png", "folder.png", "https://example.com/a.png", "photo.JPG"];
  const layers = names.map((image) => ({ type: "imagelayer", image, imagewidth: 5, imageheight: 5 }));
  const { maps, warnings } = read({ "map.tmj": tmj(layers), "notes.txt": "", "folder.png/a": "", "photo.JPG": "" });
  expect(maps[0]!.art().images.map((file) => path.basename(file))).toEqual(["photo.JPG"]);
  expect(warnings).toHaveLength(4);
});

test("an animated tile has its frames, from XML and JSON alike", () => {
  const frames = [
    [1, 100],
    [2, 0],
    [99, 50],
    [3, 250],
  ];
  const animation = frames.map(([tileid, duration]) => ({ tileid, duration }));
  const tags = frames.map(([id, ms]) => `<frame tileid="${id}" duration="${ms}"/>`).join("");
  const xml = `<tileset tilewidth="10" tileheight="10"><image source="sheet.png" width="20" height="20"/>
    <tile id="0"><animation>${tags}</animation></tile></tileset>`;
  for (const tileset of [sheet({ tiles: [{ id: 0, animation }] }), { firstgid: 1, source: "a.tsx" }]) {
    const layers = [painted("a", ["12"]), objects([{ gid: 1, width: 20, height: 20 }])];
    const { maps, warnings } = read({ "map.tmj": tmj(layers, { tilesets: [tileset] }), "a.tsx": xml, "sheet.png": "" });
    const { stamps, animations } = maps[0]!.art();
    expect(stamps.map((stamp) => stamp.animation)).toEqual([0, undefined, 0]);
    expect(animations).toEqual([
      [
        { image: 0, source: [10, 0, 10, 10], durationMs: 100 },
        { image: 0, source: [10, 10, 10, 10], durationMs: 250 },
      ],
    ]);
    expect(warnings).toEqual([expect.stringContaining("its animation shows tile 99")]);
  }
});
