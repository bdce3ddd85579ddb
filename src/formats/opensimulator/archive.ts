import { endianness } from "node:os";
import path from "node:path";
import { quote } from "../../base/errors.ts";
import { refuse, shown } from "../files.ts";
import { toNumber } from "../values.ts";
import { readXml, textIn } from "./archive-xml.ts";
import { withFile } from "./heights/binary.ts";
import { PackedHeights } from "./heights/packed-heights.ts";
import type { TerrainFile } from "./heights/terrain.ts";
import { UNIT } from "./limits.ts";
import { type ManifestRegion, readManifest } from "./manifest.ts";
import { type Parcel, readParcel, zonesOf } from "./parcels.ts";
import type { RegionReading } from "./reading.ts";
import { type RegionDefinition, uuidOf } from "./region-definition.ts";
import { samplesAcross, square, terrainSide } from "./sizes.ts";
import { readTar, type TarEntry } from "./tar.ts";

/** A file whose name begins with `._` holds macOS metadata, and is ignored. */
const WANTED = /^(?:regions\/([^/]+)\/)?(terrains|settings|landdata)\/(?!\._)(.+)\.(\w+)$/s;

/** The files found so far for one region. */
interface Found {
  name?: string;
  terrain?: TerrainFile;
  waterHeight?: number;
  readonly parcels: Parcel[];
}

/** Reads an archive in one pass. `archive.xml` may come last, so regions are positioned only at the end. */
export function readArchive(file: string, reading: RegionReading): RegionDefinition[] {
  const byDir = new Map<string, Found>();
  let manifest: Map<string, ManifestRegion> | undefined;
  const visit = (entry: TarEntry): void => {
    if (entry.name !== "archive.xml") take(entry, byDir, manifest, reading);
    else {
      readXml(entry, "archive", reading, (root) => {
        manifest = readManifest(root, entry.place, reading);
      });
    }
  };
  withFile(file, (open) => readTar(file, open, reading, visit));
  if (!manifest) refuse(shown(file), "not an OpenSimulator archive: it has no archive.xml");
  const definitions = [...manifest].map(([dir, listed]): RegionDefinition => {
    const { id, x, y, size, place } = listed;
    const { name = dir || path.parse(file).name, parcels = [], ...rest } = byDir.get(dir) ?? {};
    byDir.delete(dir);
    const zones = parcels.flatMap((parcel) => zonesOf(parcel, listed, reading.warnings));
    return { ...rest, region: { name, x, y, size, ...uuidOf(id) }, place, parcels: zones };
  });
  for (const dir of byDir.keys()) {
    const where = dir ? `in ${quote(`regions/${dir}`)}` : "outside regions/";
    reading.warnings.add(shown(file), `archive.xml lists no region for the files ${where}, so they are left out`);
  }
  return definitions;
}

function take(
  entry: TarEntry,
  byDir: Map<string, Found>,
  manifest: Map<string, ManifestRegion> | undefined,
  reading: RegionReading,
): void {
  const [, dir = "", folder, name, extension = ""] = WANTED.exec(entry.name) ?? [];
  if (!folder) return;
  if (!(folder === "terrains" ? /^[rf]32$/i : /^xml$/i).test(extension)) {
    if (folder === "terrains") reading.warnings.add(entry.place, "it is not an .r32 terrain, so it is left out");
    return;
  }
  const found = byDir.get(dir) ?? { parcels: [] };
  byDir.set(dir, found);
  if (folder === "landdata") {
    readXml(entry, "LandData", reading, (root) => found.parcels.push(readParcel(root, entry.place, reading.totals)));
  } else if (folder === "terrains") {
    if (found.terrain) refuse(entry.place, "its region already has a terrain");
    found.terrain = readHeights(entry, manifest?.get(dir), reading);
    found.name = name;
  } else {
    readXml(entry, "RegionSettings", reading, (root) => {
      const water = textIn(root, "Terrain/WaterHeight");
      if (water) found.waterHeight = toNumber(water, "WaterHeight", entry.place);
    });
    found.name ??= name;
  }
}

/** If the region's size is already known, a terrain of the wrong size is refused without being read. */
function readHeights(
  { size: bytes, place, read }: TarEntry,
  region: ManifestRegion | undefined,
  { totals }: RegionReading,
): TerrainFile {
  const across = samplesAcross(bytes, 4, place);
  const size = terrainSide(across, across, place);
  if (region && region.size !== size)
    refuse(place, `it is ${square(size)} m, but its region is ${square(region.size)} m`);
  // A tiny terrain costs as much as one of a whole unit, and no region could use it.
  totals.spend("heights to decode", Math.max(size, UNIT) ** 2, place);
  const heights = new PackedHeights(size);
  const row = new Float32Array(across);
  const rowBytes = Buffer.from(row.buffer);
  let y = 0;
  read(rowBytes, () => {
    if (endianness() === "BE") rowBytes.swap32();
    heights.setRow(y++, row);
  });
  return { size, place, load: () => heights };
}
