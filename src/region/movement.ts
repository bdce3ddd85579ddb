import { LIMITS, TIMES } from "../base/limits.ts";
import { boxContains } from "../geometry/shapes.ts";
import { checkSync } from "../world/handlers.ts";
import type { Entity } from "./entity.ts";
import type { Region } from "./region.ts";
import { sweep } from "./zones.ts";

/** Takes the steps of the ticks that the entity missed, on its way here or because this tick is late. */
export function makeUp(region: Region, entity: Entity): void {
  const missed = region.tick - 1 - entity.tick;
  if (missed === 0) return;
  // One that comes from a worker whose clock is a little ahead rests until this one has caught up.
  if (Math.abs(missed) * region.site.rules.catalog.tickMs > TIMES.makeUpMs) entity.tick = region.tick - 1;
  while (entity.tick < region.tick - 1) step(region, entity);
}

export function step(region: Region, entity: Entity): void {
  if (entity.tick >= region.tick) return;
  entity.tick++;
  const { body, type } = entity;
  if (!type.movement || !entity.started || !entity.present) return;
  const { x, y, z, heading } = body;
  let allowed = false;
  try {
    checkSync(type.movement.step(body, entity.input, region.stepContext));
    if (!Number.isFinite(body.x + body.y + body.z + body.heading + body.vx + body.vy + body.vz)) {
      throw new RangeError("the step left a value in the body that is not a finite number");
    }
    const free = !(entity.hold || entity.waiting) || boxContains(region.stray, body.x, body.y);
    allowed =
      free && Math.abs(body.z) <= LIMITS.coordinateMetres && boxContains(region.space.grid.extent, body.x, body.y);
  } catch (error) {
    region.site.blame(`${type.name}.movement`, entity.id, error);
  }
  if (allowed && entity.tracker && (body.x !== x || body.y !== y)) allowed = sweep(region, entity, x, y);
  if (!allowed) Object.assign(body, { x, y, z, heading, vx: 0, vy: 0, vz: 0 });
  entity.stepX = body.x - x;
  entity.stepY = body.y - y;
  if (body.x !== x || body.y !== y || body.z !== z || body.heading !== heading) entity.moved = entity.stale = true;
}
