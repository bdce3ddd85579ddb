// A movement step. It runs no handler: what game code should hear of goes into `region.events`.

import { LIMITS } from "../../base/limits.ts";
import type { Point } from "../../geometry/shapes.ts";
import { boxContains } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import { sameValue } from "../../schema/field.ts";
import { damageAlong } from "../../space/boundaries/damage.ts";
import { advance } from "../../space/movement/advance.ts";
import { stopped } from "../../space/movement/ground.ts";
import { checkPredicted } from "../../space/movement/motion.ts";
import type { Body } from "../../space/movement/movement.ts";
import { copyBody } from "../../space/movement/movement.ts";
import type { Area } from "../../space/zones/area.ts";
import type { Crossing } from "../../space/zones/tracker.ts";
import { ShapeTracker } from "../../space/zones/tracker.ts";
import { mayEnter } from "../admission.ts";
import { MutableBody } from "../body.ts";
import type { RegionEntity } from "../entity.ts";
import { ridersOf, seatOf } from "../mount-groups.ts";
import type { Region } from "../region.ts";
import { wrapAround } from "../relocation.ts";
import { reserveAhead } from "../reservations.ts";
import { finishMotion, predictedStateOf, takeRidersMotion } from "./motion.ts";
import { reportedMovement } from "./step-reports.ts";

/** The points at which a step bounced, or why the step does not count. An entity that only has to `wait` keeps its velocity. */
type Outcome = readonly Position[] | "stop" | "wait";
type Crossings = readonly Crossing<Area>[] | null;

/** Each step is worked out in this body, and counts only when the entity takes it. */
const next = new MutableBody();

/** Moves an entity by its input, together with its riders. The step counts only if every one of them may take it. */
export function takeStep(region: Region, entity: RegionEntity): void {
  if (awaitsLogin(entity)) stay(region, entity, entity.body);
  else if (entity.where.riders.length > 0) takeGroupStep(region, entity);
  else if (!entity.type.movement) finishStep(region, entity, entity.body, null);
  else {
    const outcome = propel(region, entity);
    const crossings = typeof outcome === "object" && probeZones(region, entity, next);
    if (crossings === false) stay(region, entity, haltedBody(region, entity, outcome));
    else {
      const path = pathOf(region, entity, outcome);
      finishStep(region, entity, next, crossings);
      if (path) region.events.push({ kind: "flew", entity, path, end: null });
    }
  }
}

/** For a projectile, whose step has been worked out already. No zone keeps a projectile out. */
export function takeFlightStep(region: Region, entity: RegionEntity, body: Readonly<Body>): void {
  finishStep(region, entity, body, probeZones(region, entity, body) || null);
}

/** Such a player is in no zone yet, so a push from one of its timers would carry it past guards and capacities. */
function awaitsLogin({ player }: RegionEntity): boolean {
  return player?.stored.gateway === null;
}

function takeGroupStep(region: Region, vehicle: RegionEntity): void {
  const riders = ridersOf(region, vehicle);
  if (!riders || riders.some((rider) => region.arrivals.isStalled(rider) || awaitsLogin(rider))) return;
  const group = [vehicle, ...riders];
  const driver = riders.find(({ where }) => where.ride!.steer);
  takeRidersMotion(vehicle, riders, driver);
  copyBody(next, vehicle.body);
  const outcome = vehicle.type.movement ? propel(region, vehicle, driver) : [];
  const { vx, vy, vz } = next;
  const bodies = [{ ...next }, ...riders.map(({ where }) => ({ ...seatOf(next, where.ride!), vx, vy, vz }))];
  const crossings = group.map(
    (member, index) => typeof outcome === "object" && probeZones(region, member, bodies[index]!),
  );
  if (crossings.includes(false)) {
    // The riders rise and fall with their vehicle.
    const { z, vx, vy, vz } = haltedBody(region, vehicle, outcome);
    const rise = z - vehicle.body.z;
    for (const member of group) stay(region, member, { ...member.body, z: member.body.z + rise, vx, vy, vz });
    return;
  }
  const path = pathOf(region, vehicle, outcome);
  for (const [index, member] of group.entries()) finishStep(region, member, bodies[index]!, crossings[index] || null);
  if (path) region.events.push({ kind: "flew", entity: vehicle, path, end: null });
}

/** Works out the entity's step in `next`. */
function propel(region: Region, entity: RegionEntity, driver?: RegionEntity): Outcome {
  const { type } = entity;
  const { monitor } = region.context;
  // The built-in movements are not game code.
  const custom = type.movement!.recipe ? null : monitor.handler(type, "movement");
  copyBody(next, entity.body);
  if (custom?.isQuarantined(entity.id)) return "stop";
  if (region.solids?.holdsBack(entity)) return "wait";
  if (custom) monitor.enter(custom, entity.id);
  try {
    const steered = driver && type.input.check(driver.input, true);
    if (steered && !sameValue(steered, entity.input)) entity.setInput(steered);
    const movement = custom ? reportedMovement(entity, driver ?? entity) : type.movement!;
    const state = predictedStateOf(entity);
    const shared = region.solids?.stepContextFor(entity) ?? region.stepContext;
    const context = state ? { ...shared, state } : shared;
    const bends = advance(movement, next, entity.input, context, region.space.constraintsOf(type), entity.motion);
    if (state) checkPredicted(type.predicted, state);
    const mustWait = (entity.hold || entity.waiting) && !boxContains(region.stray, next.x, next.y);
    // A step that is refused still takes its time, or a dash against a guarded zone would never end.
    if (!mustWait) finishMotion(entity, state);
    if (Math.abs(next.z) > LIMITS.coordinateMetres) return "stop";
    if (!region.hasGround(next.x, next.y)) return wrapAround(region, entity, next) ? "wait" : "stop";
    return mustWait ? "wait" : bends;
  } catch (error) {
    region.context.reportError(`${type.name}.movement`, entity.id, error);
    // A press that makes the step fail must not come again.
    finishMotion(entity, null);
    return "stop";
  } finally {
    if (custom) monitor.leave();
  }
}

/** The edges of zones that a step to this point would cross, or false if one of those zones keeps the entity out. */
function probeZones(region: Region, entity: RegionEntity, to: Readonly<Point>): Crossings | false {
  const { tracker, body } = entity;
  if (!tracker || (to.x === body.x && to.y === body.y)) return null;
  const crossings = tracker.step(body.x, body.y, to.x, to.y);
  if (!crossings || !entity.player) return crossings;
  return (
    !crossings.some(({ item, entering }) => entering && !item.door && !mayEnter(region, entity, item)) && crossings
  );
}

/** The way from the entity to `next`. Null if the space has no spherical door that it could pass through. */
function pathOf({ zoneSet }: Region, { body }: RegionEntity, outcome: Outcome): Position[] | null {
  return zoneSet.snapshot.spheres.length > 0 && typeof outcome === "object"
    ? [{ ...body }, ...outcome, { ...next }]
    : null;
}

/** What becomes of the entity's body if the step in `next` does not count. */
function haltedBody({ stepContext }: Region, { body, type }: RegionEntity, outcome: Outcome): Readonly<Body> {
  return outcome === "wait" ? body : stopped(body, next, type.movement, stepContext);
}

/** For a step that does not count. */
function stay(region: Region, entity: RegionEntity, body: Readonly<Body>): void {
  const { tracker } = entity;
  // The tracker has followed the step.
  entity.tracker = tracker && new ShapeTracker(tracker.layout, body.x, body.y);
  finishStep(region, entity, body, null);
}

function finishStep(region: Region, entity: RegionEntity, body: Readonly<Body>, crossings: Crossings): void {
  if (crossings) region.events.push({ kind: "crossed", entity, crossings });
  if (entity.behaviour.hurt) queueDamage(region, entity, body);
  entity.stepTo(body);
  if (entity.player) reserveAhead(region, entity);
  else if (entity.type.stored && (entity.stepX !== 0 || entity.stepY !== 0)) region.persist(entity);
}

/** For the part of a step that lies beyond a damage boundary. */
function queueDamage(region: Region, entity: RegionEntity, to: Readonly<Position>): void {
  const { behaviour, body, type, where } = entity;
  const damage = damageAlong(region.space.constraintsOf(type).boundaries, body, to, region.stepContext.dt);
  if (!damage) return;
  const amount = behaviour.hurtsWhole ? Math.floor(where.wear + damage.amount) : damage.amount;
  if (behaviour.hurtsWhole) entity.update({ wear: where.wear + damage.amount - amount });
  if (amount > 0) region.events.push({ kind: "hurt", entity, damage: { ...damage, amount } });
}
