import { LIMITS } from "../../base/limits.ts";
import type { Login } from "./login.ts";

/** Lets a few logins at a time at the hooks and the store, in the order in which they came. */
export class LoginQueue {
  /** That of the gateway. */
  strain = 0;
  readonly #waiting = new Set<Login>();
  #running = 0;

  get size(): number {
    return this.#waiting.size + this.#running;
  }

  /** Gives false if the queue is full. */
  enter(login: Login): boolean {
    if (this.#waiting.size >= LIMITS.loginsWaiting) return false;
    this.#waiting.add(login);
    this.#admit();
    return true;
  }

  /** A login that was started has ended. */
  leave(): void {
    this.#running--;
    this.#admit();
  }

  #admit(): void {
    for (const login of this.#waiting) {
      if (this.#running >= (this.strain > 0 ? LIMITS.loginsAtOnce / 16 : LIMITS.loginsAtOnce)) return;
      this.#waiting.delete(login);
      if (login.cancelled) continue;
      this.#running++;
      login.start();
    }
  }
}
