import path from "node:path";
import type { Conventions, MapSet } from "../space/map.ts";
import { extensionOf, isFile, refuse, shown, whyMissing } from "./files.ts";
import { MULTIVERSE_EXTENSIONS, readMultiverse } from "./multiverse/index.ts";
import {
  holdsRegions,
  holdsXmlRegions,
  type OnProgress,
  OPENSIMULATOR_EXTENSIONS,
  readOpenSimulator,
} from "./opensimulator/index.ts";
import { ORXONOX_EXTENSIONS, readOrxonox } from "./orxonox/index.ts";
import { readTiled, TILED_EXTENSIONS } from "./tiled/index.ts";
import { WorldReader } from "./world/read.ts";
import { isWorldJson, Source, WORLD_EXTENSIONS } from "./world/source.ts";

export { type OnProgress, readTerrain } from "./opensimulator/index.ts";

export type Format = "tiled" | "multiverse" | "opensimulator" | "orxonox" | "world";

const READERS: Readonly<Record<Format, typeof readMaps>> = {
  tiled: (file, _progress, conventions) => readTiled(file, conventions),
  multiverse: readMultiverse,
  opensimulator: readOpenSimulator,
  orxonox: readOrxonox,
  world: (file, progress, conventions) =>
    new WorldReader({ formatOf, readMaps }, progress).read(Source.read(file), conventions),
};

const FORMATS: ReadonlyMap<string, Format> = new Map([
  ...TILED_EXTENSIONS.map((extension) => [extension, "tiled"] as const),
  ...MULTIVERSE_EXTENSIONS.map((extension) => [extension, "multiverse"] as const),
  ...OPENSIMULATOR_EXTENSIONS.map((extension) => [extension, "opensimulator"] as const),
  ...ORXONOX_EXTENSIONS.map((extension) => [extension, "orxonox"] as const),
  ...WORLD_EXTENSIONS.map((extension) => [extension, "world"] as const),
]);

/**
 * Detects a file's format. A known extension decides it, even if the file does not exist. A folder, or a file with a
 * `[section]` or its XML form, holds OpenSimulator regions.
 */
export function formatOf(file: string): Format | null {
  if (isWorldJson(file)) return "world";
  // Orxonox levels have this extension too.
  if (extensionOf(file) === ".xml" && holdsXmlRegions(file)) return "opensimulator";
  return FORMATS.get(extensionOf(file)) ?? (holdsRegions(file) ? "opensimulator" : null);
}

/**
 * Reads a map and the maps that its doors and instance entries lead to. Every problem becomes a warning or an
 * `InputError`.
 */
export function readMaps(file: string, progress?: OnProgress, conventions?: Conventions): MapSet {
  const absolute = path.resolve(file);
  const format = formatOf(absolute);
  if (format) return READERS[format](absolute, progress, conventions);
  if (!isFile(absolute)) refuse(shown(absolute), `it ${whyMissing(absolute)}`);
  const known = [...FORMATS.keys()].join(", ");
  refuse(shown(absolute), `not a map file: it has no [section] of a region, and the known extensions are ${known}`);
}
