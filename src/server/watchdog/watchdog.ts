import { url as debuggerUrl } from "node:inspector";
import { Worker as Thread } from "node:worker_threads";
import { messageOf } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import type { HandlerProbe, HandlerStats } from "../../ports/probe.ts";
import type { Log } from "../log.ts";
import type { LogLevel } from "../options.ts";
import { SharedState } from "./shared-state.ts";

export interface WatchdogOptions {
  /** The folder or URL of the store, in which hangs are recorded. */
  readonly store: string;
  readonly logLevel: LogLevel | undefined;
  /** Whether other processes take this one's regions when it is silent. */
  readonly hasPeers: boolean;
  /** Whether a hang ends the process. An app that calls `serve` has a process of its own, which is not Marchland's to end. */
  readonly kills: boolean;
}

export interface WatchdogData extends WatchdogOptions {
  readonly buffer: SharedArrayBuffer;
}

/** The handler with the next number, or the request to stop. */
export type ToWatchdog = Omit<HandlerStats, "totalMs"> | "stop";

/** The main thread's side of the thread that notices when this process hangs. */
export class Watchdog implements HandlerProbe {
  /** Every handler that has been called, in the order of their numbers. */
  readonly handlers: HandlerStats[] = [];
  readonly #state = new SharedState();
  readonly #thread: Thread;
  readonly #beating = setInterval(() => this.#beat(), TIMES.heartbeatMs).unref();

  constructor(options: WatchdogOptions, log: Log) {
    const workerData: WatchdogData = { ...options, buffer: this.#state.buffer };
    this.#beat();
    // The modules that this process was told to preload expect a main thread.
    this.#thread = new Thread(new URL("thread.js", import.meta.url), { workerData, execArgv: [] });
    this.#thread.on("error", (error) => log("warn", `nothing watches for hangs: ${messageOf(error)}`));
    this.#thread.unref();
  }

  now(): number {
    return performance.now();
  }

  register(handler: HandlerStats): number {
    const { type, name, transient } = handler;
    this.#thread.postMessage({ type, name, transient } satisfies ToWatchdog);
    return this.handlers.push(handler);
  }

  enter(handler: number, subject: string, message: string): void {
    this.#state.enter(handler, subject, message);
  }

  leave(): void {
    this.#state.leave();
  }

  /** The thread ends by itself, once it has finished with the store. */
  stop(): void {
    clearInterval(this.#beating);
    this.#thread.postMessage("stop" satisfies ToWatchdog);
  }

  #beat(): void {
    this.#state.beat(debuggerUrl() !== undefined);
  }
}
