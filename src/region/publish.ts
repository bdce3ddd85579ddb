import { Writer } from "../base/bytes.ts";
import { TIMES } from "../base/limits.ts";
import { OP } from "../feed/ops.ts";
import type { OwnerUpdate } from "../protocol/cluster/players.ts";
import { writeFields } from "../protocol/wire/fields.ts";
import type { PlayerState, RegionEntity } from "./entity.ts";
import { notePosition, tellOwnClient } from "./events.ts";
import { isRiding } from "./party.ts";
import type { Region } from "./region.ts";

const scratch = new Writer();

/** Tells the feed, and a player's gateway, how the entity has changed. */
export function publish(region: Region, entity: RegionEntity): void {
  if (!entity.started) return;
  const { publisher } = region.site;
  const { body, changedFields, type, player } = entity;
  const { cellMetres } = region.space;
  const left = entity.moved && entity.entry && publisher.hasLeft(entity.entry, body, cellMetres);
  if (left) suspend(region, entity);
  if (!entity.entry) entity.entry = publisher.enter(entity.space, cellMetres, region.id, entity, entity.jumped);
  else {
    if (entity.moved) publisher.pose(entity.entry, entity.jumped);
    if (changedFields) publishFields(region, entity);
  }
  // Every input attends a player, and so does each roll call, so its path is nearly straight between these.
  if (player && (entity.attended || entity.jumped)) notePosition(region, entity);
  if (player && entity.attended) {
    announce(region, entity);
    const own = changedFields !== null && [...changedFields].some((index) => index >= type.publicCount);
    const unsettled = player.carried !== isRiding(entity) || (entity.moved && keepsVelocity(entity));
    if (own || unsettled || player.reportDue || player.fullReportDue) report(region, entity, null);
    entity.attended = isPending(player) || entity.involved || keepsVelocity(entity);
  }
  entity.moved = entity.jumped = false;
  entity.changedFields = null;
}

function publishFields({ site }: Region, entity: RegionEntity): void {
  const { entry, changedFields, type } = entity;
  const open = changedFields && entity.fieldBytes(0, type.publicCount, changedFields);
  if (entry && open?.length) site.publisher.fields(entry, open);
}

/** Takes the entity out of the feed. Observers keep it until it enters again, here or elsewhere. */
export function suspend(region: Region, entity: RegionEntity, op: number = OP.moved): void {
  const { entry, body, jumped } = entity;
  announce(region, entity);
  if (entry) region.site.publisher.moved(entry, body, jumped, entity, op);
  entity.entry = null;
}

/** Takes the entity out of the feed, and out of sight. If it is `leaving` the world, observers get its last changes. */
export function withdraw(region: Region, entity: RegionEntity, leaving?: "despawn" | "offline"): void {
  const { publisher } = region.site;
  if (leaving) publishFields(region, entity);
  // One that has only just been handed here is still shown by those who saw it leave its last region.
  if (leaving && entity.started && entity.hop > 0)
    entity.entry ??= publisher.enter(entity.space, region.space.cellMetres, region.id, entity, false);
  announce(region, entity);
  if (entity.entry) publisher.gone(entity.entry, leaving === "despawn");
  entity.entry = null;
}

function announce(region: Region, { entry, player }: RegionEntity): void {
  if (!entry || !player?.publicNotices) return;
  for (const notice of player.publicNotices) region.site.publisher.notice(entry, notice);
  player.publicNotices = null;
}

/** Whether the next tick has something to do for it. */
function isPending({ commands, leaving, listAtMs, silentMs }: PlayerState): boolean {
  return commands.length > 0 || leaving || listAtMs === 0 || silentMs >= TIMES.silentDriveMs;
}

/** A client needs it to predict any step but a walk's. */
function keepsVelocity({ type: { movement } }: RegionEntity): boolean {
  return movement !== null && movement.recipe?.kind !== "walk";
}

/** The report of a handoff has no fields: it could arrive after the next region's first, which has them all. */
export function report(
  region: Region,
  entity: RegionEntity,
  last: { to?: string; end?: OwnerUpdate["end"] } | null,
): void {
  const { id, generation, hop, body, type, player, changedFields } = entity;
  if (!player?.gateway) return;
  const { login, applied, earlyTicks, kicked } = player;
  for (const notice of player.notices) tellOwnClient(region, entity, { forms: [], notice });
  for (const aside of player.asides) tellOwnClient(region, entity, { forms: [], aside });
  const full = !last && player.fullReportDue;
  let fields: Uint8Array | null = null;
  if (full || (!last?.to && changedFields)) {
    writeFields(scratch, entity.fieldBytes(type.publicCount, type.ownCount, full ? undefined : changedFields!));
    fields = scratch.take();
  }
  const carried = isRiding(entity);
  // One literal, since a spread would cost more than all the rest of an input.
  region.site.publisher.report(player.gateway, {
    id,
    generation,
    hop,
    login,
    region: last?.to ?? region.id,
    x: body.x,
    y: body.y,
    applied,
    earlyTicks,
    fields,
    full,
    velocity: keepsVelocity(entity) ? [body.vx, body.vy, body.vz] : null,
    carried,
    kicked,
    end: last?.end ?? null,
  });
  player.asides = [];
  player.notices = [];
  player.carried = carried;
  player.reportDue = player.fullReportDue = false;
}
