import { TIMES } from "../base/limits.ts";
import type { Row } from "../ports/store.ts";
import { dueMsOf, duePrefix, indexKeysOfValue, serviceOfIndexRow } from "../protocol/rows/services.ts";
import type { ServiceShard } from "./shard.ts";

const ROWS_AT_ONCE = 512;

/**
 * Loads the services whose timers are about to be due. Their index rows sort by time, and only this shard writes them, so
 * it reads on from where it stopped, and only when the next is near.
 */
export class DueServices {
  /** When the first timer of a service that is not in memory is due, or earlier. */
  nextMs = 0;
  reading = false;
  readonly #shard: ServiceShard;
  /** The services of the rows before this index key are in memory, or on their way. */
  #cursor: string;

  constructor(shard: ServiceShard) {
    this.#shard = shard;
    this.#cursor = duePrefix(shard.id);
  }

  /** For a service that has left memory. Not while a read is under way, which may have missed its row. */
  evicted(dueMs: number): void {
    // At an equal time, its row may still sort before the cursor.
    if (dueMs > this.nextMs) return;
    this.nextMs = dueMs;
    this.#cursor = indexKeysOfValue(duePrefix(this.#shard.id), dueMs).first;
  }

  /** Call it in each tick. */
  poll(): void {
    const { id, context, nowMs, ownership, cache } = this.#shard;
    const untilMs = nowMs + TIMES.wakeAheadMs;
    if (this.reading || this.nextMs > untilMs || cache.isLoading) return;
    this.reading = true;
    const take = (rows: Row[]): void => {
      this.reading = false;
      for (const { key, indexKey } of rows) {
        this.#cursor = indexKey;
        this.nextMs = dueMsOf(id, indexKey);
        if (this.nextMs > untilMs) return;
        cache.want(serviceOfIndexRow(key));
      }
      if (rows.length < ROWS_AT_ONCE) this.nextMs = Infinity;
    };
    const { last } = indexKeysOfValue(duePrefix(id), Infinity);
    context.store.range({ first: this.#cursor, last, limit: ROWS_AT_ONCE }, take, () => ownership.phase !== "closed");
  }
}
