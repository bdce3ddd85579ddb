// A mount group is a vehicle and its riders, each of which names the other. They are always in one region, and leave it in
// one commit, so the store never has them apart. Their offers may still arrive one by one, so a group that lacks a member
// stands still. Only a crash that loses a transient member makes it wait in vain.

import type { Attitude } from "../geometry/rotation.ts";
import { quaternionOf, rotate } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import type { Ride } from "../protocol/rows/entities.ts";
import type { Location } from "../space/atlas.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

export function isRiding({ where }: RegionEntity): boolean {
  return where.ride?.untilMs === null;
}

export function vehicleOf(region: Region, rider: RegionEntity): RegionEntity | undefined {
  const vehicle = isRiding(rider) ? region.entities.get(rider.where.ride!.on) : undefined;
  return vehicle?.where.riders.includes(rider.id) ? vehicle : undefined;
}

/** Those of its riders that are in this region. */
export function ridersHere(region: Region, vehicle: RegionEntity): readonly RegionEntity[] {
  if (vehicle.where.riders.length === 0) return [];
  const listed = vehicle.where.riders.flatMap((id) => region.entities.get(id) ?? []);
  return listed.filter((rider) => vehicleOf(region, rider) === vehicle);
}

/** All its riders, or null while one of them is missing. */
export function ridersOf(region: Region, vehicle: RegionEntity): readonly RegionEntity[] | null {
  const riders = ridersHere(region, vehicle);
  return riders.length === vehicle.where.riders.length ? riders : null;
}

export function seatOf(vehicle: Omit<Location, "space">, { offset }: Ride): Pose & Attitude {
  const { x, y, z, heading, pitch = 0, roll = 0 } = vehicle;
  const [dx, dy, dz] = rotate(quaternionOf({ heading, pitch, roll }), offset);
  return { x: x + dx, y: y + dy, z: z + dz, heading, pitch, roll };
}

/** Ends the entity's ride, or its attempt at one, and leaves it where it is. */
export function endRide(region: Region, rider: RegionEntity): void {
  const [{ ride }, vehicle] = [rider.where, vehicleOf(region, rider)];
  if (!ride) return;
  rider.update({ ride: null });
  if (!vehicle) return;
  if (ride.steer) vehicle.setInput(vehicle.type.input.initial());
  vehicle.update({ riders: vehicle.where.riders.filter((id) => id !== rider.id) });
}
