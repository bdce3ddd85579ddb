import { lastKeyWithPrefix, type Row, type Store } from "../../ports/store.ts";
import { keyOf } from "../../protocol/rows/rows.ts";

const ROWS_AT_ONCE = 256;

/** The rows whose keys begin with the prefix, a page at a time. `from` is a key to begin at. */
export async function* pagesByKey(store: Pick<Store, "range">, prefix: string, from = prefix): AsyncIterable<Row[]> {
  for (let after: string | undefined; ; ) {
    const range = { by: "key", first: after ?? from, last: lastKeyWithPrefix(prefix), limit: ROWS_AT_ONCE } as const;
    const rows = await store.range(range);
    yield rows.filter(({ key }) => key !== after);
    if (rows.length < ROWS_AT_ONCE) return;
    after = rows.at(-1)!.key;
  }
}

/** The same by index key. A range cannot go on from the middle of an index key, so the last of a page is listed whole. */
export async function* pagesByIndexKey(store: Pick<Store, "range" | "list">, prefix: string): AsyncIterable<Row[]> {
  for (let first = prefix; ; ) {
    const rows = await store.range({ first, last: lastKeyWithPrefix(prefix), limit: ROWS_AT_ONCE });
    const last = rows[ROWS_AT_ONCE - 1]?.indexKey;
    yield rows.filter(({ indexKey }) => indexKey !== last);
    if (last === undefined) return;
    yield await store.list([last]);
    first = `${last}\x01`;
  }
}

/** The rows of the entities or services of these types. */
export async function* pagesOfTypes(store: Pick<Store, "range">, types: Iterable<string>): AsyncIterable<Row[]> {
  for (const type of types) yield* pagesByKey(store, keyOf.entity(`${type}.`));
}
