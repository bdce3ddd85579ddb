import { TIMES } from "../base/limits.ts";
import type { Member } from "../ports/host.ts";
import type { Services } from "./host.ts";
import { until } from "./until.ts";

export const DRAIN_DEADLINE_MS = 10_000;

/** Calls `wake` after this time, unless the returned function is called. */
type Sleep = (ms: number, wake: () => void) => () => void;

function sleepLightly(ms: number, wake: () => void): () => void {
  const timer = setTimeout(wake, ms);
  return () => clearTimeout(timer);
}

/** Keeps a member running. The function that it gives stops it, after a drain if `orderly`. */
export function drive(
  member: Member,
  { bus, log }: Services,
  sleep: Sleep = sleepLightly,
): (orderly: boolean) => Promise<void> {
  const unlisten = bus.listen(member.address, (packet) => member.receive(packet));
  let cancel = sleep(0, pump);

  function pump(): void {
    const dueMs = member.pump();
    // The upper bound keeps it going if the clock is set back.
    cancel = sleep(Math.max(0, Math.min(Math.ceil(dueMs - Date.now()), TIMES.beatMs)), pump);
  }

  return async (orderly) => {
    if (orderly) {
      member.drain();
      const drained = await until(() => member.drained, DRAIN_DEADLINE_MS);
      if (!drained) log("error", "stopping before the drain has finished", { member: member.address });
    }
    cancel();
    unlisten();
  };
}
