import type { MemberContext } from "../../member/member.ts";
import type { Row } from "../../ports/store.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { completeRows } from "../../protocol/rows/field-logs.ts";
import { keyOf, regionOfIndexKey, type UserRecord } from "../../protocol/rows/rows.ts";
import { type Entered, Entering } from "./entering.ts";
import type { Ticket } from "./login.ts";

/** Null if the lookup failed, and should be tried again. */
export type Located = Entered | "replaced" | "despawned" | "offline";

/**
 * Finds a player's region from its row. If the player is offline and `wanted.entering()`, this brings it into the
 * world.
 */
export function locate(
  member: MemberContext,
  ticket: Ticket,
  wanted: { lookup(): boolean; entering(): boolean },
  done: (found: Located) => void,
): void {
  // A guard may read any field, so a login needs the large ones too.
  const enter = (whole: readonly Row[] | null): void => {
    if (whole) member.grids.refresh(() => new Entering(member, whole[0]!, ticket.entrance, done).tryNext());
    else done(null);
  };
  const examine = ([user, row]: (Row | undefined)[]): void => {
    if (!user) done(null);
    else if ((user.value as UserRecord).login > ticket.login) done("replaced");
    else if (!row) done("despawned");
    else {
      const region = regionOfIndexKey(row.indexKey);
      if (region !== null) done({ region, record: row.value as EntityRecord });
      else if (wanted.entering()) completeRows(member.store, [row], enter);
      else done("offline");
    }
  };
  member.store.read([keyOf.user(ticket.user), keyOf.entity(ticket.entity)], examine, wanted.lookup);
}
