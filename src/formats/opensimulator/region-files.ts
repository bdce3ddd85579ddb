import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors.ts";
import { extensionOf, isFile, readText, refuse, shown } from "../files.ts";
import { withFile } from "./heights/binary.ts";
import { openTerrain, type TerrainFile } from "./heights/terrain.ts";
import { hasSection, parseIni } from "./ini.ts";
import { type RegionReading, spendText } from "./reading.ts";
import type { RegionDefinition } from "./region-definition.ts";
import { regionOfSection } from "./region-section.ts";

const PEEK_BYTES = 64 * 1024;

/** Whether a path without a known extension is a folder or a region file. A region file may have any name. */
export function holdsRegions(file: string): boolean {
  if (isFolder(file)) return true;
  // Such as Regions.ini.example, which should be told that it has no section.
  if (/\.ini\./i.test(path.basename(file))) return true;
  try {
    return hasSection(withFile(file, (open) => open.bytesAt(0, PEEK_BYTES).toString()));
  } catch {
    return false;
  }
}

/** Reads a region file, or those of a folder. */
export function readRegionFiles(fileOrFolder: string, reading: RegionReading): RegionDefinition[] {
  const terrains = new Map<string, TerrainFile>();
  const open = (file: string): TerrainFile => {
    if (!terrains.has(file)) terrains.set(file, openTerrain(file, reading));
    return terrains.get(file)!;
  };
  return (isFolder(fileOrFolder) ? filesIn(fileOrFolder) : [fileOrFolder]).flatMap((file) => {
    spendText(isFile(file) ? statSync(file).size : 0, shown(file), reading);
    return parseIni(readText(file), file, reading).map((section) =>
      regionOfSection(section, file, reading.warnings, open),
    );
  });
}

function isFolder(file: string): boolean {
  try {
    return statSync(file).isDirectory();
  } catch {
    return false;
  }
}

function filesIn(folder: string): string[] {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch (error) {
    refuse(shown(folder), `it cannot be read: ${messageOf(error)}`);
  }
  // Skip the hidden copies that editors and macOS leave beside a file.
  const wanted = names.filter((name) => extensionOf(name) === ".ini" && !name.startsWith("."));
  if (wanted.length === 0) refuse(shown(folder), "it is a folder with no region file (.ini) in it");
  return wanted.sort().map((name) => path.join(folder, name));
}
