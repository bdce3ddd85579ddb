import { TIMES } from "./limits.ts";

/**
 * Whether a wall-clock deadline has passed. The deadline was set `spanMs` ahead, perhaps by another member. A deadline
 * that is much further off than that came from a wrong clock, and counts as passed so that it holds nothing up.
 */
export function hasPassed(untilMs: number, spanMs: number, nowMs: number): boolean {
  return nowMs >= untilMs || untilMs - nowMs > spanMs + TIMES.skewMs;
}
