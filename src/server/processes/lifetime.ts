/** The steps that stop whatever has been started. They run in reverse order. */
export class Lifetime {
  /**
   * Settles when everything has stopped. It rejects with the failure that caused the stop, or else with the first error
   * of a step.
   */
  readonly closed: Promise<void>;
  readonly #steps: ((orderly: boolean) => unknown)[] = [];
  #settle!: (outcome: Promise<void>) => void;
  #ending = false;

  constructor() {
    this.closed = new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  get ending(): boolean {
    return this.#ending;
  }

  defer(step: (orderly: boolean) => unknown): void {
    this.#steps.push(step);
  }

  /** The stop is orderly unless there is a failure. */
  stop(failure?: unknown): void {
    if (!this.#ending) this.#settle(this.#unwind(failure));
    this.#ending = true;
  }

  async #unwind(cause: unknown): Promise<void> {
    let failure = cause;
    // A member may have reported the failure from within its own code, which must return before the member is stopped.
    await Promise.resolve();
    for (const step of this.#steps.toReversed()) {
      try {
        await step(cause === undefined);
      } catch (error) {
        failure ??= error;
      }
    }
    if (failure !== undefined) throw failure;
  }
}
