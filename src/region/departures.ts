import { boxContains } from "../geometry/shapes.ts";
import { keyOf, putEntity, shelfOf } from "../protocol/rows.ts";
import { hurry } from "./arrivals.ts";
import type { Entity } from "./entity.ts";
import { report, suspend, withdraw } from "./publish.ts";
import type { Region } from "./region.ts";
import { leaveZones } from "./zones.ts";

/** Hands the entity off if it has walked past the margin or has somewhere to travel to. */
export function depart(region: Region, entity: Entity): void {
  const { body, destination, hold } = entity;
  const { site } = region;
  entity.waiting = false;
  if (!destination && boxContains(region.margin, body.x, body.y)) return;
  const to = destination ? site.rules.atlas.regionOf(destination) : region.space.grid.regionAt(body.x, body.y)!.id;
  if (to !== region.id && hold) hurry(region, hold);
  // A walker can wait on this side for as long as it takes. One with a destination has left its zones
  // already, so it goes.
  else if (!destination && (site.reach(to) === undefined || region.links.isFull(to))) {
    entity.waiting = true;
    site.host.count("departures_delayed");
  } else {
    if (destination) {
      const { x, y, z, heading } = destination;
      if (destination.space !== entity.space) withdraw(region, entity);
      Object.assign(body, { x, y, z, heading, vx: 0, vy: 0, vz: 0 });
      Object.assign(entity, { space: destination.space, destination: null, stepX: 0, stepY: 0 });
      entity.moved = entity.jumped = true;
      region.touch(entity);
    }
    if (to !== region.id) handOff(region, entity, to);
  }
}

function handOff(region: Region, entity: Entity, to: string): void {
  const { site, ledger } = region;
  entity.hop++;
  const record = entity.record();
  const { epoch, serial } = region.record;
  region.corresponding = true;
  region.links.send(to, { kind: "offer", record, epoch, serial: serial + 1, jumped: entity.jumped });
  if (entity.type.stored) {
    ledger.changes.push(putEntity(record, shelfOf.arrivals(to), entity.rowTag));
    ledger.afterwards.push(() => site.tell({ kind: "fetch", region: to }));
  }
  report(region, entity, { to });
  suspend(region, entity);
  region.remove(entity);
  region.leaveTrail(entity, to);
  region.trace("depart", entity, to);
  site.host.count("handoffs");
}

export function despawn(region: Region, entity: Entity): void {
  leaveZones(region, entity, "despawned");
  if (!entity.present) return;
  const { rowTag, id } = entity;
  if (rowTag !== null) region.ledgerOf(entity).changes.push({ key: keyOf.entity(id), expect: rowTag, put: null });
  report(region, entity, { end: "despawned" });
  leaveWorld(region, entity, "despawn");
}

/** For a player that is not held. */
export function goOffline(region: Region, entity: Entity): void {
  report(region, entity, { end: "left" });
  entity.hop++;
  entity.input = {};
  entity.update({ seats: [] });
  Object.assign(entity.player!, { gateway: null, silentMs: 0 });
  region.ledger.changes.push(putEntity(entity.record(), shelfOf.offline, entity.rowTag));
  leaveWorld(region, entity, "offline");
}

function leaveWorld(region: Region, entity: Entity, step: "despawn" | "offline"): void {
  withdraw(region, entity);
  region.remove(entity);
  region.leaveTrail(entity, null);
  region.trace(step, entity);
}
