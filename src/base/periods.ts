/**
 * Whether two times fall in different periods. Periods are counted from 1970, so all members agree on when they begin.
 */
export function isNewPeriod(nowMs: number, lastMs: number, periodMs: number): boolean {
  return Math.floor(nowMs / periodMs) !== Math.floor(lastMs / periodMs);
}
