import { fromAbsolute, Time, toCalendarDate, toCalendarDateTime } from "@internationalized/date";
import { InputError, quote } from "../../base/errors.ts";
import { checkKeys } from "../../base/options.ts";
import type { TimeOfDay } from "../../game/handlers/me.ts";
import type { DailyTime, Repetition } from "../../protocol/rows/entities.ts";

const DAY_MS = 86_400_000;

export function checkTimeOfDay(given: TimeOfDay): DailyTime {
  const options = typeof given === "string" ? { time: given } : given;
  checkKeys(options, ["time", "timeZone"], "a time of day");
  const parts = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(options.time);
  if (!parts) throw new InputError(`a time of day must be from "00:00" to "23:59:59", not ${quote(options.time)}`);
  const timeZone = options.timeZone === undefined ? "UTC" : checkTimeZone(options.timeZone);
  return { hour: Number(parts[1]), minute: Number(parts[2]), second: Number(parts[3] ?? 0), timeZone };
}

/** Gives the zone's own spelling. A player may choose the zone, and the library keeps a formatter for each spelling. */
function checkTimeZone(timeZone: string): string {
  try {
    // Only some versions of Node take an offset such as "+01:00".
    if (/^[a-z]/i.test(timeZone)) return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    // The error below says what is wanted.
  }
  throw new InputError(`a time zone must be an IANA name such as "Europe/Berlin", not ${quote(timeZone)}`);
}

/**
 * The first time after `nowMs` at which the zone's clocks show this time. On a day that skips the time, it comes as much
 * later as the clocks have jumped. On a day that has the time twice, only the first counts.
 */
export function nextDailyMs({ hour, minute, second, timeZone }: DailyTime, nowMs: number): number {
  const today = toCalendarDate(fromAbsolute(Math.floor(nowMs), timeZone));
  // A jump of the clocks can push yesterday's time past midnight.
  for (let days = -1; ; days++) {
    const dueMs = toCalendarDateTime(today.add({ days }), new Time(hour, minute, second))
      .toDate(timeZone)
      .getTime();
    if (dueMs > nowMs) return dueMs;
  }
}

/** When a timer that fires now is due again. It keeps to its schedule, and skips the times that it has missed. */
export function nextDueMs(repeat: Repetition, dueMs: number, nowMs: number): number {
  if ("everyMs" in repeat) return dueMs + repeat.everyMs * (Math.floor((nowMs - dueMs) / repeat.everyMs) + 1);
  try {
    return nextDailyMs(repeat, nowMs);
  } catch {
    // A newer version of Node has stored a zone that this one lacks, which must not stop the worker.
    return nextDueMs({ everyMs: DAY_MS }, dueMs, nowMs);
  }
}
