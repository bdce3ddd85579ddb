import { TIMES } from "../base/limits.ts";
import type { Member } from "../ports/host.ts";
import type { Services } from "./host.ts";
import { until } from "./until.ts";

export const DRAIN_DEADLINE_MS = 10_000;

/** Keeps a member running. The function that it gives stops it, after a drain if `orderly`. */
export function drive(member: Member, { bus, log }: Services): (orderly: boolean) => Promise<void> {
  const unlisten = bus.listen(member.address, (packet) => member.receive(packet));
  let timer = setTimeout(pump);

  function pump(): void {
    const dueMs = member.pump();
    // The upper bound keeps it going if the clock is set back.
    timer = setTimeout(pump, Math.max(0, Math.min(Math.ceil(dueMs - Date.now()), TIMES.beatMs)));
  }

  return async (orderly) => {
    if (orderly) {
      member.drain();
      const drained = await until(() => member.drained, DRAIN_DEADLINE_MS);
      if (!drained) log("error", "stopping before the drain has finished", { member: member.address });
    }
    clearTimeout(timer);
    unlisten();
  };
}
