import type { EntityRecord } from "../protocol/entity-rows.ts";
import type { ProgressRecord, Stride } from "../protocol/progress.ts";
import { keyOf, shelfOf } from "../protocol/rows.ts";
import type { Entity } from "./entity.ts";
import type { Region } from "./region.ts";

/**
 * Sees that the next commit has all that could wait until now. An entity that has only moved goes into the region's row
 * of progress. Any other gets its own row, and so does one that has come to rest since it was in there.
 */
export function noteProgress(region: Region): void {
  const strides: Stride[] = [];
  for (const entity of region.entities.values()) {
    if (!(entity.stale || entity.ahead) || entity.hold) continue;
    if (entity.stale && entity.saved && hasOnlyMoved(entity, entity.saved, region.space.cellMetres)) {
      strides.push(strideOf(entity));
      entity.stale = false;
      entity.ahead = true;
    } else region.touch(entity);
  }
  putProgress(region, strides);
}

/** For the very next commit. Without strides there is no row. */
export function putProgress(region: Region, strides: readonly Stride[]): void {
  const expect = region.hasProgress ? "" : null;
  const value: ProgressRecord = { serial: region.record.serial + 1, strides };
  const put = strides.length > 0 ? { shelf: shelfOf.progress(region.id), tag: "", value } : null;
  region.hasProgress = put !== null;
  if (put || expect !== null) region.ledger.changes.push({ key: keyOf.progress(region.id), expect, put });
}

/** A gateway looks for a player around the place in its own row, so that must stay `near`. */
function hasOnlyMoved(entity: Entity, saved: EntityRecord, near: number): boolean {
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

function strideOf({ id, generation, hop, tick, player, input, body }: Entity): Stride {
  const { x, y, z, heading, vx, vy, vz, pitch, roll } = body;
  const [applied, silentMs] = [player?.applied ?? 0, player?.silentMs ?? 0];
  return [id, generation, hop, tick, applied, silentMs, input, x, y, z, heading, vx, vy, vz, pitch, roll];
}
