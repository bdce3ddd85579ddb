import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { InputError } from "../../base/errors.ts";
import type { Log } from "../log.ts";

/** It is set for a supervised process. It is empty at first, and after a restart it is the port that was being served. */
const VARIABLE = "MARCHLAND_SUPERVISED";
const STOP_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM"];
const OTHER_SIGNALS: readonly NodeJS.Signals[] = process.platform === "win32" ? [] : ["SIGHUP", "SIGUSR2", "SIGCONT"];
/** How a watchdog ends a process, and how a process ends that has run out of memory or has crashed in native code. */
const CRASH_SIGNALS: readonly unknown[] = ["SIGKILL", "SIGABRT", "SIGTRAP", "SIGILL", "SIGSEGV", "SIGBUS"];
/** More than it can take to quarantine a handler that hangs while the world starts. */
const MOST_FAILED_STARTS = 6;

/** A supervised process's side. */
export interface Supervision {
  /** The port of the process that this one replaces. Undefined for the first that serves. */
  readonly port: number | undefined;
  serving(port: number): void;
}

/** Null unless `supervise` has started this process. Call it once. */
export function joinSupervisor(): Supervision | null {
  const port = process.env[VARIABLE];
  if (port === undefined || !process.send) return null;
  delete process.env[VARIABLE];
  // Whoever has killed the supervisor expects the port and the data folder to be free.
  const die = (): boolean => process.kill(process.pid, "SIGKILL");
  if (!process.connected) die();
  process.on("disconnect", die);
  return { port: port ? Number(port) : undefined, serving: (servedPort) => process.send!({ servedPort }) };
}

/**
 * Runs this program again in a child, and replaces the child whenever it hangs or crashes. Otherwise the two act as one
 * process: signals go to the child, and this gives the child's exit status or ends by the signal that ended the child.
 */
export async function supervise(log: (...entry: Parameters<Log>) => Promise<void>): Promise<number> {
  let child: ChildProcess;
  let [port, failedStarts, stopping] = ["", 0, false];
  const forward = (signal: NodeJS.Signals): void => {
    stopping ||= STOP_SIGNALS.includes(signal);
    child.kill(signal);
  };
  for (const signal of [...STOP_SIGNALS, ...OTHER_SIGNALS]) process.on(signal, forward);
  for (;;) {
    failedStarts++;
    child = fork(process.argv[1]!, process.argv.slice(2), { env: { ...process.env, [VARIABLE]: port } });
    // The game's own code may send messages too.
    child.on("message", (message: { servedPort?: number } | null) => {
      if (message?.servedPort !== undefined) [port, failedStarts] = [String(message.servedPort), 0];
    });
    const [status, signal] = (await once(child, "exit")) as [number, NodeJS.Signals | null];
    if (signal === null) return status;
    if (!CRASH_SIGNALS.includes(signal)) {
      process.off(signal, forward).kill(process.pid, signal);
      // The first process of a container survives that.
      return 128 + constants.signals[signal];
    }
    if (stopping) throw new InputError(`the server ended with ${signal} while it was stopping, so play may be unsaved`);
    if (failedStarts === MOST_FAILED_STARTS)
      throw new InputError(`the server ended with ${signal} while it was starting, ${failedStarts} times in a row`);
    void log("error", "the server ended, and will be started again", { cause: signal });
  }
}
