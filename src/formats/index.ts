import path from "node:path";
import type { MapSet } from "../world/map.ts";
import { extensionOf, refuse, shown } from "./files.ts";
import { MULTIVERSE_EXTENSIONS, readMultiverse } from "./multiverse/index.ts";
import { readTiled, TILED_EXTENSIONS } from "./tiled/index.ts";

type Reader = (file: string) => MapSet;

const READERS: ReadonlyMap<string, Reader> = new Map([
  ...TILED_EXTENSIONS.map((extension) => [extension, readTiled] as const),
  ...MULTIVERSE_EXTENSIONS.map((extension) => [extension, readMultiverse] as const),
]);

/** Goes by the name alone: the file need not exist. */
export function isMapFile(file: string): boolean {
  return READERS.has(extensionOf(file));
}

/** Reads a map and those that its doors and instance entries lead to. Whatever is wrong with them is a warning or one `InputError`. */
export function readMaps(file: string): MapSet {
  const absolute = path.resolve(file);
  const reader = READERS.get(extensionOf(file));
  if (!reader) refuse(shown(absolute), `not a map file; the known extensions are ${[...READERS.keys()].join(", ")}`);
  return reader(absolute);
}
