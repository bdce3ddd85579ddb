import { truncateSync } from "node:fs";
import { crc32, deflateSync } from "node:zlib";
import { decode, encode } from "fast-png";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../../base/random.ts";
import { readTerrain } from "../../index.ts";
import { read, refusal, write } from "../../tiled/fixtures.ts";

type Sample<Value> = (column: number, row: number) => Value;

/** In the order of the file. */
const samples = <Value>(side: number, sample: Sample<Value>): Value[] =>
  Array.from({ length: side * side }, (_, i) => sample(i % side, Math.floor(i / side)));
const r32 = (side: number, sample: Sample<number>): Buffer =>
  Buffer.from(Float32Array.from(samples(side, sample)).buffer);
const int16s = (...values: number[]): Buffer => Buffer.from(Int16Array.from(values).buffer);
const tag = (name: string, ...values: number[]): Buffer => Buffer.concat([Buffer.from(name), int16s(...values)]);
const ter = (...parts: Buffer[]): Buffer => Buffer.concat([Buffer.from("TERRAGENTERRAIN "), ...parts]);
const grey = (side: number, sample: Sample<number>): Buffer =>
  Buffer.from(encode({ width: side, height: side, channels: 1, data: Uint8Array.from(samples(side, sample)) }));

/** The south row first. */
function heightsIn(name: string, bytes: Uint8Array): number[] {
  const heights = readTerrain(write({ [name]: Buffer.from(bytes) }));
  return [...heights.read(0, 0, 1, heights.size, heights.size)];
}

function expected(side: number, height: Sample<number>): number[] {
  return samples(side, height).map(Math.fround);
}

/** A PNG around rows that already have their filter bytes. */
function png(side: number, depth: number, colorType: number, rows: Uint8Array): Buffer {
  const uint32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer).swap32();
  const chunk = (type: string, body: Buffer): Buffer => {
    const typed = Buffer.concat([Buffer.from(type), body]);
    return Buffer.concat([uint32(body.length), typed, uint32(crc32(typed))]);
  };
  const data = deflateSync(rows);
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([uint32(side), uint32(side), Buffer.of(depth, colorType, 0, 0, 0)])),
    chunk("IDAT", data.subarray(0, 9)),
    chunk("IDAT", data.subarray(9)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

describe.each([32, 33])("with %d samples to a side, 32 are used", (side) => {
  const fromNorth = (y: number): number => side - 1 - y;

  test.each(["a.r32", "a.F32"])("%s begins in the south, and may be negative or above 500 m", (name) => {
    const height: Sample<number> = (x, y) => x / 3 + y * 100 - 700;
    expect(heightsIn(name, r32(side, height))).toEqual(expected(32, height));
  });

  test(".raw begins in the north, and multiplies its first two bytes", () => {
    const bytes = Buffer.from(samples(side, (x, row) => [255 - x, 255 - row, ...Array(11).fill(9)]).flat());
    expect(heightsIn("a.raw", bytes)).toEqual(expected(32, (x, y) => ((255 - x) * (255 - fromNorth(y))) / 128));
  });

  test(".ter begins in the south, and has a base and a scale", () => {
    const sample: Sample<number> = (x, y) => x + 1000 * y - 20_000;
    const ignored = [tag("SCAL", 1, 2, 3, 4, 5, 6), tag("CRAD", 1, 2), tag("CRVM", 0, 0)];
    const heights = [tag("ALTW", 4096, -5), int16s(...samples(side, sample)), tag("EOF ")];
    const bySize = ter(tag("SIZE", side - 1, 0), ...ignored, ...heights);
    const byPoints = ter(tag("SIZE", 99, 0), tag("XPTS", side, 0), tag("YPTS", side, 0), ...heights);
    for (const file of [bySize, byPoints]) {
      expect(heightsIn("a.ter", file)).toEqual(expected(32, (x, y) => sample(x, y) / 16 - 5));
    }
  });

  test.each([1, 2, 3, 4].flatMap((channels) => ([8, 16] as const).map((depth) => ({ channels, depth }))))(
    ".png of $channels channels and $depth bits begins in the north, and gives 128 × lightness",
    ({ channels, depth }) => {
      const white = 2 ** depth - 1;
      const color: Sample<number[]> = (x, row) => (channels < 3 ? [white - x - 7 * row] : [row * 7, white - x, 99]);
      const values = samples(side, (x, row) => [...color(x, row), 5].slice(0, channels)).flat();
      const data = depth === 8 ? Uint8Array.from(values) : Uint16Array.from(values);
      const lightness = (rgb: number[]): number => (Math.max(...rgb) + Math.min(...rgb)) / 2 / white;
      for (const interlace of ["null", "Adam7"] as const) {
        expect(heightsIn("a.png", encode({ width: side, height: side, channels, depth, data }, { interlace }))).toEqual(
          expected(32, (x, y) => 128 * lightness(color(x, fromNorth(y)))),
        );
      }
    },
  );
});

test("NaN and infinity are 0", () => {
  const odd = [NaN, Infinity, -Infinity, 7];
  expect(
    heightsIn(
      "a.r32",
      r32(16, (x) => odd[x % 4]!),
    ).slice(0, 4),
  ).toEqual([0, 0, 0, 7]);
});

test.each([
  ["a.r32", r32(256, (x, y) => (128 * ((x + 3 * y) % 256)) / 255)],
  ["a.png", grey(256, (x, row) => (x + 3 * (255 - row)) % 256)],
])("%s gives any window at any step, and its edge holds beyond", (name, bytes) => {
  const heights = readTerrain(write({ [name]: bytes }));
  const within = (value: number): number => Math.min(255, Math.max(0, value));
  for (const step of [1, 2, 4, 16, 32]) {
    for (const start of [-16, 0, 61, 240]) {
      const height: Sample<number> = (i, j) =>
        (128 * ((within(start + i * step) + 3 * within(48 + j * step)) % 256)) / 255;
      expect([...heights.read(start, 48, step, 17, 17)]).toEqual(expected(17, height));
    }
  }
});

test("a terrain alone is one region at the origin, with a sea at 20 m", () => {
  expect(read({ "Isle.r32": r32(257, () => 1) }).maps).toMatchObject([
    {
      regions: [{ name: "Isle", x: 0, y: 0, size: 256 }],
      terrain: [{ x: 0, y: 0, heights: { size: 256 } }],
      entry: { x: 128, y: 128 },
      features: { water: { height: 20 } },
    },
  ]);
});

test("the largest terrain stays in its file, and is level where that has been cut since", () => {
  const file = write({ "a.r32": r32(16, () => 5) });
  truncateSync(file, 8192 ** 2 * 4);
  const before = process.memoryUsage().arrayBuffers;
  const heights = readTerrain(file);
  expect([heights.size, ...heights.read(255, 0, 1, 2, 1)]).toEqual([8192, 5, 0]);
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 20);
  truncateSync(file, 4);
  expect([...heights.read(0, 0, 1, 2, 1)]).toEqual([5, 0]);
});

describe("a PNG", () => {
  test("has its five filters undone as another decoder undoes them", () => {
    const random = seededRandom(1);
    const rowBytes = 1 + 32 * 2;
    const byte = (i: number): number => (i % rowBytes === 0 ? (i / rowBytes) % 5 : random() * 256);
    const file = png(
      32,
      16,
      0,
      Uint8Array.from({ length: 32 * rowBytes }, (_, i) => byte(i)),
    );
    const { data } = decode(file);
    expect(heightsIn("a.png", file)).toEqual(expected(32, (x, y) => (128 * data[(31 - y) * 32 + x]!) / 65535));
  });

  test("may have a palette", () => {
    const palette = [
      [0, 0, 0],
      [255, 0, 0],
      [255, 255, 255],
    ];
    const data = Uint8Array.from(samples(16, (x) => x % 3));
    const file = encode({ width: 16, height: 16, channels: 1, data, palette });
    expect(heightsIn("a.png", file)).toEqual(expected(16, (x) => (x % 3) * 64));
  });

  test("may have several pixels in a byte", () => {
    const rows = Buffer.alloc(16 * 5, Buffer.of(0, 0b00011011, 0b00011011, 0b00011011, 0b00011011));
    expect(heightsIn("a.png", png(16, 2, 0, rows))).toEqual(expected(16, (x) => ((x % 4) * 128) / 3));
  });

  test("reports its progress", () => {
    const fractions: number[] = [];
    readTerrain(write({ "a.png": grey(16, () => 0) }), (_, fraction) => fractions.push(fraction));
    expect(fractions).toEqual(Array.from({ length: 16 }, (_, row) => (row + 1) / 16));
  });
});

describe("bad input", () => {
  const picture = grey(256, (x, y) => x ^ y);

  test.each([
    [
      "a.r32",
      Buffer.alloc(262_000),
      "its 262000 bytes are not a square of 4-byte samples (256 × 256 would take 262144)",
    ],
    ["a.raw", Buffer.alloc(262_144), "its 262144 bytes are not a square of 13-byte samples"],
    ["a.r32", Buffer.alloc(0), "it has 0 × 0 samples"],
    ["a.r32", r32(300, () => 0), "it is 300 × 300 m, but a region's side is a multiple of 256 m"],
    ["a.ter", Buffer.from("TERRAGENSURFMAP2"), "not a Terragen terrain"],
    ["a.ter", ter(tag("SIZE", 255, 0)), "the header is cut short"],
    ["a.ter", ter(tag("WHAT", 0, 0)), 'byte 16: the tag "WHAT" is unknown'],
    ["a.ter", ter(tag("SIZE", 255, 0), tag("ALTW", 1, 0, 7)), "it is cut short: 256 × 256 samples take 131104 bytes"],
    [
      "a.ter",
      ter(tag("SIZE", 255, 0), tag("XPTS", 512, 0), tag("ALTW", 1, 0)),
      "512 × 256 samples, but a terrain must be square",
    ],
    ["a.png", Buffer.from("GIF89a"), "it is not a PNG"],
    ["a.png", png(50_000, 8, 0, Buffer.alloc(9)), "50000 × 50000 samples, but a terrain has from 16 to 8192"],
    ["a.png", png(256, 8, 0, Buffer.alloc(257 * 9)), "row 10: its pixels are cut short"],
    ["a.png", png(256, 8, 3, Buffer.alloc(257 * 256)), "its palette is missing"],
    ["a.png", Buffer.from(picture).fill(0, 200, 204), "it is damaged"],
  ])("%s %# is refused", (name, bytes, message) => {
    expect(refusal({ [name]: bytes })).toContain(message);
  });

  test("a PNG is refused wherever it is cut short", () => {
    for (const length of [4, 20, 33, 40, picture.length >> 1, picture.length - 13, picture.length - 1]) {
      expect(refusal({ "a.png": picture.subarray(0, length) })).toContain("it is cut short");
    }
  });
});
