import path from "node:path";
import { expect, test } from "vitest";
import { contents, objects, painted, props, read, readOne, refusal, sheet, tmj, tmx } from "./fixtures.ts";

test("every type reads the same from XML and JSON", () => {
  const xml = tmx(`<properties>
    <property name="text">one\ntwo</property>
    <property name="digits" value="007"/>
    <property name="int" type="int" value="-3"/>
    <property name="float" type="float" value="1.5e1"/>
    <property name="bool" type="bool" value="false"/>
    <property name="color" type="color" value="#ff102030"/>
    <property name="file" type="file" value="a/b.txt"/>
    <property name="none" type="object" value="0"/>
    <property name="class" type="class"><properties><property name="hp" type="int" value="2"/></properties></property>
    <property name="list" type="list"><item type="object" value="4"/><item type="list"><item value="x"/></item></property>
  </properties>`);
  const list = [
    { type: "object", value: 4 },
    { type: "list", value: [{ type: "string", value: "x" }] },
  ];
  const plain = {
    text: "one\ntwo",
    digits: "007",
    int: -3,
    float: 15,
    bool: false,
    color: "#ff102030",
    file: "a/b.txt",
  };
  const properties = [
    ...Object.entries(plain).map(([name, value], i) => ({ name, type: i < 2 ? "string" : name, value })),
    { name: "none", type: "object", value: 0 },
    { name: "class", type: "class", value: { hp: 2 } },
    { name: "list", type: "list", value: list },
  ];
  const expected = { ...plain, none: null, class: { hp: 2 }, list: [4, ["x"]] };
  expect(read({ "map.tmx": xml }).maps[0]!.properties).toEqual(expected);
  expect(readOne(tmj([], { properties })).properties).toEqual(expected);
});

test("early JSON maps hold properties and tiles as dictionaries", () => {
  const tilesets = [sheet({ tileproperties: { 1: { collides: "true" } }, tiles: { 1: { type: "rock" } } })];
  const early = { properties: { a: "1", b: "2" }, propertytypes: { b: "int" }, tilesets };
  const map = readOne(tmj([painted("ground", ["12"]), objects([{ gid: 2, y: 30 }])], early));
  expect(map.properties).toEqual({ a: "1", b: 2 });
  expect(map.walls.map(({ points }) => points)).toEqual([
    [0, 2, 1, 2, 1, 3, 0, 3],
    [1, 0, 2, 0, 2, 1, 1, 1],
  ]);
  expect(map.markers[0]!.class).toBe("rock");
});

test("__proto__ is an ordinary name", () => {
  const properties = [{ name: "__proto__", type: "class", value: { collides: true } }];
  const { zones, walls } = readOne(tmj([objects([{ width: 5, height: 5, properties }])]));
  expect(JSON.stringify(zones[0]!.properties)).toBe('{"__proto__":{"collides":true}}');
  expect(zones[0]!.properties.collides).toBeUndefined();
  expect(walls).toEqual([]);
});

test.each([
  [{ type: "int", value: 1.5 }, 'map.tmj, property "p": the value must be a whole number, not 1.5'],
  [{ type: "bool", value: "maybe" }, 'must be true or false, not "maybe"'],
  [{ type: "color", value: "red" }, 'must be a colour such as #ff8800, not "red"'],
  [{ type: "float", value: "1e999" }, 'must be a number, not "1e999"'],
  [{ value: JSON.parse(`${"[".repeat(50)}${"]".repeat(50)}`) }, "nested more than 32 deep"],
])("bad property %# is refused", (property, message) => {
  expect(refusal({ "map.tmj": tmj([], { properties: [{ name: "p", ...property }] }) })).toContain(message);
});

test("the object wins over its template and the template over its tile, in either syntax", () => {
  const list = (values: object): string =>
    `<properties>${Object.entries(values)
      .map(([name, value]) => `<property name="${name}" value="${value}"/>`)
      .join("")}</properties>`;
  const ofTile = { a: "tile", b: "tile", c: "tile" };
  const ofTemplate = { a: "template", b: "template" };
  const fromXml = read({
    "map.tmx": tmx(
      `<objectgroup><object template="t/chest.tj" x="10" y="20">${list({ a: "object" })}</object></objectgroup>`,
    ),
    "t/chest.tj": {
      tileset: { firstgid: 5, source: "set.tsx" },
      object: { name: "chest", x: 99, gid: 6, ...props(ofTemplate) },
    },
    "t/set.tsx": `<tileset tilewidth="10" tileheight="10"><image source="sheet.png" width="20" height="20"/>
      <tile id="1" class="loot">${list(ofTile)}</tile></tileset>`,
    "t/sheet.png": "",
  }).maps[0]!;
  const fromJson = readOne(
    tmj([objects([{ template: "t/chest.tx", x: 10, y: 20, ...props({ a: "object" }) }], { name: "" })]),
    {
      "t/chest.tx": `<template><tileset firstgid="5" source="set.tsj"/><object name="chest" gid="6">${list(ofTemplate)}</object></template>`,
      "t/set.tsj": sheet({ tiles: [{ id: 1, type: "loot", ...props(ofTile) }] }),
      "t/sheet.png": "",
    },
  );
  const properties = { a: "object", b: "template", c: "tile" };
  expect(fromXml.markers).toEqual([{ name: "chest", class: "loot", x: 1, y: 2, z: 0, heading: 0, properties }]);
  expect(contents(fromJson)).toEqual(contents(fromXml));
});

test("files that refer to themselves are refused", () => {
  const map = tmj([objects([{ template: "a.tj" }])]);
  const template = { tileset: { firstgid: 1, source: "set.tsj" }, object: { gid: 1 } };
  const tileset = sheet({ tiles: [{ id: 0, objectgroup: objects([{ template: "a.tj" }]) }] });
  expect(refusal({ "map.tmj": map, "a.tj": { object: { template: "a.tj" } } })).toContain("cannot itself have");
  expect(refusal({ "map.tmj": map, "a.tj": template, "set.tsj": tileset })).toContain('"a.tj" leads back to itself');
  expect(refusal({ "map.tmj": map, "a.tj": template, "set.tsj": { source: "set.tsj" } })).toContain("refer to another");
});

test("priority, fog and sounds become features, however their names are typed", () => {
  const area = { width: 5, height: 5 };
  const mist = props({ Priority: 3, fogNear: 2, " fogfar ": "40", fogColor: "#80ff0033" });
  const radio = props({ playAudio: "https://example.com/a.ogg", audioLoop: true, audioVolume: 0.25 });
  const { maps, warnings } = read({
    "map.tmj": tmj([objects([{ ...area, ...mist }, { ...area, ...radio }, { template: "t/brook.tj" }])]),
    "t/brook.tj": { object: { ...area, properties: [{ name: "playAudio", type: "file", value: "brook.ogg" }] } },
  });
  const url = path.join(path.dirname(maps[0]!.file), "t", "brook.ogg");
  expect(maps[0]!.zones.map(({ priority, features }) => [priority, features])).toEqual([
    [3, { fog: { near: 2, far: 40, color: [1, 0, 0.2] } }],
    [0, { sounds: [{ url: "https://example.com/a.ogg", volume: 0.25, loop: true }] }],
    [0, { sounds: [{ url, volume: 1, loop: false }] }],
  ]);
  expect(warnings).toEqual([expect.stringContaining('sound "t/brook.ogg" is missing')]);
});
