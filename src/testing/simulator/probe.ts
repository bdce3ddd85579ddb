import { assert } from "../../base/errors.ts";
import { fullNameOf, type HandlerProbe, type HandlerStats } from "../../ports/probe.ts";
import { addHangs } from "../../protocol/rows/hangs.ts";
import { keyOf } from "../../protocol/rows/rows.ts";
import type { Storage } from "./storage.ts";

/** What a probe needs of its simulated process. */
interface Probed {
  readonly alive: boolean;
  now(): number;
  secret(): string;
  pause(ms: number): void;
  end(ending: { how: "crashed" }): void;
}

let running: SimulatedProbe | null = null;

/** The probe of the process in which the calling game code runs, so that this code can be slow or hang. */
export function runningProbe(): SimulatedProbe {
  assert(running, "no game code is running");
  return running;
}

/** Gives game code a cost in virtual time, and stands in for the watchdog. */
export class SimulatedProbe implements HandlerProbe {
  /** What each call of game code costs. */
  callMs = 0;
  readonly handlers: HandlerStats[] = [];
  readonly #process: Probed;
  readonly #storage: Storage;
  #call = { handler: 0, subject: "", message: "" };
  #spentMs = 0;
  #busyUntilMs = 0;
  #lastSpentAtMs = 0;

  constructor(process: Probed, storage: Storage) {
    this.#process = process;
    this.#storage = storage;
  }

  now(): number {
    return this.#spentMs;
  }

  register(handler: HandlerStats): number {
    return this.handlers.push(handler);
  }

  enter(handler: number, subject: string, message: string): void {
    running = this;
    this.#call = { handler, subject, message };
    if (this.callMs > 0) this.spend(this.callMs);
  }

  leave(): void {
    running = null;
  }

  /** The present call takes this long. Virtual time stands still within a call, so the process pauses afterwards. */
  spend(ms: number): void {
    const nowMs = this.#process.now();
    this.#spentMs += ms;
    this.#busyUntilMs = (nowMs === this.#lastSpentAtMs ? this.#busyUntilMs : nowMs) + ms;
    this.#lastSpentAtMs = nowMs;
    this.#process.pause(this.#busyUntilMs - nowMs);
  }

  /** The present call never returns: the hang is recorded, and nothing that the process does from here on has an effect. */
  hang(): void {
    const process = this.#process;
    if (!process.alive) return;
    const { rows } = this.#storage;
    const { handler: number, subject, message } = this.#call;
    const stats = this.handlers[number - 1]!;
    const handler = fullNameOf(stats);
    const record = { handler, transient: stats.transient, hangs: [{ subject, message, ms: process.now() }] };
    rows.commit([addHangs(rows.peek(keyOf.hangs(handler)), record, process.secret())]);
    process.end({ how: "crashed" });
  }
}
