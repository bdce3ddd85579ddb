import { InputError } from "../base/errors.ts";
import { TIMES } from "../base/limits.ts";
import { clearanceOf } from "../game/catalog.ts";
import { clamp, grow } from "../geometry/shapes.ts";
import type { RegionEntity } from "./entity.ts";
import { setOut } from "./journeys.ts";
import type { Region } from "./region.ts";

const REGIONS_TRIED = 16;

/**
 * Sends an entity whose ground has been removed to the nearest region: just over the edge if that is close, and
 * otherwise to its landing. One that is refused there tries the next.
 */
export function rescue(region: Region, entity: RegionEntity): void {
  const { body, space, where } = entity;
  if (where.journey || region.steadyMs - entity.rescuedMs < TIMES.retryMs) return;
  const { grid, strayMetres } = region.space;
  const nearest = grid.nearestTo(body.x, body.y, REGIONS_TRIED);
  const haven = nearest[entity.rescues++ % nearest.length];
  entity.rescuedMs = region.steadyMs;
  if (!haven) return;
  const { minX, minY, maxX, maxY } = grow(haven.box, -grid.margin);
  const edge = { x: clamp(body.x, minX, maxX), y: clamp(body.y, minY, maxY), z: body.z };
  const place = Math.hypot(edge.x - body.x, edge.y - body.y) <= strayMetres ? edge : { region: haven.id };
  try {
    const to = region.site.rules.atlas.locate(place, clearanceOf(entity.type), { space, ...body });
    setOut(region, entity, to, { remember: false });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}
