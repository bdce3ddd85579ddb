import { InputError } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import { clearanceOf } from "../../game/catalog.ts";
import { clamp, grow } from "../../geometry/shapes.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import { startJourney } from "../relocation.ts";

const REGIONS_TRIED = 16;

/** How often each entity has been sent away, and when it last was. */
const attempts = new WeakMap<RegionEntity, { count: number; lastMs: number }>();

/**
 * Sends an entity whose ground has been removed to the nearest region: just over the edge if that is close, and
 * otherwise to its landing. An entity that is refused there tries the next region.
 */
export function rescue(region: Region, entity: RegionEntity): void {
  const { body, space, where } = entity;
  const { count, lastMs } = attempts.get(entity) ?? { count: 0, lastMs: -Infinity };
  if (where.journey || region.steadyMs - lastMs < TIMES.retryMs) return;
  const { grid, strayMetres } = region.space;
  const nearest = grid.nearestTo(body.x, body.y, REGIONS_TRIED);
  const refuge = nearest[count % nearest.length];
  attempts.set(entity, { count: count + 1, lastMs: region.steadyMs });
  if (!refuge) return;
  const { minX, minY, maxX, maxY } = grow(refuge.box, -grid.margin);
  const edge = { x: clamp(body.x, minX, maxX), y: clamp(body.y, minY, maxY), z: body.z };
  const place = Math.hypot(edge.x - body.x, edge.y - body.y) <= strayMetres ? edge : { region: refuge.id };
  try {
    const to = region.context.rules.atlas.locate(place, clearanceOf(entity.type), { space, ...body });
    startJourney(region, entity, to, { remember: false });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}
