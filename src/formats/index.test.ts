import { truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { MAX_FILE_BYTES } from "./files.ts";
import { formatOf, readMaps } from "./index.ts";
import { contents, objects, painted, read, readOne, refusal, sheet, tmj, tmx, write } from "./tiled/fixtures.ts";

const XML = tmx(`<layer name="collision" width="4" height="3"><data encoding="csv">
1,0,0,0,
0,0,0,0,
0,0,0,1
</data></layer>
<objectgroup><object name="café" width="10" height="10">
<properties><property name="sign">one
two</property></properties></object></objectgroup>`);
const JSON_TEXT = JSON.stringify(tmj([painted("collision", ["1...", "....", "...1"])]), null, 1);

test("the extension picks the reader, in any letter case", () => {
  expect(["a.tmx", "a.TMJ", "a.Json", "a.world"].map(formatOf)).toEqual(Array(4).fill("tiled"));
  expect(["a.MVW", "a.Oar", "a.ts", "tmx"].map(formatOf)).toEqual(["multiverse", "opensimulator", null, null]);
  expect(read({ "My Town.TMX": XML }).maps[0]!.name).toBe("My Town");
  expect(refusal({ "a.txt": "" })).toBe(
    "a.txt: not a map file: it has no [section] of a region, and the known extensions are " +
      ".tmx, .tmj, .json, .world, .mvw, .mwc, .ini, .oar, .r32, .f32, .raw, .ter, .png, .oxw, .xml, .yaml, .yml",
  );
});

describe.each([
  ["map.tmx", XML],
  ["map.tmj", JSON_TEXT],
])("%s", (name, text) => {
  test("reads the same with a byte-order mark and Windows line ends", () => {
    const saved = read({ [name]: `\ufeff${text.replaceAll("\n", "\r\n")}` });
    expect(contents(saved.maps[0]!)).toEqual(contents(read({ [name]: text }).maps[0]!));
  });

  test("names the encoding when it is not UTF-8", () => {
    expect(refusal({ [name]: Buffer.from(`\ufeff${text}`, "utf16le") })).toContain("not UTF-8");
  });

  test("is refused with a line wherever it is cut short", () => {
    for (let length = 1; length < text.trimEnd().length; length += 3) {
      expect(refusal({ [name]: text.slice(0, length) })).toMatch(
        /^map\.tm., line \d+, column \d+: the \w+ is cut short/,
      );
    }
  });
});

test.each([
  ['{\n "width": NaN\n}', 'line 2, column 11: invalid JSON at "NaN": Expected a value'],
  ['{"a": "],",\n"b": [1,]}', 'line 2, column 9: invalid JSON at "]}": Expected a value'],
  ['{"a": 1\n "b": 2}', "line 2, column 2: invalid JSON"],
  ["<map>\n<layer></map>", "line 2, column 13: invalid XML"],
  ['<!DOCTYPE map [<!ENTITY a "b">]><map width="&a;"/>', "undefined entity"],
  [" \n", "it is empty"],
  ["[]", "expected an object, not a list"],
  ['{"name": "a package"}', "not a Tiled map: it has no layers"],
  ["<tileset/>", 'not a Tiled map: its type is "tileset"'],
  ["<a>".repeat(300), "nested more than 256 deep"],
])("%j is refused", (text, message) => {
  expect(refusal({ "map.json": text })).toContain(message);
});

test("a file that is missing or too large is refused unread", () => {
  const file = write({ "map.tmj": "" });
  expect(() => readMaps(file.replace("map.tmj", "other.tmj"))).toThrow("other.tmj: it is missing");
  truncateSync(file, MAX_FILE_BYTES + 1);
  expect(() => readMaps(file)).toThrow("the limit is 128 MiB");
});

test("each missing file is one warning", () => {
  const tilesets = [sheet(), sheet({ firstgid: 5 }), { firstgid: 9, source: "gone.tsx" }];
  const layers = [painted("ground", ["1599"]), objects([{ template: "gone.tx" }, { template: "gone.tx" }])];
  expect(read({ "map.tmj": tmj(layers, { tilesets }) }).warnings).toEqual([
    expect.stringMatching(/map\.tmj: picture "sheet.png" is missing/),
    expect.stringMatching(/tileset "gone.tsx" is missing.*walls are missing too/),
    expect.stringContaining('template "gone.tx" is missing'),
  ]);
});

test("warnings beyond a hundred are counted", () => {
  const many = Array.from({ length: 130 }, (_, i) => ({ template: `${i}.tx` }));
  expect(read({ "map.tmj": tmj([objects(many)]) }).warnings.slice(100)).toEqual(["and 30 more warnings"]);
});

test("a path may use Windows separators", () => {
  const map = readOne(tmj([objects([{ template: "parts\\a.tj" }])]), { "parts/a.tj": { object: { name: "found" } } });
  expect(map.markers[0]!.name).toBe("found");
});
