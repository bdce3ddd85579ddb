import { quote } from "../../base/errors.ts";
import type { RegionOptions } from "../../grid/regions.ts";
import type { Zone } from "../../world/map.ts";
import { refuse } from "../files.ts";
import { MAX_METRES } from "../limits.ts";
import { MAX_NAME_LENGTH, UNIT } from "./limits.ts";
import { square } from "./sizes.ts";
import type { Terrain } from "./terrain.ts";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A region with all that its file says about it. */
export interface Site {
  readonly region: RegionOptions & { readonly size: number };
  /** Where it is defined, for a message. */
  readonly place: string;
  readonly terrain?: Terrain;
  readonly waterHeight?: number;
  readonly parcels?: readonly Zone[];
}

export function uuidOf(text = ""): { uuid?: string } {
  return UUID.test(text) ? { uuid: text.toLowerCase() } : {};
}

/** Refuses regions that are wrong in themselves, overlap or share a name. */
export function checkSites(sites: readonly Site[]): void {
  const byName = new Map<string, Site>();
  const overlaps = new Overlaps();
  for (const site of sites) {
    checkSite(site);
    const name = site.region.name.toLowerCase();
    const namesake = byName.get(name);
    if (namesake) refuse(site.place, `${described(site)} has the name of ${described(namesake)} in ${namesake.place}`);
    byName.set(name, site);
    const other = overlaps.add(site);
    if (other) refuse(site.place, `${described(site)} overlaps ${described(other)} in ${other.place}`);
  }
}

function checkSite(site: Site): void {
  const { region, place, terrain } = site;
  if (region.name === "" || region.name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(region.name)) {
    refuse(place, `a region's name must have 1 to ${MAX_NAME_LENGTH} printable characters, not ${quote(region.name)}`);
  }
  if (Math.min(region.x, region.y) < 0 || Math.max(region.x, region.y) + region.size > MAX_METRES) {
    refuse(place, `${described(site)} must lie within 0 to ${MAX_METRES / UNIT} grid units (${MAX_METRES} m)`);
  }
  if (terrain && terrain.size !== region.size) {
    refuse(place, `${described(site)} has a terrain of ${square(terrain.size)} m, in ${terrain.place}`);
  }
}

function described({ region: { name, x, y, size } }: Site): string {
  return `the region ${quote(name)} (${square(size)} m at ${x / UNIT},${y / UNIT})`;
}

/** Buckets of 8 × 8 units: the largest region is in 25, and none holds more than 64 regions that do not overlap. */
class Overlaps {
  static readonly #SIDE = 8 * UNIT;
  readonly #buckets = new Map<string, Site[]>();

  /** Returns an earlier region that it overlaps. */
  add(site: Site): Site | undefined {
    const side = Overlaps.#SIDE;
    const { x, y, size } = site.region;
    const meets = ({ region: other }: Site): boolean =>
      other.x < x + size && x < other.x + other.size && other.y < y + size && y < other.y + other.size;
    for (let row = Math.floor(y / side); row * side < y + size; row++) {
      for (let column = Math.floor(x / side); column * side < x + size; column++) {
        const key = `${column},${row}`;
        const bucket = this.#buckets.get(key) ?? [];
        const other = bucket.find(meets);
        if (other) return other;
        this.#buckets.set(key, [...bucket, site]);
      }
    }
    return undefined;
  }
}
