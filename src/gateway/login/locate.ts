import { inParallel } from "../../base/parallel.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Row } from "../../ports/store.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { completeRows } from "../../protocol/rows/field-logs.ts";
import { isUnmigrated } from "../../protocol/rows/revisions.ts";
import { indexKeyOf, keyOf, regionOfIndexKey } from "../../protocol/rows/rows.ts";
import type { UserRecord } from "../../protocol/rows/users.ts";
import { type Entered, Entering, type OfflinePlayer } from "./entering.ts";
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
  const examine = ([user, row]: (Row | undefined)[]): void => {
    const record = user?.value as UserRecord | undefined;
    if (record && record.login > ticket.login) {
      ticket.kicked = record.ended?.kicked ?? undefined;
      done("replaced");
    } else if (!row) done("despawned");
    else if (isUnmigrated(row)) done("refused");
    else {
      const region = regionOfIndexKey(row.indexKey);
      if (region !== null) done({ region, record: row.value as EntityRecord });
      else if (wanted.entering()) {
        const listed = (messages: Row[]): void => enter(member, ticket, { row, messages }, done);
        member.store.list([indexKeyOf.offlineMessages(ticket.entity)], listed, wanted.lookup);
      } else done("offline");
    }
  };
  const { offline } = ticket;
  ticket.offline = undefined;
  if (offline && wanted.entering()) enter(member, ticket, offline, done);
  else member.store.read([keyOf.user(ticket.user), keyOf.entity(ticket.entity)], examine, wanted.lookup);
}

function enter(member: MemberContext, ticket: Ticket, player: OfflinePlayer, done: (entered: Entered) => void): void {
  let row: Row | undefined;
  // A guard may read any field, so a login needs the large ones too.
  const addLargeFields = (finish: () => void): void =>
    completeRows(member.store, [player.row], (whole) => {
      row = whole?.[0];
      finish();
    });
  inParallel([addLargeFields, (finish) => member.grids.refresh(finish)], () =>
    row ? new Entering(member, { ...player, row }, ticket, done).tryNext() : done(null),
  );
}
