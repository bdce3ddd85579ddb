// What fuzzing has found, and its kin.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { restore } from "../../src/adapters/store/backup.ts";
import { memoryStore } from "../../src/adapters/store/memory.ts";
import { encode } from "../../src/ports/encoding.ts";
import { PART, SECTION } from "../../src/protocol/wire/constants.ts";
import { scratchFolder } from "../support/scratch.ts";
import { play, recording } from "./client.ts";
import { backupOf } from "./files.ts";
import type { Sample } from "./mutate.ts";
import { written } from "./values.ts";

describe("a client leaves a server that sends", () => {
  let start: Sample;
  beforeAll(async () => {
    start = { ...Object.fromEntries(Object.entries((await recording()).sample).slice(0, 2)), news: "{}" };
  });
  const rooms = (x: number, mapReach: number): Sample => ({
    news: JSON.stringify({
      rooms: { here: { x, y: 0, z: 0 }, layout: { size: 8, reach: 1, mapReach }, near: [], map: [] },
    }),
  });
  const pose = (x: number): Sample => ({
    pose: written((out) => {
      for (const byte of [SECTION.pose, 1, PART.x]) out.u8(byte);
      out.f64(x);
    }),
  });
  const tile = (level: number, ...bytes: number[]): Sample => ({
    tile: Uint8Array.of(SECTION.terrain, 1, level + 1, 2, 2, bytes.length, ...bytes, 0),
  });

  test.each<[string, Sample, string]>([
    ["a map of 2^31 rooms each way", rooms(0, 2 ** 31), "a reach in rooms"],
    ["a room too far away to count from", rooms(2 ** 53, 1), "the place of a room"],
    ["a wall without an end", { news: '{"walls":{"drop":[],"add":[[1,{"points":[0,0,1e999,0]}]]}}' }, "a corner"],
    ["a boundary without a centre", { news: '{"boundaries":[{"center":[],"radius":1}]}' }, "a boundary"],
    ["a pose that is NaN", pose(Number.NaN), "not finite"],
    ["a pose that would overflow", pose(1e308), "beyond every space"],
    ["a tile that is cut short", tile(0, 0, 0), "cut short"],
    ["a tile whose heights would be infinite", tile(0, 0, 200), "200 bits"],
    ["a tile of no level", tile(3, ...Array(19).fill(0)), "level 3"],
  ])("%s", (_, parts, cause) => {
    expect(play({ ...start, ...parts }).closed).toContain(cause);
  });

  test.each([
    [/"tickRate":20/, '"tickRate":1e999', "the tick rate"],
    [/"id":"[^"]*"/, '"id":[]', "id must be text"],
    [/"helloMs":\d+/, '"helloMs":"now"', "the time of the hello"],
  ])("a welcome with %s as %s", (pattern, text, cause) => {
    expect(play({ ...start, "frame 0": String(start["frame 0"]).replace(pattern, text) }).closed).toContain(cause);
  });
});

test.each<[string, unknown]>([
  ["is not CBOR", Uint8Array.of(0xff)],
  ["is not bytes", 7],
  ["has a number for a version", encode(["b", "shelf", 1, null])],
  ["has a NUL in its key", encode(["\0", "shelf", "1", null])],
  ["has the key of another", encode(["a", "shelf", "1", null])],
  ["contains itself", Buffer.from("84616261736131d81c81d81d00", "hex")],
])("a backup with a good checksum and a row that %s is refused before anything is written", async (_, row) => {
  const file = join(scratchFolder(), "a.backup");
  writeFileSync(file, backupOf(encode([encode(["a", "shelf", "1", null]), row]), encode(2)));
  await expect(restore(file, memoryStore())).rejects.toThrow("the backup is damaged, in the block at byte 19");
});
