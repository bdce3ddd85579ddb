import { TIMES } from "./limits.ts";

/**
 * For a deadline that was set `spanMs` ahead by the wall clock, perhaps another member's. One that is much further off
 * than that was set by a wrong clock, and holds nothing up.
 */
export function hasPassed(untilMs: number, spanMs: number, nowMs: number): boolean {
  return nowMs >= untilMs || untilMs - nowMs > spanMs + TIMES.skewMs;
}
