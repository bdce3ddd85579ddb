// The program of the watchdog's thread. It loads the log and the store only when something hangs.
import { Session } from "node:inspector/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import { fullNameOf } from "../../ports/probe.ts";
import type { HangsRecord } from "../../protocol/rows/hangs.ts";
import type { Log } from "../log.ts";
import { SharedState } from "./shared-state.ts";
import type { ToWatchdog, WatchdogData } from "./watchdog.ts";

/** Time is counted in checks, so that a pause of the whole process or machine is no hang. */
const CHECK_MS = 125;
/** The longest waits for the store and for the main thread's stack. */
const STORE_MS = 2000;
const STACK_MS = 500;

const { buffer, store, logLevel, hasPeers, kills } = workerData as WatchdogData;
// A worker that is silent for this long loses its regions, and its successor would meet the same handler.
const hangMs = hasPeers ? TIMES.silentHeartbeats * TIMES.heartbeatMs : TIMES.hangMs;
const state = new SharedState(buffer);
const handlers: Exclude<ToWatchdog, "stop">[] = [];
let logger: Promise<Log> | undefined;
let writes = Promise.resolve();

async function log(...entry: Parameters<Log>): Promise<void> {
  logger ??= import("../log.ts").then(({ openLog }) => openLog(logLevel, true));
  (await logger)(...entry);
}

/** One write at a time, so that a hang is not retracted before it is recorded. */
function write(how: "recordHang" | "retractHang", record: HangsRecord): void {
  writes = writes
    .then(async () => (await import("./hang-rows.ts"))[how](store, record))
    .catch((error) => log("error", `the hangs of ${record.handler} could not be stored: ${messageOf(error)}`));
}

function detailsOf({ handler, hangs: [hang] }: HangsRecord): Record<string, unknown> {
  return { handler, entity: hang!.subject, key: hang!.message || undefined };
}

/** V8 interrupts a running loop to answer its inspector. */
async function stackOfMainThread(): Promise<string | undefined> {
  const session = new Session();
  try {
    session.connectToMainThread();
    const answer = session.post("Runtime.evaluate", { expression: "new Error().stack" });
    const stack = (await Promise.race([answer, sleep(STACK_MS)]))?.result.value;
    return typeof stack === "string" ? stack.split("\n").slice(2).join("\n") : undefined;
  } catch {
    return undefined;
  } finally {
    session.disconnect();
  }
}

async function report(message: string, details: Record<string, unknown>, ends: boolean): Promise<void> {
  await Promise.race([writes, sleep(STORE_MS)]);
  const stack = await stackOfMainThread();
  await log("error", ends ? `${message}, so this process ends` : message, { ...details, stack });
  // A signal that can be handled would wait for the main thread.
  if (ends) process.kill(process.pid, "SIGKILL");
}

let [calls, callMs] = [0, 0];
/** The call under way, once it has taken long. */
let suspect: HangsRecord | null = null;

/**
 * A long call is recorded before it counts as a hang, and retracted if it returns. So the record is there when another
 * worker takes over, and also if the loop fills the memory and crashes the process first.
 */
function checkCall(): void {
  const handler = handlers[state.handler - 1];
  if (!handler || state.calls !== calls) {
    if (suspect && callMs < hangMs) write("retractHang", suspect);
    [calls, callMs, suspect] = [state.calls, 0, null];
    return;
  }
  callMs += CHECK_MS;
  if (callMs === TIMES.longCallMs) {
    const hang = { subject: state.subject, message: state.message, ms: Date.now() };
    suspect = { handler: fullNameOf(handler), transient: handler.transient, hangs: [hang] };
    write("recordHang", suspect);
    void log("warn", `${suspect.handler} has been running for ${callMs / 1000} s`, detailsOf(suspect));
  } else if (suspect && callMs === hangMs) {
    void report(`${suspect.handler} has not returned for ${callMs / 1000} s`, detailsOf(suspect), kills);
  }
}

let [beats, stallMs] = [0, 0];

/** This finds the loops that are in no handler, such as in a task after an `await`. */
function checkEventLoop(): void {
  stallMs = state.beats === beats ? stallMs + CHECK_MS : 0;
  beats = state.beats;
  const ends = kills && stallMs === TIMES.stalledProcessMs;
  if (ends || (stallMs === hangMs && !suspect))
    void report(`the event loop has been blocked for ${stallMs / 1000} s`, {}, ends);
}

const checking = setInterval(() => {
  // A breakpoint looks like a hang.
  if (state.debugging) return;
  checkCall();
  checkEventLoop();
}, CHECK_MS);

parentPort!.on("message", (message: ToWatchdog) => {
  if (message !== "stop") handlers.push(message);
  else {
    checkCall();
    clearInterval(checking);
    parentPort!.close();
  }
});
