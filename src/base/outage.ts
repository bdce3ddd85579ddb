import { TIMES } from "./limits.ts";

/**
 * Whether the store is failing. One that is full or read-only still answers most calls, so an outage ends only with an
 * answer that comes a while after the last failure.
 */
export class Outage {
  on = false;
  #failedMs = 0;

  /** Takes the outcome of a call, and gives whether the outage began or ended with it. */
  note(answered: boolean, steadyMs: number): boolean {
    const was = this.on;
    if (!answered) this.#failedMs = steadyMs;
    this.on = !answered || (was && steadyMs - this.#failedMs < TIMES.pollMs);
    return this.on !== was;
  }
}
