/** Runs one piece of work at a time, in order. A failure stays in the chain, and every later turn rejects with it. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#last.then(work);
    this.#last = done;
    return done;
  }

  /** Waits for the turns that have been taken so far. */
  finished(): Promise<unknown> {
    return this.#last;
  }
}
