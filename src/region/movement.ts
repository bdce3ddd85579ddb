import { LIMITS, TIMES } from "../base/limits.ts";
import { boxContains, type Pose } from "../geometry/shapes.ts";
import { checkSync } from "../world/handlers.ts";
import { isStalled } from "./arrivals.ts";
import type { Entity } from "./entity.ts";
import { ridersOf, seatOf } from "./party.ts";
import type { Region } from "./region.ts";
import { lookAhead } from "./seats.ts";
import { cross, probe, retrace } from "./zones.ts";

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
  if (entity.where.ride || !entity.started || !entity.present) return;
  if (entity.where.riders.length > 0) stepParty(region, entity);
  else if (entity.type.movement) {
    const { body } = entity;
    const { x, y, z, heading } = body;
    const crossings = propel(region, entity) && probe(region, entity, x, y);
    if (crossings === false) stay(entity, { x, y, z, heading });
    note(entity, x, y, z, heading);
    if (crossings) cross(region, entity, crossings);
    if (entity.player) lookAhead(region, entity);
  }
}

/** The step counts only if every member may take it. */
function stepParty(region: Region, vehicle: Entity): void {
  const riders = ridersOf(region, vehicle);
  if (!riders || riders.some((rider) => isStalled(region, rider))) return;
  const party = [vehicle, ...riders];
  const before = party.map(({ body }) => ({ ...body }));
  const driver = riders.find(({ where }) => where.ride!.steer);
  const moved = !vehicle.type.movement || propel(region, vehicle, driver);
  const { vx, vy, vz } = vehicle.body;
  for (const { body, where } of moved ? riders : [])
    Object.assign(body, seatOf(vehicle.body, where.ride!), { vx, vy, vz });
  const found = party.map((member, index) => moved && probe(region, member, before[index]!.x, before[index]!.y));
  const barred = found.includes(false);
  party.forEach((member, index) => {
    const { x, y, z, heading } = before[index]!;
    if (barred) stay(member, { x, y, z, heading });
    note(member, x, y, z, heading);
  });
  party.forEach((member, index) => {
    if (!barred) cross(region, member, found[index] || null);
    if (member.player) lookAhead(region, member);
  });
}

/** Runs the entity's movement, and gives whether it may be where that left it. */
function propel(region: Region, entity: Entity, driver?: Entity): boolean {
  const { body, type } = entity;
  try {
    if (driver) entity.input = type.input.check(driver.input, true);
    checkSync(type.movement!.step(body, entity.input, region.stepContext));
    if (!Number.isFinite(body.x + body.y + body.z + body.heading + body.vx + body.vy + body.vz)) {
      throw new RangeError("the step left a value in the body that is not a finite number");
    }
  } catch (error) {
    region.site.blame(`${type.name}.movement`, entity.id, error);
    return false;
  }
  const free = !(entity.hold || entity.waiting) || boxContains(region.stray, body.x, body.y);
  return free && Math.abs(body.z) <= LIMITS.coordinateMetres && region.hasGround(body.x, body.y);
}

function stay(entity: Entity, pose: Pose): void {
  Object.assign(entity.body, pose, { vx: 0, vy: 0, vz: 0 });
  retrace(entity);
}

/** Takes note of a step from this pose. */
function note(entity: Entity, x: number, y: number, z: number, heading: number): void {
  const { body } = entity;
  entity.stepX = body.x - x;
  entity.stepY = body.y - y;
  entity.stepZ = body.z - z;
  if (body.x !== x || body.y !== y || body.z !== z || body.heading !== heading) entity.moved = entity.stale = true;
}
