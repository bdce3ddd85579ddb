import { endianness } from "node:os";
import path from "node:path";
import { quote } from "../../base/errors.ts";
import { refuse, shown } from "../files.ts";
import { toNumber } from "../values.ts";
import { readXml, textIn } from "./archive-xml.ts";
import { withFile } from "./binary.ts";
import { UNIT } from "./limits.ts";
import { type Listed, readManifest } from "./manifest.ts";
import { PackedHeights } from "./packed-heights.ts";
import { type Parcel, readParcel, zonesOf } from "./parcels.ts";
import type { Reading } from "./reading.ts";
import { type Site, uuidOf } from "./site.ts";
import { samplesAcross, terrainSide } from "./sizes.ts";
import { Tar, type TarEntry } from "./tar.ts";
import type { Terrain } from "./terrain.ts";

/** A name that begins with `._` is macOS's note about the file of that name. */
const WANTED = /^(?:regions\/([^/]+)\/)?(terrains|settings|landdata)\/(?!\._)(.+)\.(\w+)$/s;

/** What has been found of one region. */
interface Found {
  name?: string;
  terrain?: Terrain;
  waterHeight?: number;
  readonly parcels: Parcel[];
}

/** Reads an archive in one pass. `archive.xml` may come last, so nothing is put in its place before the end. */
export function readArchive(file: string, reading: Reading): Site[] {
  const byDir = new Map<string, Found>();
  let manifest: Listed[] | undefined;
  withFile(file, (open) => {
    for (const entry of new Tar(file, open, reading).entries()) {
      if (entry.name === "archive.xml") manifest = readManifest(entry, reading);
      else take(entry, byDir, reading);
    }
  });
  if (!manifest) refuse(shown(file), "not an OpenSimulator archive: it has no archive.xml");
  const sites = manifest.map((listed): Site => {
    const { dir, id, x, y, size, place } = listed;
    const { name = dir || path.parse(file).name, parcels = [], ...rest } = byDir.get(dir) ?? {};
    byDir.delete(dir);
    const zones = parcels.flatMap((parcel) => zonesOf(parcel, listed, reading.warnings));
    return { ...rest, region: { name, x, y, size, ...uuidOf(id) }, place, parcels: zones };
  });
  for (const dir of byDir.keys()) {
    const where = dir ? `in ${quote(`regions/${dir}`)}` : "outside regions/";
    reading.warnings.add(shown(file), `archive.xml lists no region for the files ${where}, so they are left out`);
  }
  return sites;
}

function take(entry: TarEntry, byDir: Map<string, Found>, reading: Reading): void {
  const [, dir = "", folder, name, extension = ""] = WANTED.exec(entry.name) ?? [];
  if (!folder) return;
  if (!(folder === "terrains" ? /^[rf]32$/i : /^xml$/i).test(extension)) {
    if (folder === "terrains") reading.warnings.add(entry.place, "it is not an .r32 terrain, so it is left out");
    return;
  }
  const found = byDir.get(dir) ?? { parcels: [] };
  byDir.set(dir, found);
  if (folder === "landdata") {
    found.parcels.push(readParcel(entry, reading));
  } else if (folder === "terrains") {
    if (found.terrain) refuse(entry.place, "its region already has a terrain");
    found.terrain = readHeights(entry, reading);
    found.name = name;
  } else {
    const water = textIn(readXml(entry, "RegionSettings", reading), "Terrain/WaterHeight");
    if (water) found.waterHeight = toNumber(water, "WaterHeight", entry.place);
    found.name ??= name;
  }
}

function readHeights({ size: bytes, place, fill }: TarEntry, { totals }: Reading): Terrain {
  const across = samplesAcross(bytes, 4, place);
  const size = terrainSide(across, across, place);
  // A tiny terrain costs as much as one of a whole unit, and no region could use it.
  totals.spend("heights to decode", Math.max(size, UNIT) ** 2, place);
  const heights = new PackedHeights(size);
  const row = new Float32Array(across);
  const rowBytes = Buffer.from(row.buffer);
  for (let y = 0; y < across; y++) {
    fill(rowBytes);
    if (endianness() === "BE") rowBytes.swap32();
    heights.setRow(y, row);
  }
  return { size, place, load: () => heights };
}
