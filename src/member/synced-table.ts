import type { TimerQueue } from "../base/timer-queue.ts";
import type { Partition } from "../ports/partition.ts";
import type { Change, Row } from "../ports/store.ts";
import { ONCE, type StoreClient } from "../ports/store-client.ts";

/** What differs between one kind of synced data and another. */
export interface Reducer<P extends Partition> {
  /** The wait between polls. Polling finds the changes whose announcement was lost. */
  readonly pollMs: number;
  /** Applies all the stored rows of a partition. It may return changes that compact those rows. */
  reduce(partition: P, rows: Row[]): readonly Change[];
  /** Applies one new row to a partition. It returns false if it needs all the rows to do that. */
  append?(partition: P, row: Row): boolean;
  evicted?(partition: P): void;
}

interface Waiter {
  readonly isReady: () => boolean;
  readonly done: () => void;
}

/**
 * One member's cache of data that all members share through the store. The data is divided into partitions by index
 * key. The table reads a partition when it is added, when it is marked as stale, and at each poll.
 */
export class SyncedTable<P extends Partition> {
  /** By index key. A partition that is added here is read at the next `readStale`. */
  readonly partitions = new Map<string, P>();
  /** Rises after each read, and at each poll. */
  version = 0;
  readonly #store: StoreClient;
  readonly #timers: TimerQueue;
  readonly #reducer: Reducer<P>;
  /** By key: the new rows to read, with their index keys. */
  readonly #added = new Map<string, string>();
  #waiters: Waiter[] = [];
  #readsStarted = 0;
  #readsFinished = 0;

  constructor(store: StoreClient, timers: TimerQueue, reducer: Reducer<P>) {
    this.#store = store;
    this.#timers = timers;
    this.#reducer = reducer;
    timers.after(0, () => this.#poll());
  }

  markStale(indexKey: string): void {
    const partition = this.partitions.get(indexKey);
    if (partition) partition.stale = true;
  }

  /** Like `markStale`, but reads only this new row, so that the cost does not depend on the size of the partition. */
  markAdded(indexKey: string, key: string): void {
    if (this.partitions.has(indexKey)) this.#added.set(key, indexKey);
  }

  /** Calls `done` once each of these partitions has been read at least once, which may be at once. */
  load(partitions: readonly Partition[], done: () => void): void {
    this.#waitUntil(() => partitions.every(({ loaded }) => loaded), done);
  }

  /** Calls `done` once every partition reflects all commits that finished before this call. */
  refresh(done: () => void): void {
    this.startRefresh()(done);
  }

  /** Begins a `refresh` now, and gives the function that waits for it. */
  startRefresh(): (done: () => void) => void {
    // A read that is already under way may have missed such a commit, so it does not count.
    const wanted = this.partitions.size === 0 ? 0 : this.#readsStarted + 1;
    for (const partition of this.partitions.values()) partition.stale = true;
    const wait = (done: () => void): void => this.#waitUntil(() => this.#readsFinished >= wanted, done);
    // Only a waiter has the read follow one that is under way.
    wait(() => {});
    return wait;
  }

  /** Only one read is under way at a time, so that an older answer never overwrites a newer one. */
  readStale(): void {
    if (this.#readsStarted > this.#readsFinished) return;
    const reading = new Map<string, { readonly partition: P; readonly rows: Row[] }>();
    this.partitions.forEach((partition, indexKey) => {
      if (partition.stale) reading.set(indexKey, { partition, rows: [] });
      partition.stale = false;
    });
    if (reading.size === 0) {
      if (this.#added.size > 0) this.#readAdded();
      return;
    }
    // The new rows must not wait for ever behind the listings of a member whose players explore.
    for (const indexKey of this.#added.values()) {
      const partition = this.partitions.get(indexKey);
      if (partition) reading.set(indexKey, { partition, rows: [] });
    }
    this.#added.clear();
    this.#readsStarted++;
    this.#store.list([...reading.keys()], (listed) => {
      for (const row of listed) reading.get(row.indexKey)!.rows.push(row);
      for (const { partition, rows } of reading.values()) this.#apply(partition, rows);
      this.#finishRead();
    });
  }

  /**
   * The rows are read, and not sent with their announcement, because a listing may already have brought a row as part of
   * a compacted row. A row that still exists has not been compacted, so it cannot count twice.
   */
  #readAdded(): void {
    const added = [...this.#added];
    this.#added.clear();
    this.#readsStarted++;
    const keys = added.map(([key]) => key);
    this.#store.read(keys, (rows) => {
      for (const [index, [, indexKey]] of added.entries()) {
        const [row, partition] = [rows[index], this.partitions.get(indexKey)];
        if (!row || !partition?.loaded || !this.#reducer.append?.(partition, row)) this.markStale(indexKey);
      }
      this.#finishRead();
    });
  }

  #finishRead(): void {
    this.version++;
    this.#readsFinished++;
    for (const { isReady, done } of this.#waiters.splice(0)) this.#waitUntil(isReady, done);
  }

  #apply(partition: P, rows: Row[]): void {
    partition.loaded = true;
    const compaction = this.#reducer.reduce(partition, rows);
    // The next read asks for the same compaction again, so retries would only pile up while the disk is full.
    if (compaction.length > 0) this.#store.commit(compaction, undefined, ONCE);
  }

  #waitUntil(isReady: () => boolean, done: () => void): void {
    if (isReady()) done();
    else {
      this.#waiters.push({ isReady, done });
      this.readStale();
    }
  }

  /** A new partition survives its first poll, and that poll ends only when it is loaded. So no `load` is left waiting. */
  #poll(): void {
    for (const [indexKey, partition] of this.partitions) {
      if (!partition.used && partition.holders === 0) {
        this.partitions.delete(indexKey);
        this.#reducer.evicted?.(partition);
      }
      partition.used = false;
    }
    this.version++;
    this.refresh(() => this.#timers.after(this.#reducer.pollMs, () => this.#poll()));
  }
}
