import type { Change } from "../ports/store.ts";
import { type EntityRecord, HANDED_OFF } from "../protocol/rows/entities.ts";
import type { ProgressRecord, Stride } from "../protocol/rows/progress.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

const SHELVED_MS = 8000;

/**
 * Sees that the next commit has all that could wait until now. An entity that has only moved goes into the region's row
 * of progress. Any other gets its own row, and so does one that has come to rest since it was in there.
 */
export function noteProgress(region: Region): void {
  const strides: Stride[] = [];
  for (const entity of region.entities.values()) {
    if (!(entity.stale || entity.ahead) || entity.hold) continue;
    const { saved } = entity;
    if (entity.stale && saved && !isOverdue(region, saved) && hasOnlyMoved(entity, saved, region.space.cellMetres)) {
      strides.push(strideOf(entity));
      entity.stale = false;
      entity.ahead = true;
    } else region.touch(entity);
  }
  putProgress(region, strides);
}

/** For the very next commit. Without strides there is no row. */
export function putProgress(region: Region, strides: readonly Stride[]): void {
  const { record, progressTag: expect, progressKey: key } = region;
  const value: ProgressRecord = { serial: record.serial + 1, strides };
  const put =
    strides.length > 0
      ? { indexKey: region.indexKeys.progress, version: `${record.epoch}.${region.age}`, value }
      : null;
  region.progressTag = put?.version ?? null;
  if (put || expect !== null) region.ledger.changes.push({ key, expect, put });
}

/** Such a commit needs no other fence, since a claim deletes the row that it replaces. */
export function isOnlyProgress({ progressKey }: Region, changes: readonly Change[]): boolean {
  const only = changes.length === 1 ? changes[0] : undefined;
  return only?.key === progressKey && only.expect !== null && only.put !== null;
}

/** A handoff's row is on the shelf of arrivals, where every look at the shelves has to pass it. */
function isOverdue({ tick, site }: Region, saved: EntityRecord): boolean {
  return saved.serial === HANDED_OFF && Math.abs(tick - saved.tick) * site.rules.catalog.tickMs > SHELVED_MS;
}

/** A gateway looks for a player around the place in its own row, so that must stay `near`. */
function hasOnlyMoved(entity: RegionEntity, saved: EntityRecord, near: number): boolean {
  const { body, player } = entity;
  const was = saved.player;
  return (
    Math.abs(body.x - saved.body[0]!) < near &&
    Math.abs(body.y - saved.body[1]!) < near &&
    entity.state === saved.state &&
    entity.where === saved.whereabouts &&
    entity.timers === saved.timers &&
    entity.tasks === saved.tasks &&
    entity.started === saved.started &&
    entity.space === saved.space &&
    (!player ||
      (player.login === was!.login &&
        player.session === was!.session &&
        player.gateway === was!.gateway &&
        player.profile === was!.profile &&
        player.rested === was!.rested &&
        player.kicked === was!.kicked))
  );
}

function strideOf({ id, generation, hop, tick, player, input, body }: RegionEntity): Stride {
  const { x, y, z, heading, vx, vy, vz, pitch, roll } = body;
  const applied = player?.applied ?? 0;
  const silentMs = player?.silentMs ?? 0;
  return [id, generation, hop, tick, applied, silentMs, input, x, y, z, heading, vx, vy, vz, pitch, roll];
}
