import { describe, expect, test } from "vitest";
import type { Shape } from "../../geometry/shapes.ts";
import { Walls } from "../../geometry/walls.ts";
import { type Json, objects, painted, props, read, readOne, tmj, zonesAt } from "./fixtures.ts";

const shapeOf = (object: Json, map: Json = {}): Shape => readOne(tmj([objects([object])], map)).zones[0]!.shape;
const polygon = (...points: number[]): Shape => ({ kind: "polygon", points });
const corners = (...xy: number[]): Json[] => xy.flatMap((x, i) => (i % 2 ? [] : [{ x, y: xy[i + 1] }]));
const BOX = { x: 10, y: 10, width: 20, height: 10 };
const ISOMETRIC = { orientation: "isometric", tilewidth: 20 };

describe("objects", () => {
  test("turn clockwise about their position", () => {
    expect(shapeOf({ ...BOX, rotation: 90 })).toEqual(polygon(1, 1, 1, 3, 0, 3, 0, 1));
    expect(shapeOf({ x: 10, y: 10, rotation: 180, polygon: corners(0, 0, 10, 0, 0, 5) })).toEqual(
      polygon(1, 1, 0, 1, 1, 0.5),
    );
    expect(shapeOf({ ...BOX, height: 20, ellipse: true, rotation: 90 })).toEqual({
      kind: "circle",
      x: 0,
      y: 2,
      radius: 1,
    });
  });

  test("ellipses and capsules agree with their equations", () => {
    const box = { width: 40, height: 20 };
    const map = readOne(
      tmj([
        objects([
          { ...box, name: "e", ellipse: true },
          { ...box, name: "c", capsule: true },
        ]),
      ]),
    );
    for (let x = -0.23; x < 4.3; x += 0.1) {
      for (let y = -0.21; y < 2.3; y += 0.1) {
        const reach = { e: Math.hypot((x - 2) / 2, y - 1), c: Math.hypot(Math.max(0, Math.abs(x - 2) - 1), y - 1) };
        for (const [name, distance] of Object.entries(reach)) {
          if (Math.abs(distance - 1) > 0.002) expect(zonesAt(map, x, y).includes(name)).toBe(distance < 1);
        }
      }
    }
  });

  test("without an area are markers or paths, and text is nothing", () => {
    const list = [
      { name: "point", x: 5, y: 15, point: true, rotation: 90, class: "post" },
      { name: "flat", x: 20, width: 10 },
      { name: "road", x: 10, polyline: corners(0, 0, 10, 20) },
      { name: "label", ...BOX, text: { text: "hello" } },
      { name: "bow tie", polygon: corners(0, 0, 10, 10, 10, 0, 0, 10) },
    ];
    const { markers, paths, zones } = readOne(tmj([objects(list)]));
    expect(markers).toMatchObject([
      { name: "point", class: "post", x: 0.5, y: 1.5, heading: expect.closeTo(Math.PI / 2) },
      { name: "flat", x: 2, y: 0 },
    ]);
    expect(paths).toMatchObject([{ name: "road", points: [1, 0, 2, 2] }]);
    expect(zones.map(({ name }) => name)).toEqual(["bow tie"]);
  });

  test("move by the offsets of their layer and all its groups", () => {
    const inner = { type: "group", offsety: 5, layers: [objects([{ x: 1, y: 1 }], { offsetx: 4 })] };
    const map = readOne(tmj([{ type: "group", offsetx: 10, offsety: -1, layers: [inner] }]));
    expect(map.markers).toMatchObject([{ x: 1.5, y: 0.5 }]);
  });
});

describe("orientations", () => {
  test("a metre is a tile's width on both axes", () => {
    expect(readOne(tmj([], { tileheight: 5 })).bounds).toEqual({ minX: 0, minY: 0, maxX: 4, maxY: 1.5 });
    expect(shapeOf(BOX, { tileheight: 5 })).toEqual(polygon(1, 1, 3, 1, 3, 2, 1, 2));
  });

  test("isometric and oblique maps keep the grid's own axes", () => {
    for (const map of [ISOMETRIC, { orientation: "oblique", skewx: 4 }]) {
      expect(readOne(tmj([], map)).bounds).toEqual({ minX: 0, minY: 0, maxX: 4, maxY: 3 });
      expect(shapeOf(BOX, map)).toEqual(polygon(1, 1, 3, 1, 3, 2, 1, 2));
    }
  });

  test("isometric rotation and offsets apply on the screen", () => {
    // The side of 2 m shows as (20, 10) px, turns to (-10, 20) px, and is (1.5, 2.5) m on the grid.
    expect(shapeOf({ ...BOX, rotation: 90 }, ISOMETRIC)).toEqual(polygon(1, 1, 2.5, 3.5, 1.25, 2.75, -0.25, 0.25));
    expect(readOne(tmj([objects([{}], { offsetx: 20 })], ISOMETRIC)).markers).toMatchObject([{ x: 1, y: -1 }]);
  });

  test.each([
    [{ orientation: "staggered" }, [4.5, 2], [2, 0.5, 2.5, 1, 2, 1.5, 1.5, 1]],
    [
      { orientation: "staggered", staggeraxis: "x", staggerindex: "even" },
      [2.5, 3.5],
      [1, 1, 1.5, 1.5, 1, 2, 0.5, 1.5],
    ],
    [{ orientation: "hexagonal", hexsidelength: 4 }, [4.5, 2.4], [2, 0.7, 2.5, 1, 2.5, 1.4, 2, 1.7, 1.5, 1.4, 1.5, 1]],
    [
      { orientation: "hexagonal", hexsidelength: 4, staggeraxis: "x" },
      [3.1, 3.5],
      [1, 1.5, 1.4, 1.5, 1.7, 2, 1.4, 2.5, 1, 2.5, 0.7, 2],
    ],
  ])("%j lays out its cells as the editor does", (settings, [maxX, maxY], cell) => {
    const map = readOne(tmj([painted("cell", ["....", ".1..", "...."], props({ silent: true }))], settings));
    expect(map.bounds).toEqual({ minX: 0, minY: 0, maxX, maxY });
    expect(map.zones[0]!.shape).toEqual({ kind: "tiles", pieces: [cell] });
  });
});

test("a painted layer is a zone if it has a property besides collides and overhead", () => {
  const map = readOne(
    tmj([
      painted("quiet", ["11..", "1..1"], { ...props({ silent: true }), class: "room", visible: false }),
      painted("roof", ["1111"], props({ overhead: true, collides: false })),
      painted("unpainted", ["...."], props({ silent: true })),
    ]),
  );
  expect(map.zones).toMatchObject([{ name: "quiet", class: "room", properties: { silent: true } }]);
  expect([zonesAt(map, 3.5, 1.5), zonesAt(map, 1.5, 1.5)]).toEqual([["quiet"], []]);
});

describe("the default entry", () => {
  test.each([
    ["the centre", objects([]), { x: 2, y: 1.5 }],
    ["a point", objects([{ name: "Start", x: 7, y: 8 }]), { x: 0.7, y: 0.8 }],
    ["an area", objects([{ name: "start", ...BOX, y: 0 }]), { x: 2, y: 0.5 }],
    ["an object layer", objects([{ x: 30, y: 20 }], { name: "start" }), { x: 3, y: 2 }],
    ["painted tiles", painted("start", ["....", "....", "...1"]), { x: 3.5, y: 2.5 }],
  ])("can be %s", (_, layer, entry) => {
    expect(readOne(tmj([layer])).entry).toEqual(entry);
  });

  test("steps out of a wall", () => {
    const map = readOne(
      tmj([painted("collision", ["1111", "111.", "1111"]), objects([{ name: "start", x: 5, y: 5 }])]),
    );
    expect(map.entry).toEqual({ x: 3.5, y: 1.5 });
  });

  test("lies inside an area whose middle is outside it", () => {
    const bend = { name: "start", polygon: corners(0, 0, 40, 0, 40, 10, 10, 10, 10, 30, 0, 30) };
    const map = readOne(tmj([objects([bend])]));
    expect(zonesAt(map, map.entry.x, map.entry.y)).toEqual(["start"]);
  });

  test("is found far from a blocked centre", () => {
    const lake = objects([{ x: 100, y: 100, width: 9800, height: 9800 }], { name: "collision" });
    const { walls, bounds, entry } = readOne(tmj([lake], { width: 1000, height: 1000 }));
    expect(new Walls(walls, bounds).blocked(entry.x, entry.y, 0.4)).toBe(false);
  });

  test("is a warning where there is no room at all", () => {
    const { warnings } = read({ "map.tmj": tmj([painted("collision", ["1111", "1111", "1111"])]) });
    expect(warnings).toContainEqual(expect.stringContaining("no free spot"));
  });
});

test("named entries become markers", () => {
  const layers = [
    painted("lunch", ["1"], props({ start: "12:00" })),
    painted("west", ["1"], props({ startLayer: true })),
    objects([{ name: "hall", ...BOX, ...props({ start: true }) }]),
  ];
  expect(readOne(tmj(layers)).markers).toMatchObject([
    { name: "west", x: 0.5, y: 0.5 },
    { name: "hall", x: 2, y: 1.5 },
  ]);
});
