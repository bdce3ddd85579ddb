import { TIMES } from "../../base/limits.ts";
import { isNewPeriod } from "../../base/periods.ts";
import { putAlarm } from "../../protocol/rows/alarms.ts";
import { entityVersion, putEntity } from "../../protocol/rows/entities.ts";
import { withoutLargeFields } from "../../protocol/rows/field-logs.ts";
import { indexKeyOf, type Parked, putShard, type ShardRecord, shardVersion } from "../../protocol/rows/rows.ts";
import { copyValue } from "../../schema/patch.ts";
import { DIRTY, OWNERSHIP, type ShardEntity } from "../entity.ts";
import type { Shard } from "../shard.ts";
import { commitFenced } from "./fence.ts";
import { WriteBatch } from "./write-batch.ts";

const KEYS_LOGGED = 10;

/** A leaving shard takes nothing new from other shards. A closed one does nothing more. */
export type Phase = "open" | "leaving" | "closed";

/** A worker's hold on one shard, from its claim to its release or loss. It makes the shard's commits, one at a time. */
export class Ownership {
  readonly #shard: Shard;
  #record: ShardRecord;
  #phase: Phase = "open";
  #batch = new WriteBatch();
  #hurried = false;
  /** When a commit was last considered, by the wall clock. */
  #consideredMs = 0;
  #inFlightSinceMs: number | null = null;
  #confirmedMs = -Infinity;

  constructor(shard: Shard, record: ShardRecord) {
    this.#shard = shard;
    this.#record = record;
  }

  /** The shard's row as of the last commit that was made, which may not have landed yet. */
  get record(): ShardRecord {
    return this.#record;
  }

  get phase(): Phase {
    return this.#phase;
  }

  /** What the next commit will have. */
  get batch(): WriteBatch {
    return this.#batch;
  }

  /** When the commit that has yet to land was made, by the steady clock. Null if there is none. */
  get inFlightSinceMs(): number | null {
    return this.#inFlightSinceMs;
  }

  /** The number of the last commit that has landed. */
  get landedSerial(): number {
    return this.#record.serial - (this.#inFlightSinceMs === null ? 0 : 1);
  }

  /** When that commit was made. The shard was certainly this worker's then. */
  get confirmedMs(): number {
    return this.#confirmedMs;
  }

  /** Whether everything that the shard has could go into one commit now. */
  get canRelease(): boolean {
    return this.#inFlightSinceMs === null && this.#shard.arrivals.settled;
  }

  /** Commits at the end of this tick or the next, without waiting for the usual time. */
  hurry(): void {
    this.#hurried = true;
  }

  beginLeaving(): void {
    this.#phase = "leaving";
  }

  stopLeaving(): void {
    this.#phase = "open";
    // It has taken no rows while it was leaving.
    this.#shard.arrivals.notify();
  }

  /** All shards commit at the same moments, so that a store can group their commits. */
  commitIfDue(): void {
    const { nowMs } = this.#shard;
    const due = this.#hurried || this.#batch.isUrgent || isNewPeriod(nowMs, this.#consideredMs, TIMES.commitMs);
    if (!due || this.#inFlightSinceMs !== null || (this.#phase === "leaving" && this.canRelease)) return;
    this.#consideredMs = nowMs;
    this.#hurried = false;
    this.#shard.prepareCommit(false);
    this.#saveEntities((entity) => entity.isDirty(DIRTY.row) && entity.stored && !entity.hold);
    if (!this.#batch.empty) this.#commit(indexKeyOf.awake, null);
  }

  /** Stores the whole shard, transient entities too. For a moment, other workers leave it to `heir`, if there is one. */
  release(heir: string | undefined, done: () => void): void {
    const shard = this.#shard;
    const { id, nowMs } = shard;
    const indexKey = shard.quiet ? shard.sleepingIndexKey() : indexKeyOf.awake;
    const parked: Parked = {
      ...shard.links.park(),
      letters: shard.messages.park(),
      heir: heir === undefined ? null : { worker: heir, untilMs: nowMs + TIMES.pollMs },
    };
    shard.prepareCommit(true);
    this.#saveEntities((entity) => entity.isDirty(DIRTY.row | DIRTY.progress) || !entity.stored);
    const wakeMs = shard.nextWakeMs();
    if (wakeMs < Infinity) this.#batch.changes.push(putAlarm(id, wakeMs, { region: id, keys: null }));
    shard.trace("release", null);
    this.#close();
    this.#commit(indexKey, parked, done);
  }

  /** Drops a shard that another worker has claimed, with all that it has not committed. */
  abandon(): void {
    if (this.#phase === "closed") return;
    const { context, id } = this.#shard;
    context.host.log("warn", "another worker has taken a region over", { region: id });
    this.#drop();
  }

  /** Puts an entity into the next commit. `serial` is for an entity that stays in the shard. */
  putRow(entity: ShardEntity, indexKey: string, serial?: number): void {
    const { changes } = this.#batch;
    // The row of a transient entity is deleted by the next claim, which would leave its logs behind.
    if (entity.stored) entity.saveLargeFields(changes, () => this.#shard.context.mint("log"));
    const record = withoutLargeFields(entity.record());
    const value = { ...record, state: copyValue(record.state), ...(serial !== undefined && { serial }) };
    changes.push(putEntity(value, indexKey, entity[OWNERSHIP].rowVersion));
  }

  /** Only a claim changes the shard's own row. A conflict on any other row means that something else has written there. */
  #refused(conflicts: readonly string[], fenceKey: string): void {
    const { context, id } = this.#shard;
    if (conflicts.includes(fenceKey)) {
      this.abandon();
      return;
    }
    const message = "a region returns to its last commit, because something else has changed its rows in the store";
    context.host.log("warn", message, { region: id, keys: conflicts.slice(0, KEYS_LOGGED) });
    if (this.#phase !== "closed") this.#drop();
  }

  #drop(): void {
    this.#shard.trace("abandon", null);
    this.#shard.context.host.count("regions_abandoned");
    this.#close();
  }

  #close(): void {
    const shard = this.#shard;
    this.#phase = "closed";
    shard.closed();
    for (const entity of shard.entities.values()) shard.unloading(entity);
  }

  #saveEntities(wanted: (entity: ShardEntity) => boolean): void {
    for (const entity of this.#shard.entities.values()) {
      if (!wanted(entity)) continue;
      this.putRow(entity, this.#shard.residentIndexKey(entity), this.#record.serial + 1);
      entity[OWNERSHIP].rowVersion = entityVersion(entity);
      entity.saved();
    }
  }

  /** A commit that has something `parked` releases the shard. */
  #commit(indexKey: string | null, parked: Parked | null, done?: () => void): void {
    const { id, context, steadyMs } = this.#shard;
    const [batch, before] = [this.#batch, this.#record];
    this.#record = { ...before, worker: parked ? null : before.worker, serial: before.serial + 1, parked };
    this.#batch = new WriteBatch();
    this.#inFlightSinceMs = steadyMs;
    const fence = putShard(id, this.#record, indexKey, shardVersion(before));
    commitFenced(context, [fence, ...batch.changes], (conflicts) => {
      this.#inFlightSinceMs = null;
      if (conflicts.length === 0) {
        this.#confirmedMs = steadyMs;
        for (const callback of batch.landed) callback();
        if (batch.isUrgent && this.#phase !== "closed") this.#shard.sendMessages();
      } else this.#refused(conflicts, fence.key);
      done?.();
    });
  }
}
