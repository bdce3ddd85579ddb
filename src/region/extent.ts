import type { Catalog } from "../game/catalog.ts";
import type { Box } from "../geometry/shapes.ts";
import { grow, overlap } from "../geometry/shapes.ts";
import type { RegionInfo } from "../space/grid/regions.ts";
import type { Space } from "../space/space.ts";

/** All that the entities of a region can ask about. */
export function reachOf(space: Space, { box }: RegionInfo): Box {
  const reach = grow(box, space.strayMetres + space.queryRadius);
  return space.map.bounds ? overlap(reach, space.map.bounds) : reach;
}

/** The cells of this box have every mirror that the entities of a region can find or touch. */
export function watchedBoxOf({ strayMetres, queryRadius, map }: Space, { box }: RegionInfo, { types }: Catalog): Box {
  // Two entities touch while their centres are still apart, and a rider may hang over the edge of the map.
  const reach = grow(box, strayMetres + queryRadius + 2 * Math.max(0, ...types.map(({ radius }) => radius)));
  return map.bounds ? overlap(reach, grow(map.bounds, strayMetres)) : reach;
}
