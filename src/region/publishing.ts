import { OP } from "../feed/ops.ts";
import { DIRTY } from "../shard/entity.ts";
import type { RegionEntity } from "./entity.ts";
import { updateOwner } from "./owner-updates.ts";
import type { Region } from "./region.ts";

/** Tells the feed, and a player's gateway, how the entity has changed in this tick. */
export function publish(region: Region, entity: RegionEntity): void {
  if (!entity.started) return;
  const { publisher } = region.context;
  const { cellMetres } = region.space;
  const [moved, jumped] = [entity.isDirty(DIRTY.pose), entity.isDirty(DIRTY.jump)];
  publishFields(region, entity);
  if (moved && entity.entry && publisher.hasLeft(entity.entry, entity.body, cellMetres)) suspend(region, entity);
  if (!entity.entry) entity.entry = publisher.enter(entity.space, cellMetres, region.id, entity, jumped);
  else if (moved) publisher.pose(entity.entry, jumped);
  if (entity.player) {
    publishNotices(region, entity);
    updateOwner(region, entity, entity.player);
  }
  entity.published();
}

/** Takes the entity out of the feed. Observers keep it until it enters again, here or elsewhere. */
export function suspend(region: Region, entity: RegionEntity, op: number = OP.moved): void {
  const { entry, body } = entity;
  publishNotices(region, entity);
  if (entry) region.context.publisher.moved(entry, body, entity.isDirty(DIRTY.jump), entity, op);
  entity.entry = null;
}

/** Takes the entity out of the feed, and out of sight. If it is `leaving` the world, observers get its last changes. */
export function withdraw(region: Region, entity: RegionEntity, leaving?: "despawn" | "offline"): void {
  const { publisher } = region.context;
  if (leaving) publishFields(region, entity);
  // An entity that has only just been handed here is still shown by those who saw it leave its last region.
  if (leaving && entity.started && entity.hop > 0) {
    entity.entry ??= publisher.enter(entity.space, region.space.cellMetres, region.id, entity, false);
  }
  publishNotices(region, entity);
  if (entity.entry) publisher.gone(entity.entry, leaving === "despawn");
  entity.entry = null;
}

function publishFields({ context }: Region, entity: RegionEntity): void {
  const { entry, type } = entity;
  const fields = entity.hasUnpublishedFields && entity.takeChangedFields(0, type.publicCount);
  if (entry && fields) context.publisher.fields(entry, fields);
  if (entry && entity.hasUnpublishedVoice) context.publisher.voice(entry);
}

function publishNotices({ context }: Region, { entry, player }: RegionEntity): void {
  if (!entry || !player?.pending.publicNotices.length) return;
  for (const notice of player.pending.publicNotices.splice(0)) context.publisher.notice(entry, notice);
}
