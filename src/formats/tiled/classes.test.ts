import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import type { Zone } from "../../space/map.ts";
import { CLASSES } from "./classes.ts";
import { type Json, objects, painted, props, read, readOne, refusal, tmj, tmx } from "./fixtures.ts";

interface CustomType {
  readonly id: number;
  readonly name: string;
  readonly type: string;
  readonly useAs: string[];
  readonly members: { name: string; type: string; value: unknown }[];
}

const shipped: CustomType[] = JSON.parse(readFileSync("tiled/propertytypes.json", "utf8"));
const area = (more: Json): Json => tmj([objects([{ name: "here", width: 10, height: 10, ...more }])]);
const zoneOf = (more: Json): Zone => readOne(area(more)).zones[0]!;
const typed = (propertytype: string, value: Json = {}): Json => ({
  name: `my ${propertytype}`,
  type: "class",
  propertytype,
  value,
});

describe("the shipped custom types", () => {
  test("are the reader's classes", () => {
    const table = shipped.map(({ name, members }) => [
      name,
      Object.fromEntries(members.map(({ name, ...member }) => [name, member])),
    ]);
    expect(Object.fromEntries(table)).toEqual(CLASSES);
    expect(new Set(shipped.map(({ id }) => id)).size).toBe(shipped.length);
  });

  test.each(shipped)("$name means the same with its defaults saved or left out", ({ name, type, useAs, members }) => {
    expect([type, useAs]).toEqual(["class", expect.arrayContaining(["object", "property"])]);
    const { features, priority } = zoneOf({ properties: members });
    for (const zone of [zoneOf({ type: name }), zoneOf({ properties: [typed(name)] })]) {
      expect([zone.features, zone.priority]).toEqual([features, priority]);
    }
  });
});

test("a plain property wins over a member, and that over a default, in any letter case", () => {
  const properties = [
    { name: "FOGFAR", value: 9 },
    typed("fog", { fogNear: 2, fogFar: 5 }),
    typed("gate", { guard: "key" }),
  ];
  expect(zoneOf({ type: "water", properties }).properties).toEqual({
    FOGFAR: 9,
    fogNear: 2,
    fogColor: "#ffcccccc",
    guard: "key",
    waterHeight: 0.25,
  });
});

test("members are flattened in XML too, and other classes stay nested", () => {
  const members = '<properties><property name="onEnter" value="greet"/></properties>';
  const list = ["trigger", "mine"].map(
    (type) => `<property name="${type}" type="class" propertytype="${type}">${members}</property>`,
  );
  const map = tmx(
    `<objectgroup><object width="9" height="9"><properties>${list.join("")}</properties></object></objectgroup>`,
  );
  expect(read({ "a.tmx": map }).maps[0]!.zones[0]!.properties).toEqual({
    onEnter: "greet",
    mine: { onEnter: "greet" },
  });
});

test("a sound in a template is relative to the template", () => {
  const object = { width: 9, height: 9, properties: [typed("sound", { playAudio: "a.ogg" })] };
  const { file, zones } = readOne(tmj([objects([{ template: "parts/t.tj" }])]), { "parts/t.tj": { object } });
  expect(zones[0]!.features.sounds).toEqual([{ url: path.join(file, "../parts/a.ogg"), volume: 1, loop: true }]);
});

test("a map and a painted layer have features too", () => {
  const map = readOne(
    tmj([painted("pond", ["1"], { class: "water" })], { class: "fog", ...props({ ambientColor: "#ff0000" }) }),
  );
  expect(map.features).toEqual({
    fog: { near: 0, far: 100, color: [0.8, 0.8, 0.8] },
    ambientLight: { color: [1, 0, 0] },
  });
  expect(map.zones).toMatchObject([{ name: "pond", features: { water: { height: 0.25 } } }]);
});

test("any one property turns a feature on", () => {
  const values = {
    lightDirectionX: 1,
    waterHeight: 0,
    forestSeed: 7,
    forestMinHeight: 10,
    grassCount: 5,
    grassColor: "#00ff00",
  };
  expect(zoneOf(props(values)).features).toMatchObject({
    directionalLight: { direction: [1, 0, -1], diffuse: [1, 1, 1], specular: [1, 1, 1] },
    water: { height: 0 },
    forests: [{ seed: 7, trees: [{ count: 20, minHeight: 10, maxHeight: 10 }] }],
    grass: { seed: 0, plants: [{ count: 5, minHeight: 0.2, maxHeight: 0.5, color: [0, 1, 0] }] },
  });
});

test.each([
  [{ forestCount: 1e9 }, "forestCount must be from 0 to 1000000, not 1000000000"],
  [{ grassSeed: 0.5 }, "grassSeed must be a whole number, not 0.5"],
  [{ grassMinHeight: 2, grassMaxHeight: 1 }, "grassMaxHeight must be at least grassMinHeight (2), not 1"],
  [{ lightDirectionZ: 0 }, "must not all be 0"],
])("%j is refused", (values, message) => {
  expect(refusal({ "a.tmj": area(props(values)) })).toContain(message);
});

test("a door has its owner's properties", () => {
  const members = { exitUrl: "map.tmj", capacity: 2, onRequest: true };
  expect(readOne(area({ properties: [typed("door", members)] })).doors[0]!.properties).toEqual(members);
});

test.each([
  [{ type: "door" }, "it has no exitUrl"],
  [{ polygon: [{ x: 0, y: 0 }] }, "a polygon needs three points and this has 1"],
])("%j is a warning that names it", (object, cause) => {
  expect(read({ "a.tmj": area(object) }).warnings).toEqual([expect.stringContaining(`object "here": ${cause}`)]);
});
