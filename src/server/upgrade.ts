import { InputError } from "../base/errors.ts";
import type { Change, Row, Store } from "../ports/store.ts";
import {
  type EntityRecord,
  keyOf,
  locationOf,
  type MailRecord,
  moveMail,
  putEntity,
  recipientOf,
  regionOfShelf,
  shelfOf,
} from "../protocol/rows.ts";
import type { Location } from "../world/atlas.ts";
import { typeOfEntity } from "../world/catalog.ts";
import type { Rules } from "../world/rules.ts";
import type { Migration } from "../world/setup.ts";
import { Migrator } from "./migrate.ts";
import type { Shape } from "./shape.ts";

/** The changes that take a stopped world to new rules: every region forgotten, and all else put where it now belongs. */
export async function upgrade(
  store: Store,
  rules: Rules,
  before: Shape,
  pending: readonly Migration[],
): Promise<Change[]> {
  const migrator = new Migrator(rules.catalog, before, pending);
  const changes: Change[] = [];
  const shelves = new Map<string, string>();
  const post: Row[] = [];
  for await (const row of store.scan()) {
    if (row.key.startsWith(keyOf.mail(""))) post.push(row);
    // What a region had parked is either transient, or has a row of its own as well.
    else if (row.key.startsWith(keyOf.region(""))) changes.push(remove(row));
    else if (row.key.startsWith(keyOf.entity(""))) {
      const record = migrator.entity(row.value as EntityRecord);
      const settled = record && settle(rules, record);
      if (settled) shelves.set(settled.record.id, settled.shelf);
      changes.push(settled ? putEntity(settled.record, settled.shelf, row.tag) : remove(row));
    }
  }
  for (const row of post) {
    const mail = migrator.mail(row.value as MailRecord);
    changes.push((mail && redirect(mail, shelves)) ?? remove(row));
  }
  return changes;
}

function remove({ key, tag }: Row): Change {
  return { key, expect: tag, put: null };
}

function settle(rules: Rules, stored: EntityRecord): { record: EntityRecord; shelf: string } {
  const player = stored.player && { ...stored.player, gateway: null, silentMs: 0 };
  const record = { ...stored, generation: stored.generation + 1, input: {}, player };
  // What stood in a space that is gone stays out of play, and comes back if the space does.
  if (!player && !rules.atlas.spaces.has(record.space)) return { record, shelf: shelfOf.offline };
  const at = freeSpot(rules, record);
  return {
    record: { ...record, space: at.space, body: [at.x, at.y, at.z, at.heading, 0, 0, 0] },
    shelf: player ? shelfOf.offline : shelfOf.arrivals(rules.atlas.regionOf(at)),
  };
}

/** Where it was, or near there if a wall has come, or at an entry if the ground has gone. */
function freeSpot({ atlas, catalog }: Rules, record: EntityRecord): Location {
  const was = locationOf(record);
  const radius = typeOfEntity(catalog, record.id)?.movement?.radius ?? 0;
  try {
    return atlas.locate(was, radius, was);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return atlas.locate(atlas.spaces.has(was.space) ? was.space : atlas.first.name, radius, was);
  }
}

/** Null if neither its recipient nor anyone to return it to is left. */
function redirect(mail: MailRecord, shelves: ReadonlyMap<string, string>): Change | null {
  const stage = mail.stage === "sent" && !shelves.has(mail.to) ? "returned" : mail.stage;
  const recipient = recipientOf({ ...mail, stage });
  const shelf = shelves.get(recipient);
  if (shelf === undefined) return null;
  const region = regionOfShelf(shelf);
  return moveMail(mail, region === null ? shelfOf.kept(recipient) : shelfOf.post(region), stage);
}
