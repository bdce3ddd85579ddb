import { type EventLoopUtilization, performance } from "node:perf_hooks";
import { messageOf } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import { Outage } from "../../base/outage.ts";
import type { Log } from "../log.ts";

/** What `/readyz` shows. A process is ready for players when both are true. */
export interface Readiness {
  readonly members: boolean;
  readonly store: boolean;
}

/** The store's latency is averaged over this long. */
const WINDOW_MS = 2000;
const WARN_EVERY_MS = 60_000;
/** In a process that is busier than this, answers wait for the event loop, and their latency says little about the store. */
const BUSY_SHARE = 0.9;

/**
 * Whether a process's calls to the store succeed, and how long they take. An outage is logged when it begins and ends,
 * and not for each failure.
 */
export class StoreHealth {
  readonly #outage = new Outage();
  readonly #log: Log;
  #unanswered = 0;
  #window = newWindow();
  #wasSlow = false;
  #warnedMs = -Infinity;

  constructor(log: Log) {
    this.#log = log;
  }

  get ok(): boolean {
    return !this.#outage.on;
  }

  gauges(): Record<string, number> {
    return { queued_store_calls: this.#unanswered };
  }

  /** Call it when a call begins. The function that it gives takes the call's outcome, and returns its milliseconds. */
  begin(): (error?: unknown) => number {
    const startMs = performance.now();
    this.#unanswered++;
    return (error) => {
      const ms = performance.now() - startMs;
      this.#unanswered--;
      this.note(error);
      if (error === undefined) this.#noteLatency(ms);
      return ms;
    };
  }

  /** Takes the outcome of one call: its error, if it failed. */
  note(error?: unknown): void {
    if (!this.#outage.note(error === undefined, performance.now())) return;
    if (this.ok) this.#log("info", "the store answers again");
    else this.#log("error", "the store does not answer", { error: messageOf(error) });
  }

  /** A store that takes longer than the time between two commits holds the world up. */
  #noteLatency(ms: number): void {
    const [window, nowMs] = [this.#window, performance.now()];
    window.calls++;
    window.totalMs += ms;
    if (nowMs - window.startMs < WINDOW_MS) return;
    this.#window = newWindow();
    const meanMs = Math.round(window.totalMs / window.calls);
    const wasSlow = this.#wasSlow;
    this.#wasSlow = meanMs >= TIMES.commitMs && performance.eventLoopUtilization(window.loop).utilization <= BUSY_SHARE;
    // One window is not enough: after a quiet time it may hold a single call, which a burst of work has held up.
    if (!wasSlow || !this.#wasSlow || nowMs - this.#warnedMs < WARN_EVERY_MS) return;
    this.#warnedMs = nowMs;
    const message =
      "the store is slow, so logins, journeys and durable messages wait, and a crash would lose more play";
    this.#log("warn", message, { meanMs, calls: window.calls, queued: this.#unanswered });
  }
}

function newWindow(): { startMs: number; loop: EventLoopUtilization; calls: number; totalMs: number } {
  return { startMs: performance.now(), loop: performance.eventLoopUtilization(), calls: 0, totalMs: 0 };
}
