/** Overload rises while rounds take more than `HEAVY` of a tick, and falls while they take less than `LIGHT`. */
const HEAVY = 0.7;
const LIGHT = 0.5;
/** After a heavy round, at least this part of its length is left for reading and for logins. */
const REST = 0.25;

/** Keeps an overloaded gateway from falling ever further behind. */
export class OverloadControl {
  /**
   * From 0 to 1. Under overload, distant entities are sent and queried less often, and fewer clients log in at once.
   */
  overload = 0;
  readonly #tickMs: number;
  #restUntilMs = -Infinity;
  #heat = 0;

  constructor(tickMs: number) {
    this.#tickMs = tickMs;
  }

  /** Whether to skip this round. The next round then covers both ticks. Times come from `host.stopwatch`. */
  isResting(nowMs: number): boolean {
    return nowMs < this.#restUntilMs;
  }

  /** Records the duration of a round that came `ticks` after the round before. */
  finished(startMs: number, endMs: number, ticks: number): void {
    const share = (endMs - startMs) / this.#tickMs;
    if (share > HEAVY) this.#restUntilMs = endMs + REST * Math.min(endMs - startMs, 4 * this.#tickMs);
    // One pause is no overload, so the first few heavy rounds change nothing.
    const heavy = share > HEAVY || (ticks > 1 && share > LIGHT / 2);
    this.#heat = Math.min(2, Math.max(0, this.#heat + (heavy ? 0.2 : share < LIGHT ? -0.05 : 0)));
    this.overload = Math.max(0, this.#heat - 1);
  }
}
