import { TIMES } from "../base/limits.ts";
import type { Handler } from "../game/handlers.ts";
import type { EnterReason, LeaveReason } from "../game/triggers.ts";
import { shapeContains } from "../geometry/shapes.ts";
import type { ZoneMembership } from "../protocol/rows/entities.ts";
import type { Location } from "../space/atlas.ts";
import { type Area, compileZone, isFor, type NamedTrigger, sameTriggers } from "../space/zones/area.ts";
import { type Crossing, Tracker } from "../space/zones/tracker.ts";
import type { ZoneSnapshot } from "../space/zones/zone-set.ts";
import { openDoor } from "./doors.ts";
import type { RegionEntity } from "./entity.ts";
import { mayEnter } from "./journeys.ts";
import type { Region } from "./region.ts";
import { runHandler } from "./run.ts";
import { settleSeats } from "./seats.ts";

/**
 * Makes the entity's zones agree with where it stands, if it is new here or the zones have changed. After a handoff
 * they already do, so nothing happens.
 */
export function reconcile(region: Region, entity: RegionEntity): void {
  const { zoneSet } = region;
  const { plan } = zoneSet;
  if (entity.plan === plan || !entity.started || !entity.present || entity.player?.gateway === null) return;
  const { x, y } = entity.body;
  const layout = plan.watchedBy(entity.type);
  const { arriving, zonesAsOfMs } = entity.where;
  if (entity.tracker?.layout !== layout) entity.tracker = layout.items.length > 0 ? new Tracker(layout, x, y) : null;
  // It comes from a worker that has heard of a change before this one, and must not be told that it was undone.
  if (zonesAsOfMs > zoneSet.asOfMs) {
    zoneSet.stale = true;
    return;
  }
  const before = entity.plan;
  entity.plan = plan;
  if (arriving || zonesAsOfMs < zoneSet.asOfMs) entity.update({ arriving: null, zonesAsOfMs: zoneSet.asOfMs });
  const here = layout.at(x, y);
  for (const member of entity.where.zones) {
    const stays = here.some(({ key, zone }) => key === member.key && sameTriggers(zone, member));
    if (!stays) leave(region, entity, member, "removed", before);
  }
  for (const area of here) enter(region, entity, area, arriving ?? "added");
  settleSeats(region, entity);
}

type Crossings = readonly Crossing<Area>[] | null;

/** What the step that the entity has just taken crosses, or false if its way is barred. */
export function probe(region: Region, entity: RegionEntity, fromX: number, fromY: number): Crossings | false {
  const { tracker, body } = entity;
  if (!tracker || (body.x === fromX && body.y === fromY)) return null;
  const crossings = tracker.step(fromX, fromY, body.x, body.y);
  if (!crossings || !entity.player) return crossings;
  const barred = ({ item, entering }: Crossing<Area>): boolean =>
    entering && !item.door && mayEnter(region, entity, region.space.name, item) !== true;
  return !crossings.some(barred) && crossings;
}

/** For an entity whose probed step has been taken back. */
export function retrace(entity: RegionEntity): void {
  entity.tracker &&= new Tracker(entity.tracker.layout, entity.body.x, entity.body.y);
}

/** Runs the triggers along a probed step. */
export function cross(region: Region, entity: RegionEntity, crossings: Crossings): void {
  if (!crossings) return;
  for (const { item, entering } of crossings) {
    const member = entity.where.zones.find(({ key }) => key === item.key);
    if (entering) enter(region, entity, item, "walked");
    else if (member) leave(region, entity, member, "walked");
  }
  settleSeats(region, entity);
}

/** Leaves every zone, except those that also cover `to`: a journey touches only its two ends. */
export function leaveZones(region: Region, entity: RegionEntity, reason: LeaveReason, to?: Location): void {
  for (const member of entity.where.zones) {
    const area = to?.space === entity.space && region.zoneSet.plan.area(member.key);
    if (!area || !shapeContains(area.shape, to.x, to.y)) leave(region, entity, member, reason);
  }
}

function enter(region: Region, entity: RegionEntity, area: Area, reason: EnterReason): void {
  const { key, zone, door } = area;
  const { zones } = entity.where;
  if (!entity.present || zones.some((member) => member.key === key)) return;
  entity.update({ zones: [...zones, { key, name: zone.name, class: zone.class, properties: zone.properties }] });
  region.touch(entity);
  region.trace("enter", entity, `${reason} ${key}`);
  fire(region, entity, area.onEnter, "enter", area, reason);
  // Only a step arms a door, so one that a player arrives on stays shut until it has stepped off.
  if (door && !door.onRequest && reason === "walked" && !entity.where.journey) openDoor(region, entity, area);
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
  region.touch(entity);
  region.trace("leave", entity, `${reason} ${key}`);
  if (key.startsWith("door")) return;
  // The leave is owed to the triggers that had the enter, whatever the zone has become.
  const versions = [before?.area(key), region.zoneSet.plan.area(key)];
  const known = versions.find((version) => version && sameTriggers(version.zone, member));
  const area = known ?? recall(region, member);
  fire(region, entity, area.onLeave, "leave", area, reason);
}

/** A zone that is gone, as far as one who was in it remembers it. */
function recall({ site }: Region, { key, ...remembered }: ZoneMembership): Area {
  const nowhere = { ...remembered, priority: 0, shape: { kind: "tiles", pieces: [] }, features: {} } as const;
  return compileZone(site.rules, key, nowhere, () => {});
}

function fire(
  region: Region,
  entity: RegionEntity,
  triggers: readonly NamedTrigger[],
  part: "enter" | "leave",
  { zone }: Area,
  reason: EnterReason | LeaveReason,
): void {
  const { site } = region;
  for (const [name, trigger] of triggers) {
    if (!isFor(trigger, entity.type)) continue;
    const handler: Handler = (me) => trigger[part]!(me as never, zone, reason as never);
    const startMs = site.host.stopwatch();
    runHandler(region, entity, handler, `triggers.${name}.${part}`);
    const ms = site.host.stopwatch() - startMs;
    if (ms >= TIMES.slowTriggerMs) site.warn(`the trigger ${name} is slow`, { zone: zone.name, ms: Math.round(ms) });
  }
}
