import { TIMES } from "./limits.ts";

/**
 * Tracks whether the store is failing. A store that is full or read-only still answers most calls, so an outage ends
 * only with an answer that comes at least a second after the last failure.
 */
export class Outage {
  on = false;
  #failedMs = 0;

  /** Takes the outcome of a call, and returns whether an outage began or ended with that call. */
  note(answered: boolean, steadyMs: number): boolean {
    const was = this.on;
    if (!answered) this.#failedMs = steadyMs;
    this.on = !answered || (was && steadyMs - this.#failedMs < TIMES.pollMs);
    return this.on !== was;
  }
}
