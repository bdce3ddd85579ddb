import { TIMES } from "../base/limits.ts";
import { NO_STEP } from "../feed/ops.ts";
import { type Box, boxContains } from "../geometry/shapes.ts";
import { putAlarm, wakeMsOf } from "../protocol/rows/alarms.ts";
import { HANDED_OFF, putEntity } from "../protocol/rows/entities.ts";
import { indexKeyOf, keyOf } from "../protocol/rows/rows.ts";
import { hurry } from "./arrivals.ts";
import type { RegionEntity } from "./entity.ts";
import { list } from "./listing.ts";
import { emigrate, keep, vacateSlot } from "./natives.ts";
import { disband, ridersOf } from "./party.ts";
import { runLogout } from "./players.ts";
import { report, suspend, withdraw } from "./publish.ts";
import type { Region } from "./region.ts";
import { rescue } from "./rescue.ts";
import { leaveZones } from "./zones.ts";

/** Hands the entity off, with its riders, if it has walked out of `kept` or has somewhere to travel to. */
export function depart(region: Region, entity: RegionEntity, kept: Box): void {
  const { body, destination } = entity;
  entity.waiting = false;
  if (entity.involved && entity.where.ride) return;
  if (!destination && !region.retired && boxContains(kept, body.x, body.y)) {
    if (region.hasGround(body.x, body.y)) return;
  }
  const { site } = region;
  const riders = ridersOf(region, entity);
  const party = [entity, ...(riders ?? [])];
  const to = site.rules.atlas.regionOf(destination ?? { space: entity.space, x: body.x, y: body.y });
  const holds = to === region.id ? [] : party.flatMap(({ hold }) => hold ?? []);
  entity.waiting = true;
  if (to === undefined) {
    for (const member of party) member.destination = null;
    rescue(region, entity);
  } else if (!riders || holds.length > 0) for (const hold of holds) hurry(region, hold);
  // A walker can wait on this side for as long as it takes. One with a destination has left its zones
  // already, so it goes.
  else if (!destination && (site.reach(to) === undefined || region.links.isFull(to))) {
    site.host.count("departures_delayed");
  } else {
    entity.waiting = false;
    for (const member of party) {
      land(region, member);
      if (to !== region.id) handOff(region, member, to);
    }
  }
}

/** Puts the entity at its destination, if it has one. */
export function land(region: Region, entity: RegionEntity): void {
  const { body, destination } = entity;
  if (!destination) return;
  const { space, x, y, z, heading, pitch = 0, roll = 0, velocity: [vx, vy, vz] = [0, 0, 0] } = destination;
  if (space !== entity.space) {
    withdraw(region, entity);
    emigrate(region, entity);
  }
  Object.assign(body, { x, y, z, heading, pitch, roll, vx, vy, vz });
  Object.assign(entity, { space, destination: null, rescues: 0, moved: true, jumped: true }, NO_STEP);
  if (boxContains(region.stray, x, y)) region.lift(entity);
  region.touch(entity);
}

export function handOff(region: Region, entity: RegionEntity, to: string): void {
  const { site, ledger } = region;
  keep(region, entity);
  entity.hop++;
  const record = Object.assign(entity.record(), { serial: HANDED_OFF });
  const { epoch, serial } = region.record;
  region.corresponding = true;
  const aim = { tick: region.tick, epoch: site.reach(to)?.epoch ?? 0 };
  region.links.send(to, { kind: "offer", record, epoch, serial: serial + 1, jumped: entity.jumped, aim });
  if (entity.stored) {
    const row = putEntity(record, indexKeyOf.arrivals(to), entity.rowVersion);
    ledger.changes.push(row);
    // If this worker dies before the offer has arrived, nothing else would wake the next region.
    if (wakeMsOf(site.rules, record) < Infinity) {
      ledger.changes.push(
        putAlarm(site.mint("alarm"), region.nowMs + TIMES.wakeAheadMs, { region: to, keys: [row.key] }),
      );
    }
    const landed = { id: record.id, generation: record.generation, hop: record.hop };
    ledger.afterwards.push(() => site.tell({ kind: "fetch", region: to, landed }));
  }
  report(region, entity, { to });
  suspend(region, entity);
  region.remove(entity);
  region.leaveTrail(entity, to);
  region.trace("depart", entity, to);
  site.host.count("handoffs");
  site.handedOff(entity, region.id, to);
}

/** A native that `fades` goes only because nobody is near. */
export function despawn(region: Region, entity: RegionEntity, fades = false): void {
  runLogout(region, entity);
  leaveZones(region, entity, "despawned");
  if (!entity.present) return;
  // A trigger has just changed it, so it stays, and enters its zones again.
  if (fades && entity.type.stored && entity.stored) {
    entity.plan = null;
    return;
  }
  vacateSlot(region, entity, fades);
  disband(region, entity);
  const { rowVersion, id } = entity;
  if (rowVersion !== null)
    region.ledgerOf(entity).changes.push({ key: keyOf.entity(id), expect: rowVersion, put: null });
  report(region, entity, { end: "despawned" });
  leaveWorld(region, entity, "despawn");
}

/** For a player that is not held. */
export function goOffline(region: Region, entity: RegionEntity): void {
  disband(region, entity);
  report(region, entity, { end: "left" });
  entity.hop++;
  entity.input = {};
  entity.update({ seats: [] });
  Object.assign(entity.player!, { gateway: null, silentMs: 0 });
  region.ledger.changes.push(putEntity(entity.record(), indexKeyOf.offline, entity.rowVersion));
  leaveWorld(region, entity, "offline");
}

function leaveWorld(region: Region, entity: RegionEntity, step: "despawn" | "offline"): void {
  withdraw(region, entity, step);
  region.remove(entity);
  region.leaveTrail(entity, null);
  list(region, entity, false);
  region.trace(step, entity);
}
