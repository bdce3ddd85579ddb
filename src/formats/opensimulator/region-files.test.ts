import path from "node:path";
import { describe, expect, test } from "vitest";
import type { RegionOptions } from "../../space/grid/regions.ts";
import { readMaps } from "../index.ts";
import { read, refusal, write } from "../tiled/fixtures.ts";

const UUID = "0a1b2c3d-0000-4000-8000-00000000000f";
const section = (name: string, location: string, size = 256): string =>
  `[${name}]\nLocation = ${location}\nSizeX = ${size}\nSizeY = ${size}\n`;
const level = (side: number, height: number): Buffer => Buffer.from(new Float32Array(side ** 2).fill(height).buffer);

function one(lines: string): RegionOptions & { warnings: readonly string[] } {
  const { maps, warnings } = read({ "a.ini": `[Home]\nLocation = 1000,1001\n${lines}` });
  return { ...maps[0]!.regions![0]!, warnings };
}

test("sections are regions of any size, and players arrive in the first", () => {
  const first = `${section("Big 1.5", "3, 1", 768)}RegionUUID = ${UUID.toUpperCase()}
    DefaultLanding = <700, 2.5, 30>\nMaxAgents = 40\nMaxPrims = 15000\n`;
  const { maps, warnings } = read({ "Regions.ini": first + section("Side", "2,2") + section("Corner", "6,4") });
  const landing = { x: 700, y: 2.5, z: 30 };
  expect(maps[0]!.regions).toEqual([
    {
      name: "Big 1.5",
      x: 768,
      y: 256,
      size: 768,
      uuid: UUID,
      landing,
      capacity: 40,
      properties: { MaxPrims: "15000" },
    },
    { name: "Side", x: 512, y: 512, size: 256, properties: {} },
    { name: "Corner", x: 1536, y: 1024, size: 256, properties: {} },
  ]);
  expect(maps[0]).toMatchObject({ name: "Regions", entry: { x: 1468, y: 258.5, z: 30 } });
  expect([maps[0]!.features, warnings]).toEqual([{}, []]);
});

test.each([
  ["", 256, 0],
  ["SizeX = 0\nSizeY =", 256, 0],
  ["RegionSizeX = 512\nRegionSizeY = 512", 512, 0],
  ["sizex = 768\nSIZEY = 768", 768, 0],
  ["SizeX = 100\nSizeY = 100", 256, 1],
  ["SizeX = 511\nSizeY = 511", 256, 1],
  ["SizeX = 1000\nSizeY = 1000", 768, 1],
  ["SizeX = 1024\nSizeY = 512", 512, 1],
  ["SizeX = 512", 256, 1],
  ["SizeX = 10000\nSizeY = 10000", 8192, 2],
  ["SizeX = 10000\nSizeY = 9000", 8192, 3],
])("%j gives %d m, after %d corrections", (lines, size, corrections) => {
  const region = one(lines);
  expect([region.size, region.warnings.length]).toEqual([size, corrections]);
});

describe("the syntax", () => {
  test("has comments, quotes and dotted keys, and of two equal keys the first wins", () => {
    const lines = '; A = 0\n# A = 0\nA = 1 ; one\na = 2\nB = "x;y" ; two\nC.D = #3=4\nE =';
    expect(one(lines).properties).toEqual({ A: "1", B: "x;y", "C.D": "#3=4", E: "" });
  });

  test("allows a byte-order mark and Windows line ends", () => {
    const { maps } = read({ "a.ini": '\ufeff[Café] ; home\r\nLocation="7,8"\r\n' });
    expect(maps[0]!.regions).toMatchObject([{ name: "Café", x: 1792, y: 2048 }]);
  });

  test("lets the last of two equal sections win, with a warning", () => {
    const { maps, warnings } = read({ "a.ini": section("A", "1,1", 512) + section("A", "2,2") });
    expect(maps[0]!.regions).toMatchObject([{ x: 512, size: 256 }]);
    expect(warnings).toEqual([expect.stringContaining('line 5: the section "A" replaces the one at line 1')]);
  });
});

test("a key that names a password is dropped, and no message gives its value", () => {
  expect(one("MasterAvatarSandboxPassword = hunter2\nInternalPort = 9000").properties).toEqual({
    InternalPort: "9000",
  });
  for (const line of ["Password hunter2", 'Password = "hunter2']) {
    expect(refusal({ "a.ini": `[A]\n${line}` })).not.toContain("hunter2");
  }
});

test.each(["", "Location ="])("%j puts a region at 1000,1000, with a warning", (line) => {
  const { maps, warnings } = read({ "a.ini": `[A]\n${line}` });
  expect(maps[0]!.entry).toEqual({ x: 256128, y: 256128 });
  expect(warnings).toEqual([expect.stringContaining('region "A": it has no Location')]);
});

test.each([
  ["RegionUUID = xxxx", "uuid"],
  [`RegionUUID = ${UUID} # checked`, "uuid"],
  ["DefaultLanding = <256,0,0>", "landing"],
  ["DefaultLanding = <1,2>", "landing"],
])("%j is left out, with a warning", (line, key) => {
  const region = one(line);
  expect(region).not.toHaveProperty(key);
  expect(region.warnings).toEqual([expect.stringContaining(`line 3, region "Home": ${line.split(" ")[0]}`)]);
});

test("a file of any name is read if it has a section", () => {
  expect(read({ "grid.conf": section("A", "1,1") }).maps[0]!.regions).toHaveLength(1);
  expect(refusal({ "Regions.ini.example": "; [A]" })).toContain("it has no section");
});

describe("a folder", () => {
  test("is one space, of its .ini files in order", () => {
    const files = { "b.INI": section("B", "1,0"), "a.ini": section("A", "0,0"), "._a.ini": "\0", "a.ini.bak": "[" };
    const folder = path.dirname(write(files));
    const { maps } = readMaps(folder);
    expect(maps).toMatchObject([{ name: path.basename(folder), regions: [{ name: "A" }, { name: "B" }] }]);
  });

  test.each([
    [section("B", "1,1"), /b\.ini, line 1: the region "B" .* overlaps the region "A" .*a\.ini, line 1/],
    [section("a", "9,9"), /b\.ini, line 1: the region "a" .* has the name of the region "A" .*a\.ini, line 1/],
  ])("names both files of a clash", (text, message) => {
    const folder = path.dirname(write({ "a.ini": section("A", "0,0", 512), "b.ini": text }));
    expect(() => readMaps(folder)).toThrow(message);
  });

  test("without a region file is refused", () => {
    expect(() => readMaps(path.dirname(write({ "notes.txt": "" })))).toThrow("a folder with no region file");
  });
});

test("Terrain names a file, and WaterHeight moves the sea", () => {
  const ground = "Terrain = land\\hill.r32\n";
  const text = `${section("A", "4,5")}${ground}${section("B", "5,5")}${ground}WaterHeight = -3`;
  const { terrain, features, zones } = read({ "a.ini": text, "land/hill.r32": level(256, 33) }).maps[0]!;
  expect(terrain!.map(({ x, y, heights }) => [x, y, ...heights.read(9, 9, 1, 1, 1)])).toEqual([
    [1024, 1280, 33],
    [1280, 1280, 33],
  ]);
  expect(features).toEqual({ water: { height: 20 } });
  expect(zones).toMatchObject([{ name: "B", features: { water: { height: -3 } } }]);
});

describe("bad input", () => {
  test.each([
    ["", "a.ini: it has no section"],
    ["; [A]\nLocation = 1,1", "a.ini: it has no section"],
    ["[A]\nLocation = X,Y", 'a.ini, line 2, region "A": Location must be two whole numbers from 0, such as 1000,1000'],
    ["[A]\nLocation = 1000", 'not "1000"'],
    ["[A]\nLocation = 1.5,2", 'not "1.5,2"'],
    ["[A]\nLocation = 999999,0", "must lie within 0 to 390625 grid units"],
    ["[A]\nSizeX = SIZE", 'SizeX must be a number, not "SIZE"'],
    ["[A]\nMaxAgents = 100001", 'line 2, region "A": MaxAgents must be a whole number from 0 to 100000'],
    ["[A]\nLocation = 1,1\n[Bet", 'line 3: expected [a name], not "[Bet"'],
    ["[A]\nLocat", 'line 2: expected "key = value"'],
    ["[]", "a region's name must have 1 to 200"],
    ["[A]\nTerrain = gone.r32", 'line 2, region "A": Terrain gone.r32: it is missing'],
    ["[A]\nTerrain = a.jpg", "not a terrain file"],
  ])("%j is refused", (text, message) => {
    expect(refusal({ "a.ini": text })).toContain(message);
  });

  test("an overlap names both regions, with their sizes", () => {
    expect(refusal({ "a.ini": section("Big", "10,10", 1024) + section("Small", "13,13") })).toBe(
      'a.ini, line 5: the region "Small" (256 × 256 m at 13,13) overlaps ' +
        'the region "Big" (1024 × 1024 m at 10,10) in a.ini, line 1',
    );
  });

  test("a terrain of the wrong size names both sizes", () => {
    expect(refusal({ "a.ini": `${section("A", "0,0", 512)}Terrain = t.r32`, "t.r32": level(256, 0) })).toBe(
      'a.ini, line 1: the region "A" (512 × 512 m at 0,0) has a terrain of 256 × 256 m, in t.r32',
    );
  });

  test("too many regions are refused", () => {
    const text = Array.from({ length: 10_001 }, (_, i) => `[${i}]\n`).join("");
    expect(refusal({ "a.ini": text })).toContain("more than 10000 regions");
  });
});
