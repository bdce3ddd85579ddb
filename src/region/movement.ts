import { LIMITS, TIMES } from "../base/limits.ts";
import { boxContains } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import { advance } from "../space/movement/advance.ts";
import { type Body, copyBody } from "../space/movement/movement.ts";
import { isStalled } from "./arrivals.ts";
import type { RegionEntity } from "./entity.ts";
import { keep } from "./natives.ts";
import { ridersOf, seatOf } from "./party.ts";
import { endFlight, flyOn } from "./projectiles.ts";
import type { Region } from "./region.ts";
import { lookAhead } from "./seats.ts";
import { hurt, passDoors } from "./spheres.ts";
import { wrapAround } from "./steps.ts";
import { cross, probe, retrace } from "./zones.ts";

/** The points at which a step bounced, or why it does not count. One that only has to `wait` keeps its velocity. */
type Outcome = readonly Position[] | "stop" | "wait";

const start: Body = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, roll: 0, vx: 0, vy: 0, vz: 0 };

/** Takes the steps of the ticks that the entity missed, on its way here or because this tick is late. */
export function makeUp(region: Region, entity: RegionEntity): void {
  const missed = region.tick - 1 - entity.tick;
  if (missed === 0) return;
  // One that comes from a worker whose clock is a little ahead rests until this one has caught up.
  if (Math.abs(missed) * region.site.rules.catalog.tickMs > TIMES.makeUpMs) entity.tick = region.tick - 1;
  while (entity.tick < region.tick - 1) step(region, entity);
}

export function step(region: Region, entity: RegionEntity): void {
  if (entity.tick >= region.tick) return;
  entity.tick++;
  if ((entity.involved && entity.where.ride) || !entity.started || !entity.present) return;
  if (entity.type.movement?.shot) stepProjectile(region, entity);
  else if (entity.involved && entity.where.riders.length > 0) stepParty(region, entity);
  else if (entity.type.movement) {
    copyBody(start, entity.body);
    const outcome = propel(region, entity);
    const crossings = typeof outcome === "object" && probe(region, entity, start.x, start.y);
    if (crossings === false) stay(entity, start, outcome === "wait");
    note(entity, start);
    if (crossings) cross(region, entity, crossings);
    if (crossings !== false) tryDoors(region, entity, start, outcome);
    finish(region, entity, start);
  } else finish(region, entity, entity.body);
}

function stepProjectile(region: Region, entity: RegionEntity): void {
  const before = { ...entity.body };
  const { bends, end } = flyOn(region, entity);
  const crossings = probe(region, entity, before.x, before.y);
  note(entity, before);
  if (crossings) cross(region, entity, crossings);
  const { journey } = entity.where;
  tryDoors(region, entity, before, bends);
  finish(region, entity, before);
  // A door on its way comes before whatever it would have met beyond.
  if (end && entity.present && entity.where.journey === journey) endFlight(region, entity, end);
}

/** The step counts only if every member may take it. */
function stepParty(region: Region, vehicle: RegionEntity): void {
  const riders = ridersOf(region, vehicle);
  if (!riders || riders.some((rider) => isStalled(region, rider))) return;
  const party = [vehicle, ...riders];
  const before = party.map(({ body }) => ({ ...body }));
  const driver = riders.find(({ where }) => where.ride!.steer);
  const outcome = vehicle.type.movement ? propel(region, vehicle, driver) : [];
  const moved = typeof outcome === "object";
  const { vx, vy, vz } = vehicle.body;
  for (const { body, where } of moved ? riders : [])
    Object.assign(body, seatOf(vehicle.body, where.ride!), { vx, vy, vz });
  const found = party.map((member, index) => moved && probe(region, member, before[index]!.x, before[index]!.y));
  const barred = found.includes(false);
  party.forEach((member, index) => {
    if (barred) stay(member, before[index]!, outcome === "wait");
    note(member, before[index]!);
  });
  party.forEach((member, index) => {
    if (!barred) cross(region, member, found[index] || null);
    finish(region, member, before[index]!);
  });
  if (!barred) tryDoors(region, vehicle, before[0]!, outcome);
}

function propel(region: Region, entity: RegionEntity, driver?: RegionEntity): Outcome {
  const { body, type } = entity;
  try {
    if (driver) entity.input = type.input.check(driver.input, true);
    const bends = advance(type.movement!, body, entity.input, region.stepContext, region.space.confinesOf(type));
    if (Math.abs(body.z) > LIMITS.coordinateMetres) return "stop";
    if (!region.hasGround(body.x, body.y)) return wrapAround(region, entity) ? "wait" : "stop";
    return (entity.hold || entity.waiting) && !boxContains(region.stray, body.x, body.y) ? "wait" : bends;
  } catch (error) {
    region.site.blame(`${type.name}.movement`, entity.id, error);
    return "stop";
  }
}

function stay(entity: RegionEntity, before: Readonly<Body>, waiting: boolean): void {
  const { body } = entity;
  copyBody(body, before);
  if (!waiting) body.vx = body.vy = body.vz = 0;
  retrace(entity);
}

/** Takes note of a step from this pose. */
function note(entity: RegionEntity, { x, y, z, heading, pitch, roll }: Readonly<Body>): void {
  const { body } = entity;
  entity.stepX = body.x - x;
  entity.stepY = body.y - y;
  entity.stepZ = body.z - z;
  const turned = body.heading !== heading || body.pitch !== pitch || body.roll !== roll;
  if (turned || body.x !== x || body.y !== y || body.z !== z) entity.moved = entity.stale = true;
}

function tryDoors(region: Region, entity: RegionEntity, from: Readonly<Position>, outcome: Outcome): void {
  if (region.zoneSet.plan.spheres.length === 0 || typeof outcome !== "object") return;
  passDoors(region, entity, [from, ...outcome, entity.body]);
}

function finish(region: Region, entity: RegionEntity, from: Readonly<Position>): void {
  if (entity.behaviour.hurt) hurt(region, entity, from);
  if (entity.player) lookAhead(region, entity);
  else if (entity.type.stored && (entity.stepX !== 0 || entity.stepY !== 0)) keep(region, entity);
}
