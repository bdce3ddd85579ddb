import { readdirSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import type { MapSet } from "../../space/map.ts";
import { readMaps } from "../index.ts";
import { read, refusal, write, zonesAt } from "../tiled/fixtures.ts";

type Entries = Record<string, string | Buffer>;

const MIB = 2 ** 20;
const UUID = "0a1b2c3d-0000-4000-8000-00000000000f";
const END = Buffer.alloc(1024);

/** As OpenSimulator writes it, without the `ustar` magic. */
function header(name: string, size: number, type = "0"): Buffer {
  const bytes = Buffer.alloc(512);
  bytes.write(name, 0, 100);
  bytes.write(size.toString(8).padStart(11, "0"), 124);
  bytes.write(`        ${type}`, 148);
  const sum = bytes.reduce((total, byte) => total + byte);
  bytes.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
  return bytes;
}

function entry(name: string, content: string | Buffer, type?: string): Buffer {
  const body = Buffer.from(content);
  const longName = name.length > 100 ? [entry("././@LongLink", `${name}\0`, "L")] : [];
  return Buffer.concat([...longName, header(name, body.length, type), body, Buffer.alloc(-body.length & 511)]);
}

const tar = (entries: Entries): Buffer =>
  Buffer.concat(Object.entries(entries).map(([name, body]) => entry(name, body)));
const oar = (entries: Entries): Buffer => gzipSync(Buffer.concat([tar(entries), END]), { level: 1 });
const open = (entries: Entries): MapSet => read({ "a.oar": oar(entries) });

const xml = (root: string, body: string): string =>
  `<?xml version="1.0" encoding="utf-16"?>\n<${root}>${body}</${root}>`;
const sized = (size: number): string => `<size_in_meters>${size},${size}</size_in_meters>`;
const manifest = (size: number): string => xml("archive", `<region_info>${sized(size)}</region_info>`);
const settings = (water: number | string): string =>
  xml("RegionSettings", `<Terrain><WaterHeight>${water}</WaterHeight></Terrain>`);

function r32(side: number, height: (x: number, y: number) => number = () => 21): Buffer {
  return Buffer.from(new Float32Array(side ** 2).map((_, i) => height(i % side, Math.floor(i / side))).buffer);
}

/** `squares` are counted in fours of metres from the south-west corner. */
function parcel(name: string, size: number, squares: [number, number][], more = ""): string {
  const bits = Buffer.alloc((size / 4) ** 2 / 8);
  for (const [column, row] of squares) bits[(row * (size / 4) + column) >> 3]! |= 1 << (column % 8);
  return xml("LandData", `<Name>${name}</Name><Bitmap>${bits.toString("base64")}</Bitmap>${more}`);
}

describe("an archive of one region", () => {
  test("has terrain and water, wherever archive.xml comes", () => {
    const height = (x: number, y: number): number => x / 7 + y * 3 - 600;
    const { maps, warnings } = open({
      "terrains/Café Isle.r32": r32(512, (x, y) => (x === 5 ? NaN : height(x, y))),
      "objects/tree.xml": "<broken",
      "assets/picture.jp2": Buffer.alloc(700, 1),
      "settings/Café Isle.xml": settings(12.5),
      "archive.xml": manifest(512),
    });
    const { regions, features, terrain } = maps[0]!;
    expect(regions).toEqual([{ name: "Café Isle", x: 0, y: 0, size: 512 }]);
    expect([features, warnings]).toEqual([{ water: { height: 12.5 } }, []]);
    const heights = Buffer.from(terrain![0]!.heights.read(0, 0, 1, 512, 512).buffer);
    expect(heights.equals(r32(512, (x, y) => (x === 5 ? 0 : height(x, y))))).toBe(true);
  });

  test("is 256 m unless it says otherwise, and its own id is not its region's", () => {
    const { maps } = open({ "./archive.xml": xml("archive", `<creation_info><id>${UUID}</id></creation_info>`) });
    expect(maps[0]!.regions).toEqual([{ name: "a", x: 0, y: 0, size: 256 }]);
  });

  test("has parcels as zones", () => {
    const about = "<Description>Tea &amp; cake</Description><MusicURL>https://radio.example/live</MusicURL>";
    const { maps, warnings } = open({
      "archive.xml": manifest(256),
      "landdata/1.xml": parcel(
        "Café",
        256,
        [
          [1, 0],
          [2, 0],
          [1, 1],
          [63, 63],
        ],
        about,
      ),
      "landdata/2.xml": parcel("Shed", 256, [[0, 0]], "<MusicURL>tune.ogg</MusicURL>"),
      "landdata/3.xml": parcel("Nowhere", 256, []),
    });
    const map = maps[0]!;
    const points = [
      [2, 2],
      [6, 2],
      [11, 3],
      [13, 2],
      [6, 6],
      [10, 6],
      [254, 254],
      [6, 254],
    ] as const;
    expect(points.map(([x, y]) => zonesAt(map, x, y).join())).toEqual([
      "Shed",
      "Café",
      "Café",
      "",
      "Café",
      "",
      "Café",
      "",
    ]);
    expect(map.zones[0]).toMatchObject({ class: "parcel", properties: { Description: "Tea & cake" } });
    expect(map.zones.map(({ features }) => features.sounds?.[0]?.url)).toEqual([
      "https://radio.example/live",
      undefined,
    ]);
    expect(warnings).toEqual([
      expect.stringContaining("is not played"),
      expect.stringContaining('"Nowhere" has no land'),
    ]);
  });
});

test("an archive of several regions has rows from the south, with gaps", () => {
  const long = "n".repeat(120);
  const region = (dir: string, size: number, id = ""): string =>
    `<region><id>${id}</id><dir>${dir}</dir>${sized(size)}</region>`;
  const rows = `<row>${region("1_1", 512, UUID)}<region/><region><id/><dir/></region></row>
    <row><region/><region/>${region(long, 256)}</row>`;
  const { maps, warnings } = open({
    "archive.xml": xml("archive", `<regions>${rows}</regions>`),
    "regions/1_1/terrains/Big.r32": r32(512),
    "regions/1_1/settings/Big.xml": settings(20),
    [`regions/${long}/terrains/Small.r32`]: r32(256, () => 40),
    [`regions/${long}/settings/Small.xml`]: settings(35),
    [`regions/${long}/landdata/1.xml`]: parcel("Dock", 256, [[0, 1]]),
    "regions/stray/settings/Stray.xml": settings(1),
  });
  const map = maps[0]!;
  expect(map.regions).toEqual([
    { name: "Big", x: 0, y: 0, size: 512, uuid: UUID },
    { name: "Small", x: 512, y: 256, size: 256 },
  ]);
  expect(map.terrain!.map(({ x, y, heights }) => [x, y, ...heights.read(9, 9, 1, 1, 1)])).toEqual([
    [0, 0, 21],
    [512, 256, 40],
  ]);
  expect([zonesAt(map, 2, 6), zonesAt(map, 514, 262)]).toEqual([[], ["Dock", "Small"]]);
  expect([map.features.water, map.zones[1]!.features.water]).toEqual([{ height: 20 }, { height: 35 }]);
  expect(warnings).toEqual([expect.stringContaining('no region for the files in "regions/stray"')]);
});

test("progress rises to 1, and nothing is unpacked to disk", () => {
  const terrain = r32(256, (x, y) => Math.sin(x + y * 256));
  const file = write({ "a.oar": oar({ "archive.xml": manifest(256), "terrains/A.r32": terrain }) });
  const fractions: number[] = [];
  readMaps(file, (what, fraction) => {
    expect([what, readdirSync(path.dirname(file))]).toEqual([file, ["a.oar"]]);
    fractions.push(fraction);
  });
  expect(fractions.length).toBeGreaterThan(5);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  expect(fractions.at(-1)).toBe(1);
});

describe("bad input", () => {
  const first = { "archive.xml": manifest(256) };
  const sound = { ...first, "terrains/A.r32": r32(256, (x, y) => x * y) };

  test.each<[Entries, string]>([
    [{ "notes.txt": "hello" }, "a.oar: not an OpenSimulator archive: it has no archive.xml"],
    [{ "archive.xml": "" }, 'entry "archive.xml": it is empty'],
    [{ "archive.xml": manifest(256).slice(0, -4) }, "the XML is cut short"],
    [
      { "archive.xml": manifest(256).replace("256,256", "X,Y") },
      'size_in_meters must be two whole numbers, such as 512,512, not "X,Y"',
    ],
    [
      { ...first, "terrains/A.r32": r32(512) },
      'entry "terrains/A.r32": it is 512 × 512 m, but its region is 256 × 256 m',
    ],
    [{ "terrains/A.r32": r32(512), ...first }, '"A" (256 × 256 m at 0,0) has a terrain of 512 × 512 m'],
    [{ ...first, "terrains/A.r32": Buffer.alloc(1000) }, "its 1000 bytes are not a square"],
    [{ ...sound, "terrains/B.r32": r32(256) }, "its region already has a terrain"],
    [{ ...first, "settings/A.xml": settings("deep") }, 'WaterHeight must be a number, not "deep"'],
    [{ ...first, "landdata/1.xml": parcel("A", 512, [[0, 0]]) }, "covers 512 × 512 m, but its region is 256 × 256 m"],
    [{ ...first, "landdata/1.xml": xml("LandData", "<Bitmap>AAAA</Bitmap>") }, "not a square of bits"],
  ])("%# is refused", (entries, message) => {
    expect(refusal({ "a.oar": oar(entries) })).toContain(message);
  });

  test("an overlap names both regions", () => {
    const row = `<row><region><dir>Big</dir>${sized(512)}</region><region><dir>Small</dir></region></row>`;
    expect(refusal({ "a.oar": oar({ "archive.xml": xml("archive", `<regions>${row}</regions>`) }) })).toMatch(
      /"Small" \(256 × 256 m at 1,0\) overlaps the region "Big" \(512 × 512 m at 0,0\)/,
    );
  });

  test.each([
    ["not compressed with gzip", tar(first)],
    ["what it holds is not a tar archive", gzipSync("hello ".repeat(200))],
    ["what it holds is not a tar archive", gzipSync(oar(first))],
    ['entry "archive.xml": the tar header after it is damaged', gzipSync(tar(sound).fill(1, 1030, 1031))],
    ['entry "archive.xml": the tar header after it is cut short', gzipSync(tar(sound).subarray(0, 1100))],
    ['entry "terrains/A.r32": it is cut short', gzipSync(tar(sound).subarray(0, 9000))],
    ["a.oar: it is damaged", Buffer.concat([oar(sound).subarray(0, -8), Buffer.alloc(8)])],
  ])("%s", (message, bytes) => {
    expect(refusal({ "a.oar": bytes })).toContain(message);
  });

  test("a file is refused wherever it is cut short", () => {
    const whole = oar(sound);
    for (const length of [2, 10, 100, whole.length >> 1, whole.length - 9, whole.length - 1]) {
      expect(refusal({ "a.oar": whole.subarray(0, length) })).toBe("a.oar: it is cut short");
    }
  });

  const zeros = gzipSync(Buffer.alloc(4 * MIB));
  test.each([
    ["an asset", header("assets/a", 4096 * MIB), "the archive expands more than 100 times"],
    ["what follows the end", END, "the archive expands more than 100 times"],
    ["a long name", header("././@LongLink", 4096 * MIB, "L"), "the archive expands more than 100 times"],
    ["XML", header("landdata/1.xml", 4096 * MIB), "the limit is 16 MiB"],
    ["a terrain", header("terrains/A.r32", 4096 * MIB), "32768 × 32768 samples, but a terrain has from 16 to 8192"],
  ])("4 GiB of %s is refused near its start", (_, start, message) => {
    const file = write({
      "a.oar": Buffer.concat([gzipSync(Buffer.concat([tar(first), start])), ...Array(1024).fill(zeros)]),
    });
    let reached = 0;
    const progress = (_: string, fraction: number): void => {
      reached = fraction;
    };
    expect(() => readMaps(file, progress)).toThrow(message);
    expect(reached).toBeLessThan(0.05);
  });

  test("a level terrain may expand further than that", () => {
    const start = Buffer.concat([tar({ "archive.xml": manifest(5120) }), header("terrains/A.r32", 100 * MIB)]);
    const { maps } = read({ "a.oar": Buffer.concat([gzipSync(start), ...Array(25).fill(zeros), gzipSync(END)]) });
    expect(maps[0]!.terrain![0]!.heights.size).toBe(5120);
  });
});
