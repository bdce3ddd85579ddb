import { LIMITS } from "../../base/limits.ts";
import type { Login } from "./login.ts";

/** Limits how many logins call the game's hooks and the store at once. Logins start in order of arrival. */
export class LoginQueue {
  /** The gateway's overload, from 0 to 1. */
  overload = 0;
  readonly #waiting = new Set<Login>();
  #running = 0;

  get size(): number {
    return this.#waiting.size + this.#running;
  }

  /** Returns false if the queue is full. */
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
      if (this.#running >= (this.overload > 0 ? LIMITS.loginsAtOnce / 16 : LIMITS.loginsAtOnce)) return;
      this.#waiting.delete(login);
      if (login.cancelled) continue;
      this.#running++;
      login.start();
    }
  }
}
