import { InputError } from "../../base/errors.ts";
import { TIMES } from "../../base/limits.ts";
import type { Member } from "../../ports/host.ts";
import type { Services } from "../host.ts";
import { until } from "../until.ts";

/** How long an orderly stop waits for the store, unless told otherwise. Kubernetes kills a process after 30 s. */
export const GRACE_SECONDS = 25;

/**
 * Keeps a member running, and returns a function that stops it. If that stop is `orderly`, it drains the member first,
 * and rejects if the grace time runs out with play unsaved.
 */
export function runMember(
  member: Member,
  { bus }: Services,
  graceSeconds = GRACE_SECONDS,
): (orderly: boolean) => Promise<void> {
  const unlisten = bus.listen(member.address, (packet) => member.receive(packet));
  let timer = setTimeout(pump);

  function pump(): void {
    const dueMs = member.pump();
    // The upper bound keeps the member running if the wall clock is set back.
    timer = setTimeout(pump, Math.max(0, Math.min(Math.ceil(dueMs - Date.now()), TIMES.heartbeatMs)));
  }

  return async (orderly) => {
    if (orderly) {
      member.drain();
      await until(() => member.drained, graceSeconds * 1000);
    }
    clearTimeout(timer);
    unlisten();
    const lost = orderly && member.unsaved?.();
    if (lost) throw new InputError(`the store did not take everything within ${graceSeconds} s of the stop. ${lost}`);
  };
}
