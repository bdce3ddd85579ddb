import { destination, pino } from "pino";
import type { Host } from "../ports/host.ts";
import type { LogLevel } from "./options.ts";

export type Log = Host["log"];

/** One line of JSON for each entry, on standard error. `sync` is for a process that is about to be killed. */
export function openLog(level: LogLevel = "info", sync = false): Log {
  const logger = pino(
    { level, formatters: { level: (label) => ({ level: label }) }, redact: ["token", "guest", "resume"] },
    destination(sync ? { dest: 2, sync } : 2),
  );
  return (severity, message, details = {}) => logger[severity](details, message);
}
