import { TIMES } from "../base/limits.ts";
import { isNewPeriod } from "../base/periods.ts";
import type { MotionEntry, ProgressEntry, ProgressRecord } from "../protocol/rows/progress.ts";
import { indexKeyOf, keyOf } from "../protocol/rows/rows.ts";
import { DIRTY } from "../shard/entity.ts";
import type { RegionEntity } from "./entity.ts";
import { predictedStateOf } from "./movement/motion.ts";
import type { Region } from "./region.ts";

/**
 * A region's row of progress. An entity that has only moved waits for every third commit, and then goes into this one
 * row in place of a row of its own. Whoever recovers the region takes the later of the two.
 */
export class Progress {
  readonly #region: Region;
  /** The version of the row once the commits made so far have landed. Null if there is no row. */
  #version: string | null = null;
  /** The entities that are in the row. */
  #listed = new Set<RegionEntity>();
  #notedMs = 0;

  constructor(region: Region) {
    this.#region = region;
  }

  prepareCommit(releasing: boolean): void {
    const { nowMs, entities, space, zoneSet } = this.#region;
    if (!releasing && !isNewPeriod(nowMs, this.#notedMs, TIMES.poseCommitMs)) return;
    this.#notedMs = nowMs;
    const listed = new Set<RegionEntity>();
    for (const entity of entities.values()) {
      if (!entity.stored || entity.hold || entity.isDirty(DIRTY.row)) continue;
      const moved = entity.isDirty(DIRTY.progress);
      // The progress row says that all its entities have seen the latest change to the zones.
      const isUpToDate = entity.where.zonesAsOfMs >= zoneSet.asOfMs;
      // A gateway looks for a player around the position in its own row, so that position must stay within a cell.
      if (moved && !releasing && isUpToDate && isNearItsRow(entity, space.cellMetres)) listed.add(entity);
      // One that has come to rest is about to drop out of this row.
      else if (moved || this.#listed.has(entity)) entity.requireRow();
    }
    for (const entity of listed) entity.clean(DIRTY.progress);
    this.#listed = listed;
    this.#write(Array.from(listed, entryOf));
  }

  #write(strides: readonly ProgressEntry[]): void {
    const { id, age, ownership, zoneSet } = this.#region;
    const { epoch, serial } = ownership.record;
    const value: ProgressRecord = {
      serial: serial + 1,
      strides,
      zonesAsOfMs: zoneSet.asOfMs,
      ...motionsOf(this.#listed),
    };
    const put = strides.length > 0 ? { indexKey: indexKeyOf.progress(id), version: `${epoch}.${age}`, value } : null;
    if (put || this.#version !== null)
      ownership.batch.changes.push({ key: keyOf.progress(id), expect: this.#version, put });
    this.#version = put?.version ?? null;
  }
}

function isNearItsRow({ body, savedAt }: RegionEntity, metres: number): boolean {
  return savedAt !== null && Math.abs(body.x - savedAt.x) < metres && Math.abs(body.y - savedAt.y) < metres;
}

function motionsOf(entities: Iterable<RegionEntity>): Pick<ProgressRecord, "motions"> {
  let motions: Record<string, MotionEntry> | undefined;
  for (const entity of entities) {
    const [state, { motion }] = [predictedStateOf(entity), entity];
    if (!state && !motion) continue;
    motions ??= {};
    motions[entity.id] = { state, motion };
  }
  return motions ? { motions } : {};
}

function entryOf({ id, generation, hop, tick, player, input, body }: RegionEntity): ProgressEntry {
  const { x, y, z, heading, vx, vy, vz, pitch, roll } = body;
  const applied = player?.applied ?? 0;
  const silentMs = player?.silentMs ?? 0;
  return [id, generation, hop, tick, applied, silentMs, input, x, y, z, heading, vx, vy, vz, pitch, roll];
}
