import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { quaternionOf, rotate, type Vector } from "../../geometry/rotation.ts";
import type { Marker } from "../../space/map.ts";
import { write } from "../tiled/fixtures.ts";
import { readOrxonox } from "./index.ts";

// Expectations are in the file's axes, where x is right, y is up and -z is forward.
const ours = ([x, y, z]: Vector): Vector => [x, -z, y];
const near = (vector: Vector): unknown[] => ours(vector).map((part) => expect.closeTo(part, 6));

const markersOf = (text: string): readonly Marker[] => readOrxonox(write({ "a.oxw": text })).maps[0]!.markers;
const turned = ({ heading, pitch = 0, roll = 0 }: Marker, vector: Vector): Vector =>
  rotate(quaternionOf({ heading, pitch, roll }), vector);
const noseOf = (marker: Marker): Vector => turned(marker, [1, 0, 0]);
const placeOf = ({ x, y, z }: Marker): Vector => [x, y, z];

const CASES: [attributes: string, nose: Vector, top: Vector][] = [
  ["", [0, 0, -1], [0, 1, 0]],
  ["yaw=90", [-1, 0, 0], [0, 1, 0]],
  ["pitch=90", [0, 1, 0], [0, 0, 1]],
  ["roll=90", [0, 0, -1], [-1, 0, 0]],
  ["roll=90 pitch=90 yaw=90", [0, 1, 0], [0, 0, 1]],
  ["pitch=90 yaw=90", [0, 1, 0], [1, 0, 0]],
  ['orientation="1,0,1,0"', [-1, 0, 0], [0, 1, 0]],
  ['orientation="1,0,0,1"', [0, 0, -1], [-1, 0, 0]],
  ['direction="3,0,0"', [1, 0, 0], [0, 1, 0]],
  ['direction="0,0,1"', [0, 0, 1], [0, 1, 0]],
  ['direction="1,0,0" orientation="1,0,1,0"', [0, 0, -1], [0, 1, 0]],
  ['lookat="9,0,0" orientation="1,0,1,0"', [1, 0, 0], [0, 1, 0]],
  ['yaw=90 lookat="9,0,0"', [0, 0, -1], [0, 1, 0]],
  ['position="1,2,3" lookat="1,2,3"', [0, 0, -1], [0, 1, 0]],
];

test.each(CASES)("a ship at a spawn point with %j faces that way", (attributes, nose, top) => {
  const spawn = markersOf(`<SpawnPoint ${attributes}/>`)[0]!;
  expect(noseOf(spawn)).toEqual(near(nose));
  expect(turned(spawn, [0, 0, 1])).toEqual(near(top));
});

test.each(CASES)("an exit with %j turns Orxonox's forward and up that way", (attributes, nose, top) => {
  const exit = markersOf(`<PortalEndPoint ${attributes}/>`)[0]!;
  expect(turned(exit, ours([0, 0, -1]))).toEqual(near(nose));
  expect(turned(exit, ours([0, 1, 0]))).toEqual(near(top));
});

describe("what is attached", () => {
  const on = (parent: string, child: string): string => `<Ship ${parent}><attached>${child}</attached></Ship>`;
  const SPAWN = '<SpawnPoint position="1,2,3"/>';

  test.each<[string, Vector]>([
    [on('position="10,20,30"', SPAWN), [11, 22, 33]],
    [on("yaw=90", SPAWN), [3, 2, -1]],
    [on('scale=2 scale3D="5,5,5"', SPAWN), [2, 4, 6]],
    [on('scale3D="1,10,100" yaw=90', SPAWN), [300, 20, -1]],
    [on('position="100,0,0" scale=2 yaw=90', on('position="0,0,5" scale=3 yaw=90', SPAWN)), [104, 12, -18]],
    [`<Ship position="10,20,30"><events>${SPAWN}</events></Ship>`, [1, 2, 3]],
  ])("in %s is placed by its parents", (text, place) => {
    expect(placeOf(markersOf(text)[0]!)).toEqual(near(place));
  });

  test("keeps its radius", () => {
    const { boundaries } = readOrxonox(write({ "a.oxw": on("scale=4", "<SpaceBoundaries maxDistance=5/>") })).maps[0]!;
    expect(boundaries![0]!.radius).toBe(5);
  });

  test("points at what it looks at, however it and its parent are turned", () => {
    const part = fc.integer({ min: -180, max: 180 });
    const triple = fc.tuple(part, part, part);
    fc.assert(
      fc.property(triple, triple, triple, triple, (from, to, [yaw, pitch, roll], axis) => {
        fc.pre(String(from) !== String(to));
        const children = `<SpawnPoint position="${from}" orientation="50,${axis}" lookat="${to}" roll=${roll} />
          <SpawnPoint position="${to}"/>`;
        const [eye, target] = markersOf(
          on(`position="7,8,9" scale=3 yaw=${yaw} pitch=${pitch} roll=${roll}`, children),
        );
        const way = placeOf(target!).map((metres, at) => metres - placeOf(eye!)[at]!);
        expect(noseOf(eye!)).toEqual(way.map((metres) => expect.closeTo(metres / Math.hypot(...way), 6)));
      }),
    );
  });
});
