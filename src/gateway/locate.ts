import type { Node } from "../cluster/node.ts";
import type { Row } from "../ports/store.ts";
import {
  type EntityRecord,
  keyOf,
  locationOf,
  type MailRecord,
  moveMail,
  putEntity,
  regionOfShelf,
  shelfOf,
  type UserRecord,
} from "../protocol/rows.ts";
import type { Ticket } from "./login.ts";

/** Null if the store did not say. */
export type Located =
  { readonly region: string; readonly record: EntityRecord } | "replaced" | "despawned" | "offline" | null;

/** Finds a player by its row. If it is offline and `wanted`, this gives it to its region, with the messages kept for it. */
export function locate(node: Node, ticket: Ticket, wanted: () => boolean, done: (found: Located) => void): void {
  node.host.read([keyOf.user(ticket.user), keyOf.entity(ticket.entity)], (rows) => {
    const [user, row] = rows ?? [];
    if (!user) done(null);
    else if ((user.value as UserRecord).login > ticket.login) done("replaced");
    else if (!row) done("despawned");
    else {
      const region = regionOfShelf(row.shelf);
      if (region !== null) done({ region, record: row.value as EntityRecord });
      else if (wanted()) bringOnline(node, row, done);
      else done("offline");
    }
  });
}

function bringOnline({ host, rules }: Node, row: Row, done: (found: Located) => void): void {
  const stored = row.value as EntityRecord;
  const record = { ...stored, hop: stored.hop + 1 };
  const region = rules.atlas.regionOf(locationOf(record));
  host.list([shelfOf.kept(record.id)], (kept) => {
    if (!kept) {
      done(null);
      return;
    }
    const mail = kept.map(({ value }) => moveMail(value as MailRecord, shelfOf.post(region)));
    host.commit([putEntity(record, shelfOf.arrivals(region), row.tag), ...mail], (conflicts) =>
      done(conflicts?.length === 0 ? { region, record } : null),
    );
  });
}
