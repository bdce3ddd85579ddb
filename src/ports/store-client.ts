import { TIMES } from "../base/limits.ts";
import { Outage } from "../base/outage.ts";
import type { TimerQueue } from "../base/timer-queue.ts";
import type { Host, StoreCallback } from "./host.ts";
import type { Change, IndexRange, Row } from "./store.ts";

type StoreHost = Pick<Host, "read" | "list" | "range" | "commit" | "steady" | "random" | "count" | "fail">;

/** Asked before each retry. Once it gives false, the call is given up and `done` is never called. */
export type Wanted = () => boolean;

/** For a call that the next round of a poll would make again anyway. */
export const ONCE: Wanted = () => false;

const FIRST_RETRY_MS = 125;

/**
 * A member's calls to the store, with the one policy for retrying them. A passing failure, such as a lost connection or
 * a full disk, is retried with a growing wait. A permanent one can never succeed, so it ends the member.
 */
export class StoreClient {
  readonly outage = new Outage();
  readonly #host: StoreHost;
  readonly #timers: TimerQueue;

  constructor(host: StoreHost, timers: TimerQueue) {
    this.#host = host;
    this.#timers = timers;
  }

  read(keys: readonly string[], done: (rows: (Row | undefined)[]) => void, wanted?: Wanted): void {
    this.#call((answer) => this.#host.read(keys, answer), done, wanted);
  }

  list(indexKeys: readonly string[], done: (rows: Row[]) => void, wanted?: Wanted): void {
    this.#call((answer) => this.#host.list(indexKeys, answer), done, wanted);
  }

  range(range: IndexRange, done: (rows: Row[]) => void, wanted?: Wanted): void {
    this.#call((answer) => this.#host.range(range, answer), done, wanted);
  }

  /**
   * Gives the keys whose conditions failed, or none if the commit landed. If it was `retried`, an attempt that seemed to
   * fail may have landed, and be what the conflict is with.
   */
  commit(
    changes: readonly Change[],
    done: (conflicts: string[], retried: boolean) => void = () => {},
    wanted?: Wanted,
  ): void {
    this.#call((answer) => this.#host.commit(changes, answer), done, wanted);
  }

  #call<T>(
    attempt: (answer: StoreCallback<T>) => void,
    done: (answer: T, retried: boolean) => void,
    wanted: Wanted | undefined,
    failures = 0,
  ): void {
    const host = this.#host;
    attempt((answer, permanentError) => {
      this.outage.note(answer !== null, host.steady());
      if (answer !== null) return done(answer, failures > 0);
      host.count("store_failures");
      if (permanentError !== undefined) return host.fail(`the store can never take a call: ${permanentError}`);
      const waitMs = Math.min(FIRST_RETRY_MS * 2 ** failures, TIMES.pollMs) * (0.5 + host.random() / 2);
      this.#timers.after(waitMs, () => {
        if (wanted?.() ?? true) this.#call(attempt, done, wanted, failures + 1);
      });
    });
  }
}
