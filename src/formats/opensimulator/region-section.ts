import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { RegionOptions } from "../../space/grid/regions.ts";
import { isRemote, refuse, resolveFrom, shown } from "../files.ts";
import { MAX_METRES } from "../limits.ts";
import { toNumber } from "../values.ts";
import type { Warnings } from "../warnings.ts";
import type { TerrainFile } from "./heights/terrain.ts";
import { UNIT } from "./limits.ts";
import { type RegionDefinition, uuidOf } from "./region-definition.ts";
import type { Section } from "./sections.ts";
import { regionSide } from "./sizes.ts";

const DEFAULT_LOCATION = "1000,1000";
const PASSWORD = /passw(or)?d|passphrase|_pass$|pwd|secret/i;
/** The keys that have a meaning, and so are not properties. */
const KEYS = [
  "Location",
  "SizeX",
  "SizeY",
  "RegionSizeX",
  "RegionSizeY",
  "RegionUUID",
  "DefaultLanding",
  "MaxAgents",
  "Terrain",
  "WaterHeight",
] as const;
const MEANINGFUL: ReadonlySet<string> = new Set(KEYS.map((key) => key.toLowerCase()));

interface Value {
  readonly key: string;
  readonly text: string;
  readonly place: string;
}

/** Makes a region of a section of a region file. */
export function regionOfSection(
  section: Section,
  file: string,
  warnings: Warnings,
  open: (file: string) => TerrainFile,
): RegionDefinition {
  const { name, settings } = section;
  const fileName = shown(file);
  const placeOf = (line: number): string => `${fileName}, line ${line}, region ${quote(name)}`;
  const get = (key: (typeof KEYS)[number]): Value | undefined => {
    const setting = settings.get(key.toLowerCase());
    const text = setting?.value.trim();
    return setting && text ? { key, text, place: placeOf(setting.line) } : undefined;
  };
  const place = placeOf(section.line);
  const [location, landing, capacity] = [get("Location"), get("DefaultLanding"), get("MaxAgents")];
  const [uuid, terrain, water] = [get("RegionUUID"), get("Terrain"), get("WaterHeight")];
  if (!location) warnings.add(place, `it has no Location, so it is put at ${DEFAULT_LOCATION}`);
  const side = (axis: "X" | "Y"): number => {
    const value = get(`Size${axis}`) ?? get(`RegionSize${axis}`);
    return value ? wholeNumber(value, MAX_METRES) : 0;
  };
  const size = regionSide(side("X"), side("Y"), place, warnings);
  const others = [...settings].filter(([key]) => !MEANINGFUL.has(key) && !PASSWORD.test(key));
  return {
    place: `${fileName}, line ${section.line}`,
    region: {
      name,
      ...originOf(location?.text ?? DEFAULT_LOCATION, location?.place ?? place),
      size,
      ...(uuid && checkedUuid(uuid, warnings)),
      ...(landing && landingOf(landing, size, warnings)),
      ...(capacity && { capacity: wholeNumber(capacity, LIMITS.capacity) }),
      properties: Object.fromEntries(others.map(([, { key, value }]) => [key, value])),
    },
    terrain: terrain && terrainOf(terrain, file, open),
    waterHeight: water && toNumber(water.text, water.key, water.place),
  };
}

function wholeNumber({ key, text, place }: Value, most: number): number {
  const number = toNumber(text, key, place);
  if (Number.isInteger(number) && number >= 0 && number <= most) return number;
  refuse(place, `${key} must be a whole number from 0 to ${most}, not ${quote(text)}`);
}

function checkedUuid({ key, text, place }: Value, warnings: Warnings): Pick<RegionOptions, "uuid"> {
  const found = uuidOf(text);
  if (!found.uuid) warnings.add(place, `${key} ${quote(text)} is not a UUID, so the region has none`);
  return found;
}

function originOf(text: string, place: string): { x: number; y: number } {
  const [, x, y] =
    /^\+?(\d+)\s*,\s*\+?(\d+)$/.exec(text) ??
    refuse(place, `Location must be two whole numbers from 0, such as ${DEFAULT_LOCATION}, not ${quote(text)}`);
  return { x: Number(x) * UNIT, y: Number(y) * UNIT };
}

function landingOf({ text, place }: Value, size: number, warnings: Warnings): Pick<RegionOptions, "landing"> {
  const parts = text.replace(/^<|>$/g, "").split(",", 4);
  const [x = NaN, y = NaN, z = NaN] = parts.map((part) => (part.trim() === "" ? NaN : Number(part)));
  const inside = x >= 0 && x < size && y >= 0 && y < size && Math.abs(z) <= MAX_METRES;
  if (parts.length === 3 && inside) return { landing: { x, y, z } };
  warnings.add(place, `DefaultLanding ${quote(text)} is not a point <x,y,z> in the region, so the centre is used`);
  return {};
}

function terrainOf({ text, place }: Value, file: string, open: (file: string) => TerrainFile): TerrainFile {
  if (isRemote(text)) refuse(place, `Terrain ${quote(text)} is remote and is not fetched`);
  if (/\p{Cc}/u.test(text)) refuse(place, `Terrain must name a file, not ${quote(text)}`);
  try {
    return open(resolveFrom(file, text));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    refuse(place, `Terrain ${error.message}`);
  }
}
