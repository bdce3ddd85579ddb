import { setImmediate } from "node:timers/promises";

/** A realistic date, so that tick numbers are as large as they are in production. */
const START_MS = Date.UTC(2030, 0, 1);

/** Virtual time, in whole milliseconds. Events of one millisecond run in the order in which they were set. */
export class Timeline {
  readonly startMs: number;
  now: number;
  readonly #events = new Map<number, (() => void)[]>();
  readonly #awaited: Promise<unknown>[] = [];
  #promised = false;
  #running = false;

  constructor(startMs = START_MS) {
    this.now = this.startMs = startMs;
  }

  after(ms: number, run: () => void): void {
    const at = this.now + Math.max(0, Math.ceil(ms));
    const events = this.#events.get(at);
    if (events) events.push(run);
    else this.#events.set(at, [run]);
  }

  /** Gives the function that stops it. */
  every(ms: number, run: () => void): () => void {
    let stopped = false;
    const again = (): void => {
      if (stopped) return;
      this.after(ms, again);
      run();
    };
    this.after(ms, again);
    return () => {
      stopped = true;
    };
  }

  /** Time stands still until this has settled. If it rejects, so does `run`. */
  waitFor(promise: Promise<unknown>): void {
    promise.catch(() => {});
    this.#awaited.push(promise);
  }

  /** Gives the event loop a turn before time goes on, for promises that wait for real I/O. */
  letPromisesRun(): void {
    this.#promised = true;
  }

  /** Runs until the condition holds or the time is up, and says whether it held. */
  async run(ms: number, condition?: () => unknown): Promise<boolean> {
    if (this.#running) throw new Error("the simulation is already running: await each connect, advance and until");
    this.#running = true;
    try {
      const end = this.now + Math.round(ms);
      this.#promised = true;
      for (;;) {
        if (this.#promised || this.#awaited.length > 0) await this.#settle();
        const events = this.#events.get(this.now);
        if (events) {
          this.#events.delete(this.now);
          for (const event of events) event();
          // Node runs this only once every promise that the events have settled has had its turn.
          await new Promise(process.nextTick);
        } else if (this.now >= end) return Boolean(condition?.());
        else if (this.now % 5 === 0 && condition?.()) return true;
        else this.now++;
      }
    } finally {
      this.#running = false;
    }
  }

  async #settle(): Promise<void> {
    await Promise.all(this.#awaited.splice(0));
    this.#promised = false;
    await setImmediate();
  }
}
