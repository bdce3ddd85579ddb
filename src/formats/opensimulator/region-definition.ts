import Flatbush from "flatbush";
import { quote } from "../../base/errors.ts";
import type { RegionOptions } from "../../space/grid/regions.ts";
import type { Zone } from "../../space/map.ts";
import { refuse } from "../files.ts";
import { MAX_METRES } from "../limits.ts";
import type { TerrainFile } from "./heights/terrain.ts";
import { MAX_NAME_LENGTH, UNIT } from "./limits.ts";
import { square } from "./sizes.ts";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A region with all that its file says about it. */
export interface RegionDefinition {
  readonly region: RegionOptions & { readonly size: number };
  /** Where it is defined, for a message. */
  readonly place: string;
  readonly terrain?: TerrainFile;
  readonly waterHeight?: number;
  readonly parcels?: readonly Zone[];
}

export function uuidOf(text: string): { uuid?: string } {
  return UUID.test(text) ? { uuid: text.toLowerCase() } : {};
}

/**
 * Refuses regions that are invalid, overlap or share a name. `Grid` checks this too, but cannot name the file in its
 * message.
 */
export function checkRegions(definitions: readonly RegionDefinition[]): void {
  const byName = new Map<string, RegionDefinition>();
  const index = new Flatbush(definitions.length);
  // Shrink each box by a metre, so that regions that only touch do not count as overlapping.
  const boxOf = ({ region: { x, y, size } }: RegionDefinition) => [x, y, x + size - 1, y + size - 1] as const;
  for (const definition of definitions) {
    checkSite(definition);
    const name = definition.region.name.toLowerCase();
    const namesake = byName.get(name);
    if (namesake)
      refuse(definition.place, `${described(definition)} has the name of ${described(namesake)} in ${namesake.place}`);
    byName.set(name, definition);
    index.add(...boxOf(definition));
  }
  index.finish();
  for (const definition of definitions.toReversed()) {
    const other = index
      .search(...boxOf(definition))
      .map((at) => definitions[at]!)
      .find((each) => each !== definition);
    if (other) refuse(definition.place, `${described(definition)} overlaps ${described(other)} in ${other.place}`);
  }
}

function checkSite(definition: RegionDefinition): void {
  const { region, place, terrain } = definition;
  if (region.name === "" || region.name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(region.name)) {
    refuse(place, `a region's name must have 1 to ${MAX_NAME_LENGTH} printable characters, not ${quote(region.name)}`);
  }
  if (Math.min(region.x, region.y) < 0 || Math.max(region.x, region.y) + region.size > MAX_METRES) {
    refuse(place, `${described(definition)} must lie within 0 to ${MAX_METRES / UNIT} grid units (${MAX_METRES} m)`);
  }
  if (terrain && terrain.size !== region.size) {
    refuse(place, `${described(definition)} has a terrain of ${square(terrain.size)} m, in ${terrain.place}`);
  }
}

function described({ region: { name, x, y, size } }: RegionDefinition): string {
  return `the region ${quote(name)} (${square(size)} m at ${x / UNIT},${y / UNIT})`;
}
