import { TIMES } from "../base/limits.ts";
import { clearanceOf } from "../game/catalog.ts";
import { type Attitude, quaternionOf, rotate } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import type { Ride } from "../protocol/rows/entities.ts";
import type { Location } from "../space/atlas.ts";
import { confine } from "../space/boundaries/confine.ts";
import type { RegionEntity } from "./entity.ts";
import { setOut } from "./journeys.ts";
import type { Region } from "./region.ts";

/**
 * A party is a vehicle and its riders, each of which names the other. They are always in one region, and leave it in
 * one commit, so the store never has them apart. Their offers may still come one by one, so a party that lacks a
 * member stands still. Only a crash that loses a transient member makes it wait in vain.
 */
const NOBODY: readonly RegionEntity[] = [];
const STEP_OFF_METRES = 8;

export function isRiding({ where }: RegionEntity): boolean {
  return where.ride?.untilMs === null;
}

export function vehicleOf(region: Region, rider: RegionEntity): RegionEntity | undefined {
  const vehicle = isRiding(rider) ? region.entities.get(rider.where.ride!.on) : undefined;
  return vehicle?.where.riders.includes(rider.id) ? vehicle : undefined;
}

function ridersHere(region: Region, vehicle: RegionEntity): readonly RegionEntity[] {
  if (vehicle.where.riders.length === 0) return NOBODY;
  const listed = vehicle.where.riders.flatMap((id) => region.entities.get(id) ?? []);
  return listed.filter((rider) => vehicleOf(region, rider) === vehicle);
}

/** Null while one is missing. */
export function ridersOf(region: Region, vehicle: RegionEntity): readonly RegionEntity[] | null {
  const riders = ridersHere(region, vehicle);
  return riders.length === vehicle.where.riders.length ? riders : null;
}

/** A rider's vehicle, or a vehicle's riders. */
export function matesOf(region: Region, entity: RegionEntity): readonly RegionEntity[] {
  const vehicle = vehicleOf(region, entity);
  return vehicle ? [vehicle] : ridersHere(region, entity);
}

export function seatOf(vehicle: Omit<Location, "space">, { offset }: Ride): Pose & Attitude {
  const { x, y, z, heading, pitch = 0, roll = 0 } = vehicle;
  const [dx, dy, dz] = rotate(quaternionOf({ heading, pitch, roll }), offset);
  return { x: x + dx, y: y + dy, z: z + dz, heading, pitch, roll };
}

/** Gives up on a vehicle or a rider that has been missing for too long, or is here and has left the party. */
export function gather(region: Region, entity: RegionEntity): void {
  const mates = matesOf(region, entity);
  const named = isRiding(entity) ? [entity.where.ride!.on] : entity.where.riders;
  if (mates.length === named.length || entity.hold || mates.some(({ hold }) => hold)) {
    entity.missingMs = 0;
    return;
  }
  entity.missingMs += region.site.rules.catalog.tickMs;
  // One that is held may be an old copy, with the true one still to come.
  const awaited = named.some((id) => region.entities.get(id)?.hold !== null);
  if (awaited && entity.missingMs < TIMES.partyMs) return;
  if (isRiding(entity)) dismount(region, entity);
  else {
    entity.input = entity.type.input.initial();
    entity.update({ riders: mates.map(({ id }) => id) });
    region.touch(entity);
  }
}

/** Ends the entity's ride, or its attempt at one, and leaves it where it is. */
export function untie(region: Region, rider: RegionEntity): void {
  const [{ ride }, vehicle] = [rider.where, vehicleOf(region, rider)];
  if (!ride) return;
  rider.update({ ride: null });
  region.touch(rider);
  if (!vehicle) return;
  if (ride.steer) vehicle.input = vehicle.type.input.initial();
  vehicle.update({ riders: vehicle.where.riders.filter((id) => id !== rider.id) });
  region.touch(vehicle);
}

/** A seat may hang over a wall or a boundary, so the rider ends up as near to it as it could have walked from the vehicle. */
export function dismount(region: Region, rider: RegionEntity): void {
  const [riding, vehicle] = [isRiding(rider), vehicleOf(region, rider)];
  const { body, space } = rider;
  const [{ walls }, radius] = [region.space, clearanceOf(rider.type)];
  const up = rider.where.ride?.offset[2] ?? 0;
  untie(region, rider);
  if (!riding || rider.destination || rider.where.journey) return;
  const spot = { ...(vehicle?.body ?? body) };
  region.space.slide(spot, body.x - spot.x, body.y - spot.y, radius);
  const { boundaries, level } = region.space.confinesOf(rider.type);
  spot.z = body.z - up;
  confine(boundaries, spot, vehicle?.body ?? body, level);
  const free = walls.nearestFree(spot.x, spot.y, radius, STEP_OFF_METRES);
  Object.assign(body, { z: spot.z, vx: 0, vy: 0, vz: 0 });
  rider.moved = true;
  if (free && Math.hypot(free.x - body.x, free.y - body.y) > 1e-7) {
    setOut(region, rider, { space, ...free, z: body.z, heading: body.heading }, { remember: false });
  }
}

/** For an entity that is leaving the world. */
export function disband(region: Region, entity: RegionEntity): void {
  for (const rider of ridersHere(region, entity)) dismount(region, rider);
  dismount(region, entity);
  if (entity.where.riders.length > 0) entity.update({ riders: [] });
}
