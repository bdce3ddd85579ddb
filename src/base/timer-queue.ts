import FlatQueue from "flatqueue";

export interface ScheduledTimer {
  cancel(): void;
}

/** A cancelled timer stays in the heap until it is due. */
class Entry implements ScheduledTimer {
  run: (() => void) | null;

  constructor(run: () => void) {
    this.run = run;
  }

  cancel(): void {
    this.run = null;
  }
}

/**
 * Every wait of one gateway or worker, on the steady clock. The member runs the due timers once a tick, and at least
 * once a heartbeat, so a timer can be that much late.
 */
export class TimerQueue {
  readonly #steady: () => number;
  readonly #heap = new FlatQueue<Entry>();

  constructor(steady: () => number) {
    this.#steady = steady;
  }

  after(ms: number, run: () => void): ScheduledTimer {
    const entry = new Entry(run);
    this.#heap.push(entry, this.#steady() + ms);
    return entry;
  }

  /** Runs for the first time after `firstMs`. A late run does not make the next one earlier. */
  every(ms: number, run: () => void, firstMs: number = ms): ScheduledTimer {
    const entry = new Entry(() => {
      this.#heap.push(entry, this.#steady() + ms);
      run();
    });
    this.#heap.push(entry, this.#steady() + firstMs);
    return entry;
  }

  /** A timer that one of these sets waits for the next call, even if it is due at once. */
  runDue(): void {
    const [heap, steadyMs] = [this.#heap, this.#steady()];
    const due: Entry[] = [];
    while ((heap.peekValue() ?? Infinity) <= steadyMs) due.push(heap.pop()!);
    for (const entry of due) entry.run?.();
  }
}
