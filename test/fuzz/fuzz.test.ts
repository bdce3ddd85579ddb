import { describe, expect, test } from "vitest";
import { client } from "./client.ts";
import { archives, backups, heights, maps, pictures } from "./files.ts";
import { commands, hellos, links, questions } from "./gateway.ts";
import { MULTIVERSE, ORXONOX, PROJECTS, REGIONS, TILED, WORLDS } from "./map-samples.ts";
import { fuzz, type Reader } from "./run.ts";
import { pieces, tiles, values } from "./values.ts";

/** A new reader is one more entry, with the number of cases in a brief run. */
const TARGETS: [name: string, cases: number, prepare: () => Reader | Promise<Reader>][] = [
  ["hellos", 80, hellos],
  ["questions, commands and datagrams at a gateway", 80, questions],
  ["command frames and datagrams", 500, commands],
  ["welcomes, frames, control messages and datagrams at a client", 400, client],
  ["another world's frames", 400, links],
  ["values of a schema", 500, values],
  ["terrain tiles", 200, tiles],
  ["pieces on the bus", 200, pieces],
  ["backups", 100, backups],
  ["world files", 80, () => maps(WORLDS)],
  ["Tiled", 150, () => maps(TILED)],
  ["Tiled projects", 100, () => maps(PROJECTS)],
  ["Multiverse", 100, () => maps(MULTIVERSE)],
  ["Orxonox", 100, () => maps(ORXONOX)],
  ["OpenSimulator's region files", 100, () => maps(REGIONS)],
  ["OpenSimulator's archives", 40, archives],
  ["terrain files", 100, heights],
  ["terrain pictures", 100, pictures],
];

/** `npm run fuzz` runs by the clock, from a new seed. */
const LONG = process.env.MODE === "fuzz";
const SEED = process.env.FUZZ_SEED ?? (LONG ? String(Date.now()) : "1");
const TARGET_MS = 1000 * Number(process.env.FUZZ_SECONDS ?? 10);

describe("bad input is refused clearly or read validly", { timeout: TARGET_MS + 60_000 }, () => {
  test.each(TARGETS)("%s", async (name, cases, prepare) => {
    const reader = await prepare();
    const endMs = performance.now() + TARGET_MS;
    const { valid, refused, failures } = await fuzz(reader, SEED, (done) =>
      LONG ? performance.now() < endMs : done < cases,
    );
    if (LONG) console.log(`${name}, seed ${SEED}: ${valid} valid, ${refused} refused`);
    expect(failures.join("\n\n")).toBe("");
    // Otherwise the changes are too mild, or never get past the first check.
    expect(Math.min(valid, refused)).toBeGreaterThan(0);
  });
});
