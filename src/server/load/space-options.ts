import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { InputError, messageOf, quote } from "../../base/errors.ts";
import { type OnProgress, readTerrain } from "../../formats/index.ts";
import { type Start, withAdditions } from "../../formats/start/additions.ts";
import { CONVENTION_SETTINGS } from "../../formats/world/schema.ts";
import { validate } from "../../formats/world/validate.ts";
import type { Catalog } from "../../game/catalog.ts";
import { boundsOfRooms, checkRooms } from "../../game/generators.ts";
import type { SpaceOptions } from "../../game/places.ts";
import { checkRegion, describeRegion } from "../../space/grid/regions.ts";
import type { Conventions, SpaceMap } from "../../space/map.ts";
import type { PlacedHeightfield } from "../../space/terrain/heightfield.ts";

export function pathOf(file: unknown, base: string, what: string): string {
  if (typeof file === "string") return resolve(base, file);
  if (file instanceof URL && file.protocol === "file:") return fileURLToPath(file);
  throw new InputError(`${what} must be a path or a file: URL, not ${quote(file)}`);
}

export function checkConventions(space: string, { map, conventions }: SpaceOptions): Conventions | undefined {
  if (conventions === undefined) return undefined;
  const fail = (cause: string): never => {
    throw new InputError(`the space ${quote(space)}: ${cause}`);
  };
  if (map === undefined) fail("conventions mean nothing without a map");
  const options = z.object({ conventions: CONVENTION_SETTINGS });
  const checked = validate(options, { conventions }, (_, cause) => fail(cause)).conventions;
  // A key that is set to undefined would hide a default.
  return Object.fromEntries(Object.entries(checked).filter(([, value]) => value !== undefined));
}

/** Completes `map`, which is `base` with a space's options. Their marker `start` serves a map that has no start. */
export function withWallsAndStart(base: SpaceMap, map: SpaceMap, options: SpaceOptions): SpaceMap {
  let start: Start | undefined;
  const marker = map.markers.slice(base.markers.length).findLast(({ name }) => name === "start");
  if (base.file === "") {
    const entrySource = options.regions?.length && !options.bounds ? "the first region" : "the middle of the space";
    start = { entry: map.entry, entrySource: map.rooms ? "the entry of the rooms" : entrySource };
  } else if (marker && base.entrySource === undefined) {
    const { x, y, heading } = marker;
    start = { entry: { x, y, z: marker.z, heading }, entrySource: 'the marker "start" in the space\'s options' };
  }
  return withAdditions(base, map, "the walls in the space's options", start);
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
