import { messageOf } from "../../base/errors.ts";
import { Outage } from "../../base/outage.ts";
import type { Log } from "../log.ts";

/** What `/readyz` shows. A process is ready for players when both are true. */
export interface Readiness {
  readonly members: boolean;
  readonly store: boolean;
}

/** Whether a process's calls to the store succeed. An outage is logged when it begins and ends, and not for each failure. */
export class StoreHealth {
  readonly #outage = new Outage();
  readonly #log: Log;

  constructor(log: Log) {
    this.#log = log;
  }

  get ok(): boolean {
    return !this.#outage.on;
  }

  /** Takes the outcome of one call: its error, if it failed. */
  note(error?: unknown): void {
    if (!this.#outage.note(error === undefined, performance.now())) return;
    if (this.ok) this.#log("info", "the store answers again");
    else this.#log("error", "the store does not answer", { error: messageOf(error) });
  }
}
