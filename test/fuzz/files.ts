import { deepStrictEqual, ok } from "node:assert";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateSync, gzipSync } from "node:zlib";
import { restore } from "../../src/adapters/store/backup.ts";
import { memoryStore } from "../../src/adapters/store/memory.ts";
import { InputError } from "../../src/base/errors.ts";
import { loadWorldFile } from "../../src/cli/world-file.ts";
import { readMaps, readTerrain } from "../../src/formats/index.ts";
import { encode } from "../../src/ports/encoding.ts";
import { scratchFolder } from "../support/scratch.ts";
import { UUID } from "./map-samples.ts";
import type { Sample } from "./mutate.ts";
import { checkFinite, type Reader, refusal } from "./run.ts";

/** `pack` wraps the parts in their checksums and compression, so that changes reach what lies behind those. */
function files(samples: Sample[], open: (file: string) => unknown, pack = (input: Sample) => input): Reader {
  const folder = scratchFolder();
  return {
    samples,
    async read(input) {
      const packed = Object.entries(pack(input));
      for (const [name, part] of packed) writeFileSync(join(folder, name), part);
      try {
        await open(join(folder, packed[0]![0]));
        return "valid";
      } catch (error) {
        return refusal(error, InputError);
      }
    },
  };
}

/** A map is valid if its numbers are finite and a world can be made of it. */
function openMap(file: string): Promise<unknown> {
  for (const { terrain, art, ...map } of readMaps(file).maps) {
    checkFinite([map, art()]);
    for (const { heights } of terrain ?? []) checkFinite(heights.read(0, 0, 1, 16, 16));
  }
  return loadWorldFile(file);
}

function openHeights(file: string): void {
  const heights = readTerrain(file);
  checkFinite(heights.read(0, 0, 1, 16, 16));
}

export function maps(samples: Sample[]): Reader {
  return files(samples, openMap);
}

/** A sample of one part is a whole file, whose wrapping is changed too. */
function wrapped(
  name: string,
  samples: Sample[],
  wrap: (parts: Sample) => Uint8Array,
  open: (file: string) => unknown,
): Reader {
  return files([...samples, { [name]: wrap(samples[0]!) }], open, (input) =>
    name in input ? input : { [name]: wrap(input) },
  );
}

function tar(entries: Sample): Buffer {
  const blocks = Object.entries(entries).flatMap(([name, content]) => {
    const [header, body] = [Buffer.alloc(512), Buffer.from(content)];
    header.write(name);
    header.write(body.length.toString(8).padStart(11, "0"), 124);
    header.write("        0", 148);
    header.write(
      `${header
        .reduce((sum, byte) => sum + byte)
        .toString(8)
        .padStart(6, "0")}\0`,
      148,
    );
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export function archives(): Reader {
  const size = "<size_in_meters>256,256</size_in_meters>";
  const settings = "<RegionSettings><Terrain><WaterHeight>12.5</WaterHeight></Terrain></RegionSettings>";
  const one = {
    "archive.xml": `<?xml version="1.0" encoding="utf-16"?><archive major_version="0"><region_info>${size}</region_info></archive>`,
    "settings/a.xml": settings,
    "landdata/1.xml": `<LandData><Name>Café</Name><Bitmap>${Buffer.alloc(512).fill(7, 0, 20).toString("base64")}</Bitmap><MusicURL>https://example.com/a</MusicURL></LandData>`,
  };
  const several = {
    "archive.xml": `<archive major_version="1"><regions><row><region><id>${UUID}</id><dir>1_1_a</dir>${size}</region><region/></row></regions></archive>`,
    "regions/1_1_a/settings/a.xml": settings,
    "regions/1_1_a/terrains/a.r32": Buffer.alloc(4 * 256 ** 2),
  };
  return wrapped(
    "a.oar",
    [one, several, { tar: tar(one) }],
    (parts) => gzipSync(parts.tar ?? tar(parts), { level: 1 }),
    openMap,
  );
}

export function heights(): Reader {
  const tag = (name: string, ...values: number[]) => [Buffer.from(name), Buffer.from(Int16Array.from(values).buffer)];
  const head = [
    tag("TERRAGENTERRAIN "),
    tag("SIZE", 15, 0),
    tag("XPTS", 16, 0),
    tag("YPTS", 16, 0),
    tag("ALTW", 100, 20),
  ];
  const samples: Sample[] = [
    { "a.r32": Buffer.from(new Float32Array(256).fill(21).buffer) },
    { "a.raw": Buffer.alloc(13 * 256, 100) },
    { "a.ter": Buffer.concat([...head.flat(), Buffer.alloc(512, 3), Buffer.from("EOF ")]) },
  ];
  return files(samples, openHeights);
}

const uint32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer).swap32();

export function pictures(): Reader {
  const picture = (depth: number, colorType: number, rowBytes: number, more: Sample = {}): Sample => ({
    IHDR: Buffer.concat([uint32(16), uint32(16), Buffer.of(depth, colorType, 0, 0, 0)]),
    ...more,
    IDAT: Buffer.concat(Array.from({ length: 16 }, (_, row) => Buffer.alloc(1 + rowBytes, row % 5))),
  });
  const png = (parts: Sample): Buffer => {
    const chunks = Object.entries({ ...parts, IDAT: deflateSync(parts.IDAT!), IEND: "" }).flatMap(([type, body]) => {
      const typed = Buffer.concat([Buffer.from(type), Buffer.from(body)]);
      return [uint32(body.length), typed, uint32(crc32(typed))];
    });
    return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...chunks]);
  };
  const samples = [picture(8, 0, 16), picture(16, 6, 128), picture(4, 3, 8, { PLTE: Buffer.alloc(48, 9) })];
  return wrapped("a.png", samples, png, openHeights);
}

export function backupOf(...blocks: Uint8Array[]): Buffer {
  const packed = blocks.map((block) => gzipSync(block)).flatMap((bytes) => [uint32(bytes.length), bytes]);
  return Buffer.concat([Buffer.from("marchland backup 1\n"), ...packed]);
}

export function backups(): Reader {
  const rows = ["a", "b"].map((key) =>
    encode([key, "shelf", "1", { x: 0.5, bag: new Map([["k", Uint8Array.of(1)]]) }]),
  );
  async function open(file: string): Promise<void> {
    const store = memoryStore();
    const keys: string[] = [];
    const outcome = await restore(file, store).catch((error: Error) => error);
    for await (const { key, indexKey, version } of store.scan()) {
      ok(
        [key, indexKey, version].every((text) => typeof text === "string"),
        "a row is malformed",
      );
      keys.push(key);
    }
    // A file that is wrong must be found out before anything is written.
    if (typeof outcome === "number") deepStrictEqual(keys.length, outcome);
    else throw outcome.message.includes("the restore stopped") ? new Error(outcome.message) : outcome;
  }
  const wrap = (parts: Sample) => backupOf(...(Object.values(parts) as Uint8Array[]));
  return wrapped("a.backup", [{ rows: encode(rows), count: encode(2) }], wrap, open);
}
