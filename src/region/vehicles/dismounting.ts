import { TIMES } from "../../base/limits.ts";
import { clearanceOf } from "../../game/catalog.ts";
import { confine } from "../../space/boundaries/confine.ts";
import type { RegionEntity } from "../entity.ts";
import { endRide, isRiding, ridersHere, vehicleOf } from "../mount-groups.ts";
import type { Region } from "../region.ts";
import { startJourney } from "../relocation.ts";

const STEP_OFF_METRES = 8;

/** How long each entity has waited for its vehicle or for a rider. */
const waitedMs = new WeakMap<RegionEntity, number>();

/** Gives up on a vehicle or a rider that has been missing for too long, or that is here and has left the group. */
export function awaitMissingMembers(region: Region, entity: RegionEntity): void {
  const vehicle = vehicleOf(region, entity);
  const here = vehicle ? [vehicle] : ridersHere(region, entity);
  const named = isRiding(entity) ? [entity.where.ride!.on] : entity.where.riders;
  if (here.length === named.length || entity.hold || here.some(({ hold }) => hold)) {
    waitedMs.delete(entity);
    return;
  }
  const ms = (waitedMs.get(entity) ?? 0) + region.context.rules.catalog.tickMs;
  waitedMs.set(entity, ms);
  // A member that is held may be an old copy, with the true one still to come.
  const mayCome = named.some((id) => region.entities.get(id)?.hold !== null);
  if (mayCome && ms < TIMES.mountGroupMs) return;
  if (isRiding(entity)) dismount(region, entity);
  else {
    entity.setInput(entity.type.input.initial());
    entity.update({ riders: here.map(({ id }) => id) });
  }
}

/** A seat may hang over a wall, a solid or a boundary, so the rider ends up as near to it as it could have walked from the vehicle. */
export function dismount(region: Region, rider: RegionEntity): void {
  const [riding, vehicle] = [isRiding(rider), vehicleOf(region, rider)];
  const { body, space } = rider;
  const [{ walls }, radius] = [region.space, clearanceOf(rider.type)];
  const up = rider.where.ride?.offset[2] ?? 0;
  endRide(region, rider);
  if (!riding || rider.destination || rider.where.journey) return;
  const spot = { ...(vehicle?.body ?? body) };
  const [dx, dy] = [body.x - spot.x, body.y - spot.y];
  region.space.slide(spot, dx, dy, radius, region.solids?.wallsFor(rider, spot, Math.hypot(dx, dy) + radius));
  const { boundaries, level } = region.space.constraintsOf(rider.type);
  spot.z = body.z - up;
  confine(boundaries, spot, vehicle?.body ?? body, level);
  const clear = walls.nearestFree(spot.x, spot.y, radius, STEP_OFF_METRES);
  const free = clear && (region.solids?.freeSpot(rider, { ...clear, z: spot.z }) ?? clear);
  rider.setBody({ z: spot.z, vx: 0, vy: 0, vz: 0 });
  if (free && Math.hypot(free.x - body.x, free.y - body.y) > 1e-7) {
    startJourney(region, rider, { space, x: free.x, y: free.y, z: body.z, heading: body.heading }, { remember: false });
  }
}

/** For an entity that is leaving the world. */
export function disband(region: Region, entity: RegionEntity): void {
  for (const rider of ridersHere(region, entity)) dismount(region, rider);
  dismount(region, entity);
  if (entity.where.riders.length > 0) entity.update({ riders: [] });
}
