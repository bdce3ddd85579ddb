/** Rounds that take more than this part of the time are a strain, and ease off below the second. */
const HEAVY = 0.7;
const LIGHT = 0.5;
/** After a heavy round, at least this part of its length is left for reading and for logins. */
const REST = 0.25;

/** Keeps an overloaded gateway from falling ever further behind. */
export class Pace {
  /** From 0 to 1. Under strain, far entities are sent and looked for less often, and fewer log in at once. */
  strain = 0;
  readonly #tickMs: number;
  #restUntilMs = -Infinity;
  #heat = 0;

  constructor(tickMs: number) {
    this.#tickMs = tickMs;
  }

  /** A round that must wait is not owed later: the next one tells of both ticks. Times are the stopwatch's. */
  isResting(nowMs: number): boolean {
    return nowMs < this.#restUntilMs;
  }

  /** A round that came `ticks` after the last has been sent. */
  finished(startMs: number, endMs: number, ticks: number): void {
    const share = (endMs - startMs) / this.#tickMs;
    if (share > HEAVY) this.#restUntilMs = endMs + REST * Math.min(endMs - startMs, 4 * this.#tickMs);
    // One pause is no overload, so the first few heavy rounds change nothing.
    const heavy = share > HEAVY || (ticks > 1 && share > LIGHT / 2);
    this.#heat = Math.min(2, Math.max(0, this.#heat + (heavy ? 0.2 : share < LIGHT ? -0.05 : 0)));
    this.strain = Math.max(0, this.#heat - 1);
  }
}
