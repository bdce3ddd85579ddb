import { deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { blockedAt, type Json, objects, painted, props, read, readOne, refusal, tmj, tmx } from "./fixtures.ts";

const GIDS = [1, 1, 0, 0, 0, 0x8000_0001, 0, 0, 0, 0, 0, 1];
const BYTES = Buffer.from(new Uint32Array(GIDS).buffer);
// Made by the zstd program: BYTES with its size in the header and without, and a million zeros.
const ZSTD = "KLUv/SQwvQAAeAEAAAABAAEAAIAAAQAAAAIAINEyKALCc3a9";
const ZSTD_STREAMED = "KLUv/QRYvQAAeAEAAAABAAEAAIAAAQAAAAIAINEyKALCc3a9";
const ZSTD_ZEROS = "KLUv/QRYVAAAEAAAAQD7/znAAgIAEAACABAAAgAQAAIAEAACABAAAgAQAAMSCgDMrso5";
const CENTRES = GIDS.map((_, i): [number, number] => [(i % 4) + 0.5, Math.floor(i / 4) + 0.5]);

const layer = (more: Json): Json => ({ type: "tilelayer", name: "collision", width: 4, height: 3, ...more });
const packed = (compression: string, data: string): Json => tmj([layer({ encoding: "base64", compression, data })]);
const xmlLayer = (attributes: string, data: string): string =>
  tmx(`<layer name="collision" width="4" height="3"><data ${attributes}>\n${data}\n</data></layer>`);

test.each([
  ["a list", tmj([layer({ data: GIDS })])],
  ["CSV", xmlLayer('encoding="csv"', GIDS.join(", "))],
  ["CSV with a last comma", xmlLayer('encoding="CSV"', `${GIDS},`)],
  ["elements", xmlLayer("", GIDS.map((gid) => (gid ? `<tile gid="${gid}"/>` : "<tile/>")).join(""))],
  ["base64", packed("", BYTES.toString("base64"))],
  ["gzip", packed("gzip", gzipSync(BYTES).toString("base64"))],
  ["zlib", xmlLayer('encoding="base64" compression="zlib"', deflateSync(BYTES).toString("base64"))],
  ["zstd", packed("zstd", ZSTD)],
  ["streamed zstd", packed("zstd", ZSTD_STREAMED)],
])("tiles are read from %s", (_, file) => {
  expect(blockedAt(read({ "map.tmx": file }).maps[0]!, ...CENTRES)).toEqual(GIDS.map(Boolean));
});

test("an infinite map is the box around its chunks, however far apart", () => {
  const chunk = (x: number, y: number): Json => ({ x, y, width: 2, height: 1, data: [1, 0] });
  const chunks = [chunk(-16, -8), chunk(5_000_000, 4_000_000)];
  const map = readOne(tmj([layer({ chunks }), layer({ chunks: [] })], { infinite: true }));
  expect(map.bounds).toEqual({ minX: -16, minY: -8, maxX: 5_000_002, maxY: 4_000_001 });
  expect(blockedAt(map, [-15.5, -7.5], [-14.5, -7.5], [5_000_000.5, 4_000_000.5])).toEqual([true, false, true]);
});

const nested = (depth: number): Json => ({ type: "group", name: "g", layers: depth ? [nested(depth - 1)] : [] });

test.each([
  [tmj([layer({ data: [1, 2] })]), 'map.tmx, layer "collision": the data holds 2 tiles, but 4 by 3 needs 12'],
  [tmj([layer({ data: [0, -1] })]), "tile 2 of the data must be a whole number from 0 to 4294967295, not -1"],
  [xmlLayer('encoding="csv"', "1,x2"), 'map.tmx, line 3, layer "collision": tile 2 of the data must be'],
  [tmj([layer({})]), "data is missing"],
  [packed("", "AAAA*"), 'not base64: it holds "*"'],
  [packed("lzma", ""), 'compression must be one of none, gzip, zlib, zstd, not "lzma"'],
  [packed("zlib", deflateSync(BYTES).subarray(0, 12).toString("base64")), "zlib data is damaged or cut short"],
  [packed("zstd", ZSTD.slice(0, 24)), "zstd data is damaged or cut short"],
  [packed("gzip", gzipSync(Buffer.alloc(1e6)).toString("base64")), "unpacks to more than 12 tiles"],
  [packed("zstd", ZSTD_ZEROS), "unpacks to more than 12 tiles"],
  [packed("zstd", Buffer.from("28b52ffda000000070010000", "hex").toString("base64")), "unpacks to more than 12 tiles"],
  [tmj([layer({ width: 1e5, height: 1e5, data: [] })]), "100000 by 100000 tiles is too large"],
  [tmj([], { width: 1e12 }), "width must be a whole number from 1 to 100000000, not 1000000000000"],
  [tmj([], { tilewidth: 0 }), "tilewidth must be a whole number from 1"],
  [tmj([], { orientation: "round" }), 'not "round"'],
  [tmj([objects([{ name: "pond", width: Number.NaN }])]), 'object "pond": width must be a number, not null'],
  [tmj([painted("far", ["1"], { offsetx: 1e10 })]), 'layer "far": it reaches to 1000000000 m'],
  [tmj([nested(40)]), "groups are nested more than 32 deep"],
  [tmx('<objectgroup>\n<object x="NaN"/></objectgroup>'), 'map.tmx, line 4: x must be a number, not "NaN"'],
  [tmx('<objectgroup><object x="1,5"/></objectgroup>'), 'x must be a number, not "1,5"'],
  [tmx('<objectgroup><object><polygon points="0,0 5"/></object></objectgroup>'), 'a point must be x,y, not "5"'],
  [tmj([objects([{ id: 7, x: 2e9 }])]), 'layer "things", object 7: it reaches to 200000000 m'],
  [tmj([painted("mist", ["1"], props({ fogFar: "far" }))]), 'layer "mist": fogFar must be a number, not "far"'],
])("bad map %# is refused", (file, message) => {
  expect(refusal({ "map.tmx": file })).toContain(message);
});
