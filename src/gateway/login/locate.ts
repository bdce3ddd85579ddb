import type { MemberContext } from "../../member/member.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { keyOf, regionOfIndexKey, type UserRecord } from "../../protocol/rows/rows.ts";
import { type Entered, Entering } from "./entering.ts";
import type { Ticket } from "./login.ts";

/** Null if the store did not say. */
export type Located = Entered | "replaced" | "despawned" | "offline";

/** Finds a player by its row. If it is offline and `wanted`, this brings it into the world. */
export function locate(
  member: MemberContext,
  ticket: Ticket,
  wanted: () => boolean,
  done: (found: Located) => void,
): void {
  member.host.read([keyOf.user(ticket.user), keyOf.entity(ticket.entity)], (rows) => {
    const [user, row] = rows ?? [];
    if (!user) done(null);
    else if ((user.value as UserRecord).login > ticket.login) done("replaced");
    else if (!row) done("despawned");
    else {
      const region = regionOfIndexKey(row.indexKey);
      if (region !== null) done({ region, record: row.value as EntityRecord });
      else if (wanted()) member.grids.refresh(() => new Entering(member, row, ticket.entrance, done).tryNext());
      else done("offline");
    }
  });
}
