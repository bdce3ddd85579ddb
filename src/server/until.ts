import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 10;

/** Gives false if the deadline came first. */
export async function until(condition: () => boolean, deadlineMs: number): Promise<boolean> {
  const end = performance.now() + deadlineMs;
  while (!condition() && performance.now() < end) await sleep(POLL_MS);
  return condition();
}
