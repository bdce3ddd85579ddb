import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { messageOf, quote } from "../../base/errors.ts";
import { extensionOf, isFile, readText, refuse, shown } from "../files.ts";
import { withFile } from "./heights/binary.ts";
import { openTerrain, type TerrainFile } from "./heights/terrain.ts";
import { hasSection, parseIni } from "./ini.ts";
import { type RegionReading, spendText } from "./reading.ts";
import type { RegionDefinition } from "./region-definition.ts";
import { regionOfSection } from "./region-section.ts";
import { hasXmlRegion, isXml, parseRegionXml } from "./region-xml.ts";

const PEEK_BYTES = 64 * 1024;

/** Whether a path without a known extension is a folder or a region file. A region file may have any name. */
export function holdsRegions(file: string): boolean {
  if (isFolder(file)) return true;
  // Such as Regions.ini.example, which should be told that it has no section.
  if (/\.ini\./i.test(path.basename(file))) return true;
  return hasSection(startOf(file)) || holdsXmlRegions(file);
}

export function holdsXmlRegions(file: string): boolean {
  return hasXmlRegion(startOf(file));
}

function startOf(file: string): string {
  try {
    return withFile(file, (open) => open.bytesAt(0, PEEK_BYTES).toString());
  } catch {
    return "";
  }
}

/** Reads a region file, or those of a folder. */
export function readRegionFiles(fileOrFolder: string, reading: RegionReading): RegionDefinition[] {
  const terrains = new Map<string, TerrainFile>();
  const open = (file: string): TerrainFile => {
    if (!terrains.has(file)) terrains.set(file, openTerrain(file, reading));
    return terrains.get(file)!;
  };
  const { warnings } = reading;
  const inIniFiles = new Set<string>();
  return (isFolder(fileOrFolder) ? filesIn(fileOrFolder, reading) : [fileOrFolder]).flatMap((file) => {
    spendText(isFile(file) ? statSync(file).size : 0, shown(file), reading);
    const text = readText(file);
    const xml = isXml(text);
    return (xml ? parseRegionXml : parseIni)(text, file, reading).flatMap((section) => {
      const name = section.name.toLowerCase();
      if (!xml) inIniFiles.add(name);
      if (!xml || !inIniFiles.has(name)) return regionOfSection(section, file, warnings, open);
      // A grid that moved to .ini files often keeps the XML that they replaced.
      warnings.add(shown(file), `the region ${quote(section.name)} is ignored, since an .ini file has it too`);
      return [];
    });
  });
}

function isFolder(file: string): boolean {
  try {
    return statSync(file).isDirectory();
  } catch {
    return false;
  }
}

/** The .ini files, and then the XML region files. */
function filesIn(folder: string, { warnings }: RegionReading): string[] {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch (error) {
    refuse(shown(folder), `it cannot be read: ${messageOf(error)}`);
  }
  // Skip the hidden copies that editors and macOS leave beside a file.
  const files = names
    .filter((name) => !name.startsWith("."))
    .sort()
    .map((name) => path.join(folder, name));
  const wanted = files.filter((file) => extensionOf(file) === ".ini");
  for (const file of files.filter((each) => extensionOf(each) === ".xml")) {
    if (holdsXmlRegions(file)) wanted.push(file);
    else warnings.add(shown(file), "it is ignored, since it is not a region file in UTF-8");
  }
  if (wanted.length === 0) refuse(shown(folder), "it is a folder with no region file (.ini or .xml) in it");
  return wanted;
}
