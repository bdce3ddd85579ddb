import path from "node:path";
import type { MapSet } from "../../space/map.ts";
import type { Heightfield } from "../../space/terrain/heightfield.ts";
import { extensionOf, refuse } from "../files.ts";
import { readArchive } from "./archive.ts";
import { openTerrain, TERRAIN_EXTENSIONS } from "./heights/terrain.ts";
import { UNIT } from "./limits.ts";
import { newReading, type OnProgress, type RegionReading } from "./reading.ts";
import type { RegionDefinition } from "./region-definition.ts";
import { readRegionFiles } from "./region-files.ts";
import { square } from "./sizes.ts";
import { spaceOf } from "./space.ts";

export type { OnProgress } from "./reading.ts";
export { holdsRegions, holdsXmlRegions } from "./region-files.ts";

export const OPENSIMULATOR_EXTENSIONS: readonly string[] = [".ini", ".oar", ...TERRAIN_EXTENSIONS];

/** Reads an archive, a terrain, a region file or a folder of region files, given by its absolute path. */
export function readOpenSimulator(file: string, progress?: OnProgress): MapSet {
  const reading = newReading(progress);
  const map = spaceOf(file, readSites(file, reading));
  return { maps: [map], warnings: reading.warnings.list() };
}

/** Reads the heights of a terrain file whose side is from 16 to 8192. Any problem throws an `InputError`. */
export function readTerrain(file: string, progress?: OnProgress): Heightfield {
  return openTerrain(path.resolve(file), newReading(progress)).load();
}

function readSites(file: string, reading: RegionReading): RegionDefinition[] {
  const extension = extensionOf(file);
  if (extension === ".oar") return readArchive(file, reading);
  if (!TERRAIN_EXTENSIONS.includes(extension)) return readRegionFiles(file, reading);
  const terrain = openTerrain(file, reading);
  const { size, place } = terrain;
  if (size % UNIT !== 0) {
    const nearest = square(Math.max(1, Math.round(size / UNIT)) * UNIT);
    refuse(place, `it is ${square(size)} m, but a region's side is a multiple of ${UNIT} m, such as ${nearest}`);
  }
  return [{ region: { name: path.parse(file).name, x: 0, y: 0, size }, place, terrain }];
}
