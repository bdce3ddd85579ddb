import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, messageOf, quote } from "../../base/errors.ts";
import { type OnProgress, readTerrain } from "../../formats/index.ts";
import type { Catalog } from "../../game/catalog.ts";
import { boundsOfRooms, checkRooms } from "../../game/generators.ts";
import type { SpaceOptions } from "../../game/places.ts";
import { checkRegion, describeRegion } from "../../space/grid/regions.ts";
import type { SpaceMap } from "../../space/map.ts";
import type { PlacedHeightfield } from "../../space/terrain/heightfield.ts";

export function pathOf(file: unknown, base: string, what: string): string {
  if (typeof file === "string") return resolve(base, file);
  if (file instanceof URL && file.protocol === "file:") return fileURLToPath(file);
  throw new InputError(`${what} must be a path or a file: URL, not ${quote(file)}`);
}

/** A map with the rooms that a space's options give it. */
export function withRooms(catalog: Catalog, map: SpaceMap, options: SpaceOptions): SpaceMap {
  if (options.rooms === undefined) return map;
  try {
    const clash = (["map", "bounds", "regions"] as const).find((key) => options[key] !== undefined);
    if (clash) throw new InputError(`they cannot be combined with ${clash}: give them an extent`);
    const rooms = checkRooms(catalog, map.name, options.rooms, map.terrain !== undefined || options.dimensions === 3);
    return { ...map, rooms, bounds: boundsOfRooms(rooms), northUp: true };
  } catch (error) {
    throw new InputError(`the rooms of the space ${quote(map.name)}: ${messageOf(error)}`, { cause: error });
  }
}

/** A map with the regions and the terrain that a space's options add to it. */
export function withRegionsAndTerrain(
  map: SpaceMap,
  options: SpaceOptions,
  base: string,
  progress?: OnProgress,
): SpaceMap {
  const { terrain, unit = 256 } = options;
  const whose = `of the space ${quote(map.name)}`;
  if (!Array.isArray(options.regions ?? [])) throw new InputError(`the regions ${whose} must be a list`);
  const pieces: PlacedHeightfield[] = [...(map.terrain ?? [])];
  const added = (options.regions ?? []).map(({ terrain: file, ...given }) => {
    const region = checkRegion(given, unit);
    if (file === undefined) return region;
    const heights = readTerrain(pathOf(file, base, `the terrain of the region ${quote(region.name)}`), progress);
    if (heights.size !== region.size) {
      throw new InputError(
        `the terrain ${quote(String(file))} is ${heights.size} m, unlike its region ${describeRegion(region)}`,
      );
    }
    pieces.push({ x: region.x, y: region.y, heights });
    return region;
  });
  const regions = map.regions || options.regions ? [...(map.regions ?? []), ...added] : undefined;
  let { bounds, entry } = map;
  const bare = options.map === undefined && !bounds;
  if (terrain !== undefined && typeof terrain !== "function") {
    if (pieces.length > 0) throw new InputError(`the terrain ${whose} is a file, but its regions have their own`);
    const heights = readTerrain(pathOf(terrain, base, `the terrain ${whose}`), progress);
    pieces.push({ x: 0, y: 0, heights });
    if (bare && !regions) {
      bounds = { minX: 0, minY: 0, maxX: heights.size, maxY: heights.size };
      entry = { x: heights.size / 2, y: heights.size / 2 };
    }
  }
  const [first] = added;
  if (bare && first) entry = { x: first.x + first.landing!.x, y: first.y + first.landing!.y, z: first.landing!.z };
  const hasTerrain = map.terrain !== undefined || terrain !== undefined || pieces.length > 0;
  const northUp = map.northUp ?? (options.map === undefined && (hasTerrain || regions !== undefined));
  return { ...map, bounds, entry, regions, terrain: hasTerrain ? pieces : undefined, northUp };
}
