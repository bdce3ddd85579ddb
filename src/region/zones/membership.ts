import { TIMES } from "../../base/limits.ts";
import type { Handler } from "../../game/handlers/behaviour.ts";
import type { EnterReason, LeaveReason } from "../../game/triggers.ts";
import { shapeContains } from "../../geometry/shapes.ts";
import type { ZoneMembership } from "../../protocol/rows/entities.ts";
import { runHandler } from "../../shard/handlers/run.ts";
import type { Location } from "../../space/atlas.ts";
import type { Area, NamedTrigger } from "../../space/zones/area.ts";
import { compileZone, isFor, sameTriggers } from "../../space/zones/area.ts";
import type { Crossing } from "../../space/zones/tracker.ts";
import { ShapeTracker } from "../../space/zones/tracker.ts";
import type { ZoneSnapshot } from "../../space/zones/zone-set.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import { settleReservations } from "../reservations.ts";

/**
 * Makes the entity's memberships agree with where it stands, if it is new here or the zones have changed. After a handoff
 * they agree already, so no trigger runs.
 */
export function reconcileZones(region: Region, entity: RegionEntity): void {
  const { zoneSet } = region;
  const { snapshot } = zoneSet;
  if (entity.zoneSnapshot === snapshot || !entity.started || !entity.present || entity.player?.stored.gateway === null)
    return;
  const { x, y } = entity.body;
  const layout = snapshot.watchedBy(entity.type);
  const { arriving, zonesAsOfMs } = entity.where;
  if (entity.tracker?.layout !== layout)
    entity.tracker = layout.items.length > 0 ? new ShapeTracker(layout, x, y) : null;
  // The entity comes from a worker that heard of a change to the zones before this worker, which must not undo it.
  if (zonesAsOfMs > zoneSet.asOfMs) {
    zoneSet.stale = true;
    return;
  }
  const before = entity.zoneSnapshot;
  entity.zoneSnapshot = snapshot;
  if (arriving) entity.update({ arriving: null });
  if (zonesAsOfMs < zoneSet.asOfMs) entity.noteZonesAsOf(zoneSet.asOfMs);
  const here = layout.at(x, y);
  for (const member of entity.where.zones) {
    const stays = here.some(({ key, zone }) => key === member.key && sameTriggers(zone, member));
    if (!stays) leave(region, entity, member, "removed", before);
  }
  for (const area of here) enter(region, entity, area, arriving ?? "added");
  settleReservations(region, entity);
}

/** Runs the triggers of the zones that a step has crossed, and gives the doors that it has stepped into. */
export function crossZones(region: Region, entity: RegionEntity, crossings: readonly Crossing<Area>[]): Area[] {
  const doors: Area[] = [];
  for (const { item: area, entering } of crossings) {
    const member = entity.where.zones.find(({ key }) => key === area.key);
    if (entering) enter(region, entity, area, "walked");
    else if (member) leave(region, entity, member, "walked");
    // Only a step opens a door, so a door that a player arrives on stays shut until the player has stepped off it.
    if (entering && !member && area.door && !area.door.onRequest) doors.push(area);
  }
  settleReservations(region, entity);
  return entity.present ? doors : [];
}

/** Leaves every zone, except those that also cover `to`: a journey touches only its two ends. */
export function leaveZones(region: Region, entity: RegionEntity, reason: LeaveReason, to?: Location): void {
  for (const member of entity.where.zones) {
    const area = to?.space === entity.space && region.zoneSet.snapshot.area(member.key);
    if (!area || !shapeContains(area.shape, to.x, to.y)) leave(region, entity, member, reason);
  }
}

function enter(region: Region, entity: RegionEntity, area: Area, reason: EnterReason): void {
  const { key, zone } = area;
  const { zones } = entity.where;
  if (!entity.present || zones.some((member) => member.key === key)) return;
  entity.update({ zones: [...zones, { key, name: zone.name, class: zone.class, properties: zone.properties }] });
  region.trace("enter", entity, `${reason} ${key}`);
  runTriggers(region, entity, area.onEnter, "enter", area, reason);
}

function leave(
  region: Region,
  entity: RegionEntity,
  member: ZoneMembership,
  reason: LeaveReason,
  before?: ZoneSnapshot | null,
): void {
  const { key } = member;
  const { zones } = entity.where;
  if (!entity.present || !zones.includes(member)) return;
  entity.update({ zones: zones.filter((other) => other !== member) });
  region.trace("leave", entity, `${reason} ${key}`);
  if (key.startsWith("door")) return;
  // The leave is owed to the triggers that had the enter, whatever the zone has become.
  const versions = [before?.area(key), region.zoneSet.snapshot.area(key)];
  const known = versions.find((version) => version && sameTriggers(version.zone, member));
  const area = known ?? recall(region, member);
  runTriggers(region, entity, area.onLeave, "leave", area, reason);
}

/** Rebuilds a zone that has been removed, from what the membership remembers of it. */
function recall({ context }: Region, { key, ...remembered }: ZoneMembership): Area {
  const nowhere = { ...remembered, priority: 0, shape: { kind: "tiles", pieces: [] }, features: {} } as const;
  return compileZone(context.rules, key, nowhere, () => {});
}

function runTriggers(
  region: Region,
  entity: RegionEntity,
  triggers: readonly NamedTrigger[],
  part: "enter" | "leave",
  { zone }: Area,
  reason: EnterReason | LeaveReason,
): void {
  const { context } = region;
  for (const [name, trigger] of triggers) {
    if (!isFor(trigger, entity.type)) continue;
    const handler: Handler = (me) => trigger[part]!(me as never, zone, reason as never);
    const startMs = context.host.stopwatch();
    runHandler(region, entity, handler, `triggers.${name}.${part}`);
    const ms = context.host.stopwatch() - startMs;
    if (ms >= TIMES.slowTriggerMs) context.warn(`the trigger ${name} is slow`, { zone: zone.name, ms: Math.round(ms) });
  }
}
