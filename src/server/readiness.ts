import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../ports/store.ts";
import { WORLD_KEY } from "../protocol/rows.ts";

/** What `/readyz` shows. A process is ready for players when both are true. */
export interface Readiness {
  readonly members: boolean;
  readonly store: boolean;
}

export function answers(store: Store): Promise<boolean> {
  const read = store.read([WORLD_KEY]).then(
    () => true,
    () => false,
  );
  return Promise.race([read, sleep(1000, false, { ref: false })]);
}
