import type { Catalog } from "../game/catalog.ts";
import { extentOf } from "../game/solids.ts";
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
export function watchedBoxOf({ strayMetres, queryRadius, map }: Space, { box }: RegionInfo, catalog: Catalog): Box {
  // Two entities touch while their centres are still apart, and a rider may hang over the edge of the map.
  const touching = 2 * Math.max(0, ...catalog.types.map(extentOf));
  // An entity that has strayed must still know the solids that its next step can meet, whatever the query radius.
  const step = catalog.types.some(({ solid }) => solid) ? strayMetres : 0;
  const reach = grow(box, strayMetres + queryRadius + touching + step);
  return map.bounds ? overlap(reach, grow(map.bounds, strayMetres)) : reach;
}
