import type { Row } from "../../ports/store.ts";
import { keyOf } from "./rows.ts";

/** A ban has a row of its own, since its user may have none. Each ban has a new version. */
export interface BanRecord {
  readonly reason: string;
  /** Null if it lasts until it is lifted. */
  readonly untilMs: number | null;
  /** Only until the user's session has been ended, so that a worker can do that after a crash. */
  readonly user?: string;
}

/** The id is hashed, because a ban outlasts the erasure of its user. */
export function keyOfBan(hash: (text: string) => string, user: string): string {
  return keyOf.ban(hash(user));
}

/** The ban in this row, unless it has run out. */
export function activeBan(row: Row | undefined, nowMs: number): BanRecord | undefined {
  const ban = row?.value as BanRecord | undefined;
  return ban && nowMs < (ban.untilMs ?? Infinity) ? ban : undefined;
}
