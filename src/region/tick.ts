import { TIMES } from "../base/limits.ts";
import { runHandler, startEntity } from "../shard/handlers/run.ts";
import { depart } from "./departures.ts";
import type { RegionEntity } from "./entity.ts";
import { takeFlightStep, takeStep } from "./movement/steps.ts";
import { maintainSession } from "./players/sessions.ts";
import { endFlight, flyOn, isStranded } from "./projectiles/flight.ts";
import { publish } from "./publishing.ts";
import type { Region } from "./region.ts";
import { openDoor } from "./travel/doors.ts";
import { advanceJourney } from "./travel/journeys.ts";
import { passSphericalDoors } from "./travel/spherical-doors.ts";
import { board } from "./vehicles/boarding.ts";
import { awaitMissingMembers } from "./vehicles/dismounting.ts";
import { crossZones, reconcileZones } from "./zones/membership.ts";

/** One tick of a region. */
export function runTick(region: Region, tick: number, steadyMs: number): void {
  region.beginTick(tick, steadyMs);
  region.zoneSet.used = true;
  region.retired = region.space.grid.lacks(region.id);
  // The first ticks only move things on, so that the first handler's query finds its mirrors.
  region.warmUp.update();
  region.solids?.update();
  if (region.warmUp.isOver) simulate(region);
  else catchUp(region);
  for (const entity of region.entities.values()) {
    advanceJourneyOrRide(region, entity);
    if (entity.present) depart(region, entity);
  }
  region.rooms?.maintain();
  region.spawners?.maintain();
  for (const entity of region.entities.values()) publish(region, entity);
  region.solids?.published();
  region.endTick();
}

function simulate(region: Region): void {
  const { entities, arrivals, running } = region;
  for (const entity of entities.values()) {
    if ((region.instanceClosed && !entity.player) || (!running && isStranded(region, entity))) region.despawn(entity);
    else reconcileZones(region, entity);
    if (running && !arrivals.isStalled(entity)) makeUpSteps(region, entity);
  }
  startEntities(region, 1 / 2);
  region.deliverMessages();
  region.inputs.apply();
  for (const entity of region.players) maintainSession(region, entity);
  dispatchEvents(region);
  // An overloaded region goes on where it stopped, so that every entity gets its turn.
  const first = region.nextTurn;
  region.budget.beginPhase(1);
  region.nextTurn = takeTurns(region, running, first, Infinity) ?? takeTurns(region, running, 0, first) ?? 0;
  region.budget.endPhase();
  startEntities(region, 1);
  if (running) for (const entity of entities.values()) if (!arrivals.isStalled(entity)) step(region, entity);
}

/** Runs the timers and `tick` handlers of the entities at these places. Gives the place at which time ran out, if it did. */
function takeTurns(region: Region, running: boolean, from: number, to: number): number | undefined {
  const { arrivals, budget, nowMs, stepContext } = region;
  let place = -1;
  for (const entity of region.entities.values()) {
    if (++place >= to) break;
    if (place < from || !entity.started || arrivals.isStalled(entity)) continue;
    const isDue = entity.dueMs <= nowMs;
    const tick = running && entity.tick < region.tick ? entity.behaviour.tick : undefined;
    if (!isDue && !tick) continue;
    if (!budget.allows()) return place;
    if (isDue) region.timers.fire(entity, running);
    runHandler(region, entity, tick, "tick", stepContext.dt);
  }
  return undefined;
}

/** Observers have extrapolated the walkers of a region that has moved, so their stored poses would pull them back. */
function catchUp(region: Region): void {
  if (!region.running) return;
  for (const entity of region.entities.values()) {
    // An entity that is held back makes up its steps afterwards.
    if (region.arrivals.isStalled(entity) || region.solids?.holdsBack(entity)) continue;
    reconcileZones(region, entity);
    makeUpSteps(region, entity);
    step(region, entity);
  }
}

/** The entities that a `start` handler spawns wait for the next call. `part` is of the time that the tick has left. */
function startEntities(region: Region, part: number): void {
  const { budget } = region;
  const unstarted = region.unstarted();
  if (unstarted.length === 0) return;
  budget.beginPhase(part);
  for (const entity of unstarted) {
    // A player's `start` cannot wait, since it must come before `login`.
    if (entity.destination || !entity.present || (!entity.player && !budget.allows())) continue;
    startEntity(region, entity);
    reconcileZones(region, entity);
  }
  budget.endPhase();
}

/** Takes the steps of the ticks that the entity missed, on its way here or because this tick is late. */
function makeUpSteps(region: Region, entity: RegionEntity): void {
  const missed = region.tick - 1 - entity.tick;
  if (missed === 0) return;
  // An entity that comes from a worker whose clock is a little ahead rests until this worker has caught up.
  if (Math.abs(missed) * region.context.rules.catalog.tickMs > TIMES.makeUpMs) entity.tick = region.tick - 1;
  // An overloaded region has skipped those ticks to save their time. Only players, whose clients predict, make them up.
  else if (missed > 0 && region.budget.overloaded && !entity.player) entity.tick = region.tick - 1;
  while (entity.tick < region.tick - 1) step(region, entity);
}

/** Takes one movement step, and only then lets game code hear of what happened in it. */
function step(region: Region, entity: RegionEntity): void {
  if (entity.tick >= region.tick) return;
  entity.tick++;
  // A rider moves in its vehicle's step.
  if (entity.where.ride || !entity.started || !entity.present) return;
  if (entity.type.movement?.shot) {
    const { body, path, end } = flyOn(region, entity);
    takeFlightStep(region, entity, body);
    if (end || region.zoneSet.snapshot.spheres.length > 0) region.events.push({ kind: "flew", entity, path, end });
  } else takeStep(region, entity);
  dispatchEvents(region);
}

function advanceJourneyOrRide(region: Region, entity: RegionEntity): void {
  const { journey, ride, riders } = entity.where;
  if (ride || riders.length > 0) awaitMissingMembers(region, entity);
  if (entity.started && !region.arrivals.isStalled(entity)) {
    if (journey) advanceJourney(region, entity, journey);
    else if (ride && ride.untilMs !== null) board(region, entity, ride);
  }
  dispatchEvents(region);
}

/** Hands each queued event to the feature that deals with it. Those that are queued meanwhile follow in the same call. */
function dispatchEvents(region: Region): void {
  const { events } = region;
  if (events.length === 0) return;
  for (const event of events) {
    const { entity } = event;
    if (event.kind === "refused") runHandler(region, entity, entity.behaviour.refused, "refused", event.refusal);
    else if (event.kind === "hurt") runHandler(region, entity, entity.behaviour.hurt, "hurt", event.damage);
    else if (event.kind === "crossed") {
      for (const door of crossZones(region, entity, event.crossings))
        if (!entity.where.journey) openDoor(region, entity, door);
    } else {
      // A door on a projectile's way comes before whatever it would have hit beyond.
      const wentThrough = passSphericalDoors(region, entity, event.path);
      if (event.end && !wentThrough) endFlight(region, entity, event.end);
    }
  }
  events.length = 0;
}
