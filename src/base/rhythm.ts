/** Whether two times fall in different beats of a rhythm. Beats are counted from 1970, so all members keep the same ones. */
export function isNewPeriod(nowMs: number, lastMs: number, beatMs: number): boolean {
  return Math.floor(nowMs / beatMs) !== Math.floor(lastMs / beatMs);
}
