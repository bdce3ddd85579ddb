import type { SpaceMap } from "../../space/map.ts";
import { centreOf, FreeSpots } from "./free-spots.ts";

/** Where players arrive, and what says so. */
export type Start = Required<Pick<SpaceMap, "entry" | "entrySource">>;

/**
 * Completes `map`, which is `base` with what a world file or a space's options add to it. `source` names those. If
 * neither has a start, the entry moves to the area that the new walls and edge leave as the largest.
 */
export function withAdditions(base: SpaceMap, map: SpaceMap, source: string, start: Start | undefined): SpaceMap {
  const walls = map.walls.slice(base.walls.length);
  const { bounds } = map;
  const wallSources: SpaceMap["wallSources"] = () => [...(base.wallSources?.() ?? []), { source, walls }];
  const walled = walls.length > 0 ? { ...map, wallSources, noWallsWarning: undefined } : map;
  if (start) return { ...walled, ...start, noStartWarning: undefined };
  if (map.entrySource !== undefined || !bounds || (walls.length === 0 && bounds === base.bounds)) return walled;
  return { ...walled, entry: new FreeSpots(map.walls, bounds).inLargestArea(bounds, map.floor) ?? centreOf(bounds) };
}

/** The warnings about what a map still lacks once everything has been added to it. */
export function lackWarningsOf({ noWallsWarning, noStartWarning }: SpaceMap): string[] {
  return [noWallsWarning, noStartWarning].filter((warning) => warning !== undefined);
}
