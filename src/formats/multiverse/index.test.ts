import { truncateSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import type { SpaceMap } from "../../space/map.ts";
import { MAX_FILE_BYTES } from "../files.ts";
import { readMaps } from "../index.ts";
import { read, refusal, write } from "../tiled/fixtures.ts";

const HEAD = '\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n';
const mvw = (body: string): string => `${HEAD}<World Name="w" Version="2">${body}</World>`;
const mwc = (body: string): string => `${HEAD}<WorldObjectCollection>${body}</WorldObjectCollection>`;
const link = (file: string): string => `<WorldCollection Name="part" Filename="${file}"/>`;
const POINTS = '<Point x="0" y="7" z="0"/><Point x="4000" y="7" z="0"/><Point x="0" y="7" z="-2E+03"/>';
const boundary = (body = "", attributes = ""): string =>
  `<Boundary Name="pond" ${attributes}><PointCollection>${POINTS}</PointCollection>${body}</Boundary>`;
const waypoint = (name: string, x = 0, body = ""): string =>
  `<Waypoint Name="${name}"><Position x="${x}" y="3000" z="2000"/>${body}</Waypoint>`;
const pairs = (...list: [name: string, value: string, type: string][]): string =>
  `<NameValuePairs>${list.map(([n, v, t]) => `<NameValuePair Name="${n}" Value="${v}" Type="${t}"/>`).join("")}</NameValuePairs>`;
const one = (body: string): SpaceMap => read({ "a.mwc": mwc(body) }).maps[0]!;

const RED = '<Color R="1" G="0" B="0"/>';
const fogAndLights = (prefix: string): string => `<${prefix}Fog Near="500" Far="20000">${RED}</${prefix}Fog>
  <${prefix}AmbientLight>${RED}</${prefix}AmbientLight>
  <${prefix}DirectionalLight><Direction x="0" y="-0.6" z="0.8"/>
  <Diffuse R="0" G="1" B="0"/><Specular R="0" G="0" B="1"/></${prefix}DirectionalLight>`;
const FOG_AND_LIGHTS = {
  fog: { near: 0.5, far: 20, color: [1, 0, 0] },
  ambientLight: { color: [1, 0, 0] },
  directionalLight: { direction: [0, -0.8, -0.6], diffuse: [0, 1, 0], specular: [0, 0, 1] },
};

test("a world has no edge, its global features, and a sea only if that is displayed", () => {
  const world = (shown: string): SpaceMap =>
    read({ "isle.MVW": mvw(`${fogAndLights("Global")}<Ocean DisplayOcean="${shown}" SeaLevel="-2000"/>`) }).maps[0]!;
  expect(world("True")).toMatchObject({ name: "isle", bounds: null, entry: { x: 0, y: 0 } });
  expect(world("True").features).toEqual({ ...FOG_AND_LIGHTS, water: { height: -2 } });
  expect(world("False").features).toEqual(FOG_AND_LIGHTS);
});

describe("a boundary", () => {
  test("is a zone in metres, whose priority runs the other way", () => {
    const { zones } = one(`${boundary("", 'Priority="30"')}${boundary()}<Road Name="road">${POINTS}</Road>`);
    expect(zones.map(({ priority }) => priority)).toEqual([70, 0]);
    expect(zones[0]!.shape).toEqual({ kind: "polygon", points: [0, 0, 4, 0, 0, 2] });
  });

  test("has every feature", () => {
    const body = `${fogAndLights("")}<Water Height="250"/>
      <Forest Name="wood" Seed="7" WindSpeed="0.3"><WindDirection x="0" y="0" z="1"/>
      <Tree Name="oak" Scale="10000" ScaleVariance="1000" Instances="12"/></Forest><Forest Name="bare"/>
      <Grass Name="lawn"><PlantType Name="rose" Instances="9" ScaleHeightLow="500" ScaleHeightHi="800" R="1" G="0" B="0"/></Grass>`;
    const trees = [{ name: "oak", count: 12, minHeight: 9, maxHeight: 11 }];
    const plants = [{ name: "rose", count: 9, minHeight: 0.5, maxHeight: 0.8, color: [1, 0, 0] }];
    expect(one(boundary(body)).zones[0]!.features).toMatchObject({
      ...FOG_AND_LIGHTS,
      water: { height: 0.25 },
      forests: [{ name: "wood", seed: 7, windSpeed: 0.3, windDirection: [0, -1, 0], trees }, { trees: [] }],
      grass: { name: "lawn", plants },
    });
  });

  test("lists its sounds, even a missing one", () => {
    const sounds = '<Sound Filename="FROG.ogg" Gain="0.5" Loop="False"/><Sound Filename="gone.ogg"/>';
    const { maps, warnings } = read({ "a.mwc": mwc(boundary(sounds)), "frog.ogg": "" });
    const folder = path.dirname(maps[0]!.file);
    expect(maps[0]!.zones[0]!.features.sounds).toEqual([
      { url: expect.stringMatching(/frog\.ogg$/i), volume: 0.5, loop: false },
      { url: path.join(folder, "gone.ogg"), volume: 1, loop: true },
    ]);
    expect(warnings).toEqual([expect.stringContaining('sound "gone.ogg" is missing')]);
  });

  test("has typed properties", () => {
    const body = pairs(
      ["a", "1", "String"],
      ["b", "x", "Enum"],
      ["c", "True", "BOOLEAN"],
      ["d", "-1", "int"],
      ["e", "2", "Uint"],
      ["f", "0.5", "Float"],
    );
    expect(one(boundary(body)).zones[0]!.properties).toEqual({ a: "1", b: "x", c: true, d: -1, e: 2, f: 0.5 });
  });

  test("with under three points is a warning that names it", () => {
    const { maps, warnings } = read({ "a.mwc": mwc(boundary().replace(/<Point .*?>/, "")) });
    expect(maps[0]!.zones).toEqual([]);
    expect(warnings).toEqual([expect.stringMatching(/line 2, Boundary "pond": a polygon needs three points/)]);
  });
});

describe("waypoints", () => {
  test.each([
    [0, 1, -Math.PI / 2],
    [0.5, 0.5, 0],
    [1, 0, Math.PI / 2],
  ])("turned by y=%d w=%d have the heading %d", (y, w, heading) => {
    const { entry } = one(waypoint("a", 1000, `<Orientation x="0" y="${y}" z="0" w="${w}"/>`));
    expect(entry).toEqual({ x: 1, y: -2, z: 3, heading: expect.closeTo(heading) });
  });

  test("give the entry at the last spawn, else at the first of them", () => {
    const map = one(waypoint("a") + waypoint("spawn", 1000) + waypoint("spawn", 2000));
    expect([map.markers.length, map.entry.x]).toEqual([2, 2]);
    expect(one(waypoint("a", 5000) + waypoint("b")).entry.x).toBe(5);
  });

  test("keep their spawn generator", () => {
    const spawner = '<SpawnGen TemplateName="wolf" RespawnTime="5000" NumSpawns="3" SpawnRadius="10000"/>';
    expect(one(waypoint("den", 0, spawner)).markers[0]!.properties).toEqual({
      spawnGen: { templateName: "wolf", respawnTime: 5, numSpawns: 3, spawnRadius: 10 },
    });
  });
});

test("collections nest, in any letter case, and are read once", () => {
  const { maps, warnings } = read({
    "w.mvw": mvw(link("PARTS\\Town.mwc") + link("gone.mwc") + link("parts/inn.mwc")),
    "parts/town.mwc": mwc(`${waypoint("a")}<WorldCollection Name="inn"/>${waypoint("c")}`),
    "parts/inn.mwc": mwc(waypoint("b") + boundary() + link("town.mwc")),
    "unused.mwc": "broken",
  });
  expect(maps[0]!.markers.map(({ name }) => name)).toEqual(["a", "b", "c"]);
  expect(maps[0]!.zones).toHaveLength(1);
  expect(warnings).toEqual([
    expect.stringContaining("contains itself"),
    expect.stringContaining('"gone.mwc" is missing'),
  ]);
});

test("instanceName leads to further spaces, and a cycle ends", () => {
  const to = (name: string): string => pairs(["instanceName", name, "String"]);
  const { maps, warnings } = read({
    "a.mvw": mvw(link("a.mwc")),
    "a.mwc": mwc(boundary(to("b#1")) + boundary(to("gone"))),
    "b#1.mvw": mvw(link("b.mwc")),
    "b.mwc": mwc(boundary(to("a")) + waypoint("portal", 0, to("c"))),
    "c.mvw": mvw(""),
  });
  expect(maps.map(({ name, zones }) => [name, zones.map(({ properties }) => properties.instanceName)])).toEqual([
    ["a", ["b-1", "gone"]],
    ["b-1", ["a"]],
    ["c", []],
  ]);
  expect(warnings).toEqual([expect.stringContaining('Boundary "pond": there is no "gone.mvw"')]);
});

describe("bad input", () => {
  test.each([
    ["", "a.mwc: it is empty"],
    ["<map/>", 'the root element must be WorldObjectCollection, not "map"'],
    [mwc(boundary()).slice(0, -9), "the XML is cut short"],
    [mwc(boundary().replace("4000", "1,5")), 'a.mwc, line 2, Boundary "pond", Point: x must be a number, not "1,5"'],
    [mwc(waypoint("far", 1e15)), "the limit is 100000000 m"],
    [mwc('<Waypoint Name="lost"/>'), 'Waypoint "lost": Position is missing'],
    [mwc(boundary(`<Fog Near="9" Far="1">${RED}</Fog>`)), "Far must be at least Near (9), not 1"],
    [mwc(boundary('<Forest><Tree Instances="1e12"/></Forest>')), 'from 0 to 1000000, not "1e12"'],
    [mwc(boundary(pairs(["n", "-1", "uint"]))), 'NameValuePair "n": Value must be a whole number from 0'],
    [mwc(boundary(pairs(["n", "1", "date"]))), 'float, not "date"'],
  ])("%# is refused", (text, message) => {
    expect(refusal({ "a.mwc": text })).toContain(message);
  });

  test("deep nesting and huge files are refused", () => {
    const chain = Array.from({ length: 40 }, (_, i) => [`${i}.mwc`, mwc(link(`${i + 1}.mwc`))]);
    expect(refusal(Object.fromEntries(chain))).toContain("nested more than 32 deep");
    const file = write({ "a.mvw": "" });
    truncateSync(file, MAX_FILE_BYTES + 1);
    expect(() => readMaps(file)).toThrow("bytes in all, which is the limit");
  });
});
