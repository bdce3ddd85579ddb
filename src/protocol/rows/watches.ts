import type { Id } from "../../base/ids.ts";

/** One of a player's watches, as the player's row has it. */
export interface WatchRecord {
  readonly id: Id;
  /** When it began. No earlier event is replayed. */
  readonly sinceMs: number;
  /** When a handler last asked for it. A gateway's report on an earlier request is ignored. */
  readonly renewedMs: number;
  /** Its service has had a row since then. So if the service has none now, it has been deleted, and is not just new. */
  readonly existed?: true;
}
