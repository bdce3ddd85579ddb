// How an entity leaves a region, or its place in it. Each function lets the features have their say, and then calls the kernel.

import { boxContains } from "../geometry/shapes.ts";
import { DIRTY } from "../shard/entity.ts";
import { deleteEntity, handOff, storeOffline } from "../shard/transfer/departures.ts";
import type { RegionEntity } from "./entity.ts";
import { ridersOf } from "./mount-groups.ts";
import { sendOwnerUpdate } from "./owner-updates.ts";
import { announcePresence } from "./players/presence.ts";
import { runLogout } from "./players/sessions.ts";
import { suspend, withdraw } from "./publishing.ts";
import type { Region } from "./region.ts";
import { keepReservations } from "./reservations.ts";
import { leaveHomeSpace, vacateSlot } from "./spawning/generated.ts";
import { rescue } from "./travel/rescue.ts";
import { disband } from "./vehicles/dismounting.ts";
import { leaveZones } from "./zones/membership.ts";

/** Hands the entity off, with its riders, if it has walked out of the region or has a destination elsewhere. */
export function depart(region: Region, entity: RegionEntity): void {
  const { body, destination } = entity;
  entity.waiting = false;
  if (entity.where.ride) return;
  const isInside = !region.retired && boxContains(region.margin, body.x, body.y) && region.hasGround(body.x, body.y);
  if (isInside && !destination) return;
  const { context } = region;
  const riders = ridersOf(region, entity);
  const group = [entity, ...(riders ?? [])];
  const to = context.rules.atlas.regionOf(destination ?? { space: entity.space, x: body.x, y: body.y });
  const holds = to === region.id ? [] : group.flatMap(({ hold }) => hold ?? []);
  entity.waiting = true;
  if (to === undefined) {
    for (const member of group) member.destination = null;
    rescue(region, entity);
  } else if (!riders || holds.length > 0) for (const hold of holds) region.arrivals.hurry(hold);
  // A walker can wait on this side for as long as it takes. An entity with a destination has left its zones, so it goes.
  else if (!destination && (context.reach(to) === undefined || region.links.isFull(to, entity.originator))) {
    context.host.count("departures_delayed");
  } else {
    entity.waiting = false;
    for (const member of group) {
      land(region, member);
      if (to !== region.id) handOffFromRegion(region, member, to);
      else if (destination) region.solids?.place(member);
    }
  }
}

export function land(region: Region, entity: RegionEntity): void {
  const { destination } = entity;
  if (!destination) return;
  if (destination.space !== entity.space) {
    withdraw(region, entity);
    leaveHomeSpace(region, entity);
  }
  entity.destination = null;
  entity.jumpTo(destination);
  if (boxContains(region.stray, destination.x, destination.y)) liftAboveGround(region, entity);
}

/** Nothing arrives under the terrain. */
export function liftAboveGround({ terrain, space }: Region, entity: RegionEntity): void {
  const { x, y, z } = entity.body;
  const ground = terrain && entity.space === space.name ? terrain.heightAt(x, y) : z;
  if (ground > z) entity.setBody({ z: ground });
}

export function handOffFromRegion(region: Region, entity: RegionEntity, to: string): void {
  handOff(region, entity, to, entity.isDirty(DIRTY.jump));
  sendOwnerUpdate(region, entity, { to });
  suspend(region, entity);
  region.context.handedOff(entity, region.id, to);
}

export function despawn(region: Region, entity: RegionEntity, fades: boolean): void {
  runLogout(region, entity);
  leaveZones(region, entity, "despawned");
  if (!entity.present) return;
  // A trigger has just modified the generated entity, so it stays, and enters its zones again.
  if (fades && entity.type.stored && entity.stored) {
    entity.zoneSnapshot = null;
    return;
  }
  vacateSlot(region, entity, fades);
  disband(region, entity);
  sendOwnerUpdate(region, entity, { end: "despawned" });
  keepReservations(region, entity, []);
  deleteEntity(region, entity);
  withdraw(region, entity, "despawn");
  announcePresence(region, entity, false);
}

/** For a player that is not held. */
export function takeOffline(region: Region, entity: RegionEntity): void {
  disband(region, entity);
  sendOwnerUpdate(region, entity, { end: "left" });
  entity.setInput({});
  keepReservations(region, entity, []);
  entity.player!.update({ gateway: null });
  entity.player!.silentMs = 0;
  storeOffline(region, entity);
  withdraw(region, entity, "offline");
  announcePresence(region, entity, false);
}
