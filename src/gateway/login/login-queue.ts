import { LIMITS } from "../../base/limits.ts";

/** Lets a limited number of jobs run at once, in order of arrival. */
export class Semaphore {
  readonly #limit: () => number;
  readonly #waiting = new Set<() => void>();
  #running = 0;

  constructor(limit: () => number) {
    this.#limit = limit;
  }

  get waiting(): number {
    return this.#waiting.size;
  }

  get running(): number {
    return this.#running;
  }

  /** Runs the job when it is its turn, which may be at once. The job must lead to one call of `release`. */
  acquire(job: () => void): void {
    this.#waiting.add(job);
    this.#admit();
  }

  /** For a job that has not begun. */
  withdraw(job: () => void): void {
    this.#waiting.delete(job);
  }

  release(): void {
    this.#running--;
    this.#admit();
  }

  #admit(): void {
    for (const job of this.#waiting) {
      if (this.#running >= this.#limit()) return;
      this.#waiting.delete(job);
      this.#running++;
      job();
    }
  }
}

/**
 * Limits how many logins are under way. Fewer of them may be in the game's hooks at once: the store takes calls in
 * batches, but the services behind a hook may not.
 */
export class LoginQueue {
  /** The gateway's overload, from 0 to 1. */
  overload = 0;
  readonly logins = new Semaphore(() => (this.overload > 0 ? LIMITS.loginsAtOnce / 16 : LIMITS.loginsAtOnce));
  readonly hooks = new Semaphore(() => LIMITS.loginHooksAtOnce);

  get size(): number {
    return this.logins.waiting + this.logins.running;
  }

  get isFull(): boolean {
    return this.logins.waiting >= LIMITS.loginsWaiting;
  }
}
