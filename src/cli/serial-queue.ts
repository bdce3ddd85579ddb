/** Runs one piece of work at a time, in order. After a failure, all later work rejects with the same error. */
export class SerialQueue {
  #last: Promise<unknown> = Promise.resolve();

  add<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#last.then(work);
    this.#last = done;
    return done;
  }

  /** Waits for the work that has been queued so far. */
  finished(): Promise<unknown> {
    return this.#last;
  }
}
