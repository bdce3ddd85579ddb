import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { boxAround, polygonContains } from "../../geometry/shapes.ts";
import type { SpaceMap } from "../../space/map.ts";
import { blockedAt, type Json, objects, painted, props, readOne, sheet, tmj } from "./fixtures.ts";

const boxes = ({ walls }: SpaceMap): number[][] => walls.map(({ points }) => Object.values(boxAround(points)));
const withShape = (shape: Json, more: Json = {}): Json => ({
  tilesets: [sheet({ tiles: [{ id: 0, objectgroup: objects([shape]) }], ...more })],
});

test("merged walls cover each solid cell once, and no other", () => {
  const cells = fc.array(fc.integer({ min: 0, max: 2 }), { minLength: 42, maxLength: 42 });
  const tilesets = [sheet({ tiles: [{ id: 1, ...props({ collides: true }) }] })];
  const layer = (name: string, data: number[]): Json => ({ type: "tilelayer", name, width: 7, height: 6, data });
  fc.assert(
    fc.property(cells, cells, (ground, marks) => {
      const layers = [
        layer("ground", ground),
        layer(
          "Collisions",
          marks.map((gid) => gid % 2),
        ),
      ];
      const { walls } = readOne(tmj(layers, { width: 7, height: 6, tilesets }));
      const covering = (i: number): number =>
        walls.filter(({ points }) => polygonContains(points, (i % 7) + 0.5, Math.floor(i / 7) + 0.5)).length;
      expect(ground.map((_, i) => covering(i))).toEqual(ground.map((gid, i) => Number(gid === 2 || marks[i] === 1)));
    }),
  );
});

test("a map of 2000 by 2000 tiles has one wall for each of its buildings", () => {
  const gids = new Uint32Array(2000 * 2000).map((_, i) => Number(i % 20 < 12 && Math.floor(i / 2000) % 20 < 9));
  const data = deflateSync(gids).toString("base64");
  const size = { width: 2000, height: 2000 };
  const layer = { type: "tilelayer", name: "collision", ...size, encoding: "base64", compression: "zlib", data };
  expect(readOne(tmj([layer], size)).walls).toHaveLength(100 * 100);
});

test("a layer collides by its property or its group, hidden or not", () => {
  const group = { type: "group", name: "Collision", visible: false, layers: [painted("a", ["1"], { offsetx: 25 })] };
  const map = readOne(tmj([painted("hedge", ["11"], props({ collides: true })), group, painted("grass", ["1111"])]));
  expect(boxes(map)).toEqual([
    [0, 0, 2, 1],
    [2.5, 0, 3.5, 1],
  ]);
});

test("shapes in a collision layer are walls and not zones", () => {
  const fence = {
    x: 30,
    polyline: [
      { x: 0, y: 0 },
      { x: 0, y: 20 },
    ],
  };
  const map = readOne(tmj([objects([{ width: 20, height: 20, ellipse: true }, fence], { name: "collision" })]));
  expect(map.walls.map(({ solid }) => solid)).toEqual([true, false]);
  expect(blockedAt(map, [1, 1], [0.1, 0.1])).toEqual([true, false]);
  expect([map.zones, map.paths]).toEqual([[], []]);
});

test.each([
  ["no flip", 0, [1, 0, 1.4, 0.2]],
  ["a horizontal flip", 8, [1.6, 0, 2, 0.2]],
  ["a vertical flip", 4, [1, 0.8, 1.4, 1]],
  ["a diagonal flip", 2, [1, 0, 1.2, 0.4]],
  ["a quarter turn clockwise", 10, [1.8, 0, 2, 0.4]],
])("a tile's own shape follows %s", (_, flips, box) => {
  const layer = painted("ground", [".."], { data: [0, flips * 2 ** 28 + 1] });
  expect(boxes(readOne(tmj([layer], withShape({ width: 4, height: 2 }))))).toEqual([box]);
});

test("shapes that fill their cells merge, on isometric maps too", () => {
  const layer = painted("ground", ["111", "111"]);
  const full = { width: 10, height: 10 };
  const diamonds = withShape(full, { tilewidth: 20, grid: { orientation: "isometric", width: 20, height: 10 } });
  expect(boxes(readOne(tmj([layer], withShape(full))))).toEqual([[0, 0, 3, 2]]);
  expect(boxes(readOne(tmj([layer], { ...diamonds, orientation: "isometric", tilewidth: 20 })))).toEqual([
    [0, 0, 3, 2],
  ]);
});

test("a tile's shape may come from a template", () => {
  const map = tmj([painted("ground", ["1"])], withShape({ template: "post.tx", x: 5 }));
  const template = '<template><object width="2" height="3"/></template>';
  expect(boxes(readOne(map, { "post.tx": template }))).toEqual([[0.5, 0, 0.7, 0.3]]);
});

test("a tile object's shapes are scaled with it and hang from its anchor", () => {
  const layer = objects([{ gid: 1, x: 20, y: 20, width: 20, height: 20 }]);
  const shape = { width: 5, height: 5 };
  expect(boxes(readOne(tmj([layer], withShape(shape))))).toEqual([[2, 0, 3, 1]]);
  expect(boxes(readOne(tmj([layer], withShape(shape, { objectalignment: "center" }))))).toEqual([[1, 1, 2, 2]]);
});
