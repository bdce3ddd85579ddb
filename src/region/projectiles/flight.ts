import { InputError } from "../../base/errors.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { typeNamed } from "../../game/catalog.ts";
import { quaternionOf, rotate } from "../../geometry/rotation.ts";
import type { Box } from "../../geometry/shapes.ts";
import { clamp, grow, overlap } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Flight } from "../../protocol/rows/entities.ts";
import { runHandler } from "../../shard/handlers/run.ts";
import { advance } from "../../space/movement/advance.ts";
import type { Body } from "../../space/movement/movement.ts";
import type { RegionEntity } from "../entity.ts";
import { vehicleOf } from "../mount-groups.ts";
import { metresApart, otherOf } from "../others.ts";
import type { Region } from "../region.ts";
import { wrapAround } from "../relocation.ts";
import type { FlightEnd } from "../step-events.ts";
import type { Contact } from "../sweep.ts";
import { firstContact, isSolid, partWay } from "../sweep.ts";

/** One step of a projectile: its body afterwards, the points that it passed, and how its flight ended, if it did. */
interface FlightStep {
  readonly body: Body;
  readonly path: readonly Position[];
  readonly end: FlightEnd | null;
}

/** How far over the edge of a wrapping space a projectile goes, to be on the other side. */
const OVER_METRES = 1e-3;
const WALL: Contact = { time: 1, mirror: null };

export function checkIsProjectile({ context }: Region, name: string): void {
  if (typeNamed(context.rules.catalog, name).movement?.shot) return;
  throw new InputError(`only a projectile can be spawned asSeen, and ${name} is none`);
}

/**
 * The flight of a projectile that this entity shoots now. It passes through its shooter's mount group. With a `seenTick`
 * it begins in the past, and catches up in its first step.
 */
export function launchFrom(region: Region, shooter: RegionEntity, seenTick: number | null): Flight {
  const { id, where } = vehicleOf(region, shooter) ?? shooter;
  const spares = shooter.where.flight?.spares ?? [...new Set([shooter.id, id, ...where.riders])];
  if (seenTick === null) return { tick: region.tick, metres: 0, spares };
  // A flight meets the others as they were a tick earlier.
  return { tick: seenTick + 1, metres: 0, spares, rewoundUntil: region.tick };
}

/**
 * Works out a projectile's flight up to the time of its `tick`, but only as far as the region can see. So it may stop in the
 * middle of a step. The next region then goes on from that very moment, and each piece of its path is swept once.
 */
export function flyOn(region: Region, entity: RegionEntity): FlightStep {
  const { context, space, stepContext } = region;
  const { type, behaviour, where } = entity;
  const body = { ...entity.body };
  const { catalog } = context.rules;
  const [movement, { radius }] = [type.movement!, type];
  const { speed, range } = movement.shot!;
  const flight: Flight = where.flight ?? { tick: entity.tick - 1, metres: 0, spares: [] };
  const path: Position[] = [{ ...body }];
  if (where.journey || entity.destination || !region.warmUp.isOver) return { body, path, end: null };
  if (Math.abs(entity.tick - flight.tick) * catalog.tickMs > TIMES.lateShotMs) return { body, path, end: "spent" };
  if (body.vx === 0 && body.vy === 0 && body.vz === 0) {
    [body.vx, body.vy, body.vz] = rotate(quaternionOf(body), [speed, 0, 0]);
  }
  const types = behaviour.hits?.map((name) => typeNamed(catalog, name)) ?? catalog.types.filter(isSolid);
  const ignore = [entity.id, ...flight.spares];
  const { bounds } = space.map;
  const field = bounds ? overlap(region.stray, grow(bounds, OVER_METRES)) : region.stray;
  let { tick, metres } = flight;
  let contact: Contact | null = null;
  let out = false;

  while (tick < entity.tick && metres < range && !contact && !out) {
    const whole = Math.floor(tick) + 1;
    const perTick = Math.hypot(body.vx, body.vy, body.vz) * stepContext.dt;
    const [toEdge, toEnd] = [secondsWithin(field, body) / stepContext.dt, (range - metres) / perTick];
    const span = Math.min(whole - tick, toEdge, toEnd, space.strayMetres / perTick);
    let from: Position = { x: body.x, y: body.y, z: body.z };
    const partial = { ...stepContext, dt: span * stepContext.dt };
    const bounces = advance(movement, body, entity.input, partial, space.constraintsOf(type));
    const legs = [...bounces, { x: body.x, y: body.y, z: body.z }];
    const asSeen = context.rewind !== null && tick < (flight.rewoundUntil ?? 0);
    const start = asSeen ? tick - 1 : tick;
    for (const [index, to] of legs.entries()) {
      const ticks = [start + (span * index) / legs.length, start + (span * (index + 1)) / legs.length] as const;
      const solidTicks = asSeen ? ([flight.rewoundUntil!, flight.rewoundUntil!] as const) : ticks;
      contact = firstContact(region, { from, to, radius, types, ignore, height: 0, ticks, asSeen, solidTicks });
      const reached = contact ? partWay(from, to, contact.time) : to;
      metres += Math.hypot(reached.x - from.x, reached.y - from.y, reached.z - from.z);
      path.push(reached);
      from = reached;
      if (contact) break;
    }
    Object.assign(body, from);
    if (!contact && span === toEnd) metres = range;
    out = span === toEdge;
    tick = span === whole - tick ? whole : tick + span;
  }

  body.heading = body.vx === 0 && body.vy === 0 ? body.heading : Math.atan2(body.vy, body.vx);
  body.pitch = Math.atan2(body.vz, Math.hypot(body.vx, body.vy));
  entity.update({ flight: { ...flight, tick, metres } });
  if (!contact && !region.hasGround(body.x, body.y)) {
    if (!wrapAround(region, entity, body)) contact = WALL;
    else if (bounds) {
      body.x = clamp(body.x, bounds.minX, bounds.maxX - OVER_METRES);
      body.y = clamp(body.y, bounds.minY, bounds.maxY - OVER_METRES);
    }
  }
  if (!contact)
    return { body, path, end: metres >= range || Math.abs(body.z) > LIMITS.coordinateMetres ? "spent" : null };
  const other = contact.mirror && otherOf(contact.mirror, metresApart(space, body, contact.mirror));
  return { body, path, end: { x: body.x, y: body.y, z: body.z, distance: metres, entity: other } };
}

/** The projectile goes even if its handler throws, so that it cannot hit again. */
export function endFlight(region: Region, entity: RegionEntity, end: FlightEnd): void {
  const { flight } = entity.where;
  if (end !== "spent") {
    if (flight && end.entity) {
      // A projectile that its handler spawns begins inside the entity that was hit, and must pass through that entity.
      const spares = [...flight.spares.slice(0, LIMITS.sparedPerShot - 1), end.entity.id];
      entity.update({ flight: { ...flight, spares } });
    }
    runHandler(region, entity, entity.behaviour.hit, "hit", end);
  }
  if (entity.present) region.despawn(entity);
}

/** For a region with no player near. A projectile that has flown out of everybody's sight is not worth storing. */
export function isStranded({ context, tick }: Region, { where: { flight } }: RegionEntity): boolean {
  return flight !== undefined && (tick - flight.tick) * context.rules.catalog.tickMs > TIMES.makeUpMs;
}

function secondsWithin({ minX, minY, maxX, maxY }: Box, { x, y, vx, vy }: Readonly<Body>): number {
  const alongX = vx === 0 ? Infinity : ((vx > 0 ? maxX : minX) - x) / vx;
  const alongY = vy === 0 ? Infinity : ((vy > 0 ? maxY : minY) - y) / vy;
  return Math.max(0, Math.min(alongX, alongY));
}
