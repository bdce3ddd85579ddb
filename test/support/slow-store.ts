import { MemoryRows } from "../../src/adapters/store/memory.ts";
import { TimerQueue } from "../../src/base/timer-queue.ts";
import { StoreClient } from "../../src/ports/store-client.ts";

/** A `StoreClient` in virtual time, on a store whose calls wait until the test answers them. */
export class SlowStore {
  readonly rows = new MemoryRows();
  /** The calls that have not been answered. Each has already run, as if only its answer were slow. */
  readonly calls: { kind: string; answer(): void; fail(permanentError?: string): void }[] = [];
  readonly fatalErrors: string[] = [];
  failureCount = 0;
  nowMs = 0;
  readonly timers = new TimerQueue(() => this.nowMs);
  readonly client = new StoreClient(
    {
      read: (keys, done) => this.#hold("read", this.rows.read(keys), done),
      list: (indexKeys, done) => this.#hold("list", this.rows.list(indexKeys), done),
      range: (range, done) => this.#hold("range", this.rows.range(range), done),
      commit: (changes, done) => this.#hold("commit", this.rows.commit(changes), done),
      steady: () => this.nowMs,
      random: () => 1,
      count: () => this.failureCount++,
      fail: (message) => this.fatalErrors.push(message),
    },
    this.timers,
  );

  advance(ms: number): void {
    this.nowMs += ms;
    this.timers.runDue();
  }

  #hold(kind: string, result, done): void {
    this.calls.push({ kind, answer: () => done(result), fail: (permanentError) => done(null, permanentError) });
  }
}
