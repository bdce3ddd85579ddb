import { InputError, quote } from "../../base/errors.ts";
import { isServiceId } from "../../base/ids.ts";
import { type Rules, seedOf } from "../../game/rules.ts";
import type { RevisionHistory } from "../../member/migration/history.ts";
import type { Row, Store } from "../../ports/store.ts";
import { type EntityRecord, isStored } from "../../protocol/rows/entities.ts";
import { indexKeyOf, keyOf, nameIn } from "../../protocol/rows/rows.ts";
import { pagesByKey, pagesOfTypes } from "./pages.ts";
import { placedTypes } from "./revision.ts";

type Seeds = Readonly<Record<string, string>>;

/**
 * Returns the room seeds to store. Throws if a space's seed has changed while the store has changes to rooms that the
 * old seed generated.
 */
export async function checkSeeds(
  store: Store,
  { atlas, catalog }: Rules,
  before: Seeds,
  history: RevisionHistory,
): Promise<Seeds> {
  const now = [...atlas.spaces.values()].flatMap(({ name, map }) =>
    map.rooms ? [[name, seedOf(map.rooms)] as const] : [],
  );
  const changed = new Map(now.filter(([name, seed]) => Object.hasOwn(before, name) && before[name] !== seed));
  for await (const { key, indexKey, value } of changed.size > 0 ? slotsAndEntities(store, history) : []) {
    const record = nameIn(key, "entity") !== null ? (value as EntityRecord) : null;
    const left = record && !record.player && !isServiceId(record.id) && isStored(catalog, record) ? record.space : "";
    const [space = ""] = (nameIn(key, "slot") !== null ? indexKey.slice(indexKeyOf.slots("").length) : left).split("#");
    if (!changed.has(space)) continue;
    throw new InputError(
      `the space ${quote(space)} has stored changes to its rooms, which were made with ${before[space]}, and now it has ` +
        `${changed.get(space)}. Go back to the first, give the space a new name, or use an empty store.`,
    );
  }
  return { ...before, ...Object.fromEntries(now) };
}

async function* slotsAndEntities(store: Store, history: RevisionHistory): AsyncIterable<Row> {
  for await (const rows of pagesByKey(store, keyOf.slot(""))) yield* rows;
  for await (const rows of pagesOfTypes(store, placedTypes(history))) yield* rows;
}
