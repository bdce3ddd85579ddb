import type { Heightfield } from "../../../space/terrain/heightfield.ts";
import { extensionOf, refuse, shown } from "../../files.ts";
import type { RegionReading } from "../reading.ts";
import { samplesAcross, terrainSide } from "../sizes.ts";
import { type OpenFile, withFile } from "./binary.ts";
import { FileHeights, type SampleLayout } from "./file-heights.ts";
import { decodePng } from "./png.ts";
import { readPngHeader } from "./png-chunks.ts";
import { terragenLayout } from "./terragen.ts";

type LayoutReader = (open: OpenFile, place: string) => SampleLayout;

const floats = headerless(4, false, (bytes, at) => bytes.readFloatLE(at));
const LAYOUTS: ReadonlyMap<string, LayoutReader> = new Map([
  [".r32", floats],
  [".f32", floats],
  [".raw", headerless(13, true, (bytes, at) => (bytes[at]! * bytes[at + 1]!) / 128)],
  [".ter", terragenLayout],
]);

export const TERRAIN_EXTENSIONS: readonly string[] = [...LAYOUTS.keys(), ".png"];

/** A terrain whose size is known, so that it can be refused before any time is spent on its heights. */
export interface TerrainFile {
  readonly size: number;
  /** Used in error messages. */
  readonly place: string;
  /** Not set for a terrain inside an archive. */
  readonly file?: string;
  /** Every call returns the same object. */
  load(): Heightfield;
}

export function openTerrain(file: string, { totals, progress }: RegionReading): TerrainFile {
  const place = shown(file);
  const extension = extensionOf(file);
  if (!TERRAIN_EXTENSIONS.includes(extension)) {
    refuse(place, `not a terrain file; the known extensions are ${TERRAIN_EXTENSIONS.join(", ")}`);
  }
  const readLayout = LAYOUTS.get(extension);
  if (readLayout) {
    const layout = withFile(file, (open) => readLayout(open, place));
    const heights = new FileHeights(file, terrainSide(layout.across, layout.across, place), layout);
    return { size: heights.size, place, file, load: () => heights };
  }
  const header = withFile(file, (open) => readPngHeader(open, place));
  const size = terrainSide(header.width, header.height, place);
  totals.spend("heights to decode", size * size, place);
  let heights: Heightfield | undefined;
  return { size, place, file, load: () => (heights ??= decodePng(file, header, size, progress)) };
}

function headerless(sampleBytes: number, northFirst: boolean, height: SampleLayout["height"]): LayoutReader {
  return ({ size }, place) => {
    return { start: 0, across: samplesAcross(size, sampleBytes, place), sampleBytes, northFirst, height };
  };
}
