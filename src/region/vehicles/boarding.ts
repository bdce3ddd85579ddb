import { hasPassed } from "../../base/deadlines.ts";
import { InputError, quote } from "../../base/errors.ts";
import { isId } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { checkKeys, checkRange } from "../../base/options.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { RideOptions } from "../../game/handlers/me.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Ride } from "../../protocol/rows/entities.ts";
import { admitJourney, refuse } from "../admission.ts";
import type { RegionEntity } from "../entity.ts";
import { endRide, seatOf } from "../mount-groups.ts";
import type { Region } from "../region.ts";
import { setDestination } from "../relocation.ts";
import { dismount } from "./dismounting.ts";

/** Throws if the ride makes no sense, and otherwise gives the function that begins it. */
export function planRide(region: Region, entity: RegionEntity, on: unknown, options: RideOptions): () => void {
  if (!isId(on) || on === entity.id) throw new InputError(`a vehicle must be another entity's id, not ${quote(on)}`);
  if (typeOfEntity(region.context.rules.catalog, on)?.movement?.shot)
    throw new InputError("nothing can ride a projectile");
  checkKeys(options, ["offset", "steer"], "the options of a ride");
  checkKeys(options.offset ?? {}, ["x", "y", "z"], "a rider's offset");
  const most = LIMITS.riderOffsetMetres;
  const part = (axis: "x" | "y" | "z"): number =>
    checkRange(options.offset?.[axis] ?? 0, -most, most, `offset.${axis}`);
  const offset = [part("x"), part("y"), part("z")] as const;
  const ride = { on, offset, steer: Boolean(options.steer), untilMs: region.nowMs + TIMES.mountGroupMs };
  return () => {
    dismount(region, entity);
    entity.update({ ride, journey: null });
  };
}

/** Takes an entity as far towards its seat as it can go in this tick. It meets the same guards as a journey does. */
export function board(region: Region, entity: RegionEntity, ride: Ride): void {
  const vehicle = region.entities.get(ride.on);
  const fail = (reason: "full" | "timeout"): void => {
    endRide(region, entity);
    if (entity.player) refuse(region, entity, { reason, space: entity.space, area: null });
  };
  const taken = vehicle && (vehicle.where.ride || vehicle.where.riders.length >= LIMITS.ridersPerEntity);
  if (taken || entity.where.riders.length > 0) fail("full");
  else if (hasPassed(ride.untilMs!, TIMES.mountGroupMs, region.nowMs)) fail("timeout");
  else if (!vehicle) follow(region, entity, ride);
  else if (entity.hold ?? vehicle.hold) region.arrivals.hurry((entity.hold ?? vehicle.hold)!);
  else if (vehicle.started && !vehicle.destination && isNear(region, entity, vehicle.body)) {
    mount(region, entity, vehicle, ride);
  }
}

function isNear({ space }: Region, { body }: RegionEntity, { x, y, z }: Readonly<Position>): boolean {
  return (
    Math.hypot(x - body.x, y - body.y, Math.sqrt(space.depth) * (z - body.z)) <=
    space.queryRadius + LIMITS.riderOffsetMetres
  );
}

/** The entity goes to its vehicle's region without moving, and comes back by itself if it does not get on. */
function follow(region: Region, entity: RegionEntity, { on }: Ride): void {
  const { context, links, id } = region;
  const mirror = context.replica.mirrors.get(on);
  if (mirror?.space !== entity.space || mirror.region === id || !isNear(region, entity, mirror)) return;
  if (entity.hold) region.arrivals.hurry(entity.hold);
  else if (context.reach(mirror.region) && !links.isFull(mirror.region, entity.originator))
    region.handOff(entity, mirror.region);
}

function mount(region: Region, entity: RegionEntity, vehicle: RegionEntity, ride: Ride): void {
  const to = { space: entity.space, ...seatOf(vehicle.body, ride) };
  const journey = { to, instance: null, remember: false, door: null, untilMs: ride.untilMs! };
  const admitted = admitJourney(region, entity, journey);
  if (admitted === "waiting") return;
  if (admitted === false) {
    endRide(region, entity);
    return;
  }
  for (const member of [entity, vehicle]) region.persist(member);
  entity.update({ ride: { ...ride, untilMs: null } });
  // The vehicle still lists the entity if it got off while their offers were apart.
  if (!vehicle.where.riders.includes(entity.id)) vehicle.update({ riders: [...vehicle.where.riders, entity.id] });
  setDestination(region, entity, journey, admitted);
  if (entity.present) region.land(entity);
}
