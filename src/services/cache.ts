import type { Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import { typeOfEntity } from "../game/catalog.ts";
import { typeOfStored } from "../member/migration/migrator.ts";
import type { Row } from "../ports/store.ts";
import type { BaseRecord } from "../protocol/rows/entities.ts";
import { completeRows } from "../protocol/rows/field-logs.ts";
import { isUnmigrated } from "../protocol/rows/revisions.ts";
import { keyOf } from "../protocol/rows/rows.ts";
import { newServiceRecord } from "../protocol/rows/services.ts";
import { DIRTY } from "../shard/entity.ts";
import { loadEntity, unloadEntity } from "../shard/ownership/loading.ts";
import type { ServiceEntity } from "./entity.ts";
import type { ServiceShard } from "./shard.ts";

const READS_AT_ONCE = 1024;

/**
 * Brings a shard's services into memory when they are needed, and drops them when they are idle. Only the shard's holder
 * writes their rows, so a row that is read after the claim is current, unless this shard has a commit on its way for it.
 */
export class ServiceCache {
  readonly #shard: ServiceShard;
  readonly #wanted = new Set<Id>();
  #reading = false;
  /** The services whose deletion has yet to land. */
  readonly #deleting = new Set<Id>();
  /** The services whose rows could not be migrated. Each is tried again after a while. */
  readonly #unmigrated = new Set<Id>();
  #nextEvictionMs = 0;

  constructor(shard: ServiceShard) {
    this.#shard = shard;
  }

  get isLoading(): boolean {
    return this.#wanted.size > 0;
  }

  /** False if the service cannot be loaded. */
  want(id: Id): boolean {
    if (this.#unmigrated.has(id) || !typeOfStored(this.#shard.context.rules.catalog, id)) return false;
    if (!this.#shard.entities.has(id)) this.#wanted.add(id);
    return true;
  }

  deleted(id: Id): void {
    const { ownership } = this.#shard;
    this.#deleting.add(id);
    ownership.batch.landed.push(() => this.#deleting.delete(id));
  }

  /** Reads the wanted services together, with one read at a time. */
  read(): void {
    if (this.#reading || this.#wanted.size === 0) return;
    const { context, ownership } = this.#shard;
    const ids: Id[] = [];
    for (const id of this.#wanted) {
      if (this.#deleting.has(id)) ownership.hurry();
      else if (ids.push(id) === READS_AT_ONCE) break;
    }
    if (ids.length === 0) return;
    this.#reading = true;
    const take = (rows: (Row | undefined)[]): void => {
      const found = rows.filter((row) => row !== undefined);
      completeRows(context.store, found, (whole) => {
        this.#reading = false;
        // A log has changed under the read, so another worker has the shard. The fence will say so.
        if (whole && ownership.phase !== "closed") this.#add(ids, whole);
      });
    };
    context.store.read(ids.map(keyOf.entity), take, () => ownership.phase !== "closed");
  }

  /** Drops the idle services, at most once a second, and gives them. */
  evict(): ServiceEntity[] {
    const shard = this.#shard;
    const { steadyMs, nowMs, ownership } = shard;
    if (steadyMs < this.#nextEvictionMs || ownership.inFlightSinceMs !== null) return [];
    this.#nextEvictionMs = steadyMs + TIMES.pollMs;
    const idle = [...shard.entities.values()].filter(
      (service) =>
        steadyMs - service.usedMs >= TIMES.serviceIdleMs &&
        service.dueMs - nowMs > 2 * TIMES.wakeAheadMs &&
        service.tasks.length === 0 &&
        !service.isDirty(DIRTY.row),
    );
    for (const service of idle) unloadEntity(shard, service);
    return idle;
  }

  #add(ids: readonly Id[], rows: readonly Row[]): void {
    const shard = this.#shard;
    const records = new Map(rows.map(({ value }) => [(value as BaseRecord).id, value as BaseRecord]));
    const unmigrated = new Set(rows.filter(isUnmigrated).map(({ value }) => (value as BaseRecord).id));
    for (const id of ids) {
      this.#wanted.delete(id);
      if (unmigrated.has(id)) {
        this.#unmigrated.add(id);
        shard.context.timers.after(TIMES.staleMs, () => this.#unmigrated.delete(id));
        continue;
      }
      const record =
        records.get(id) ?? newServiceRecord(id, typeOfEntity(shard.context.rules.catalog, id)!.state.initial());
      loadEntity(shard, record, records.has(id)).usedMs = shard.context.host.steady();
    }
  }
}
