import { decodeRow } from "../../ports/encoding.ts";
import { type Change, compareKeys, type IndexRange, type Row, type Store } from "../../ports/store.ts";
import { checkIndexRange, encodeChanges } from "./changes.ts";

interface EncodedRow extends Row<Uint8Array> {
  peeked: Row | null;
}

function* decodeEach(rows: readonly EncodedRow[]): IterableIterator<Row> {
  for (const row of rows) yield decodeRow(row);
}

function peek(row: EncodedRow): Row {
  row.peeked ??= decodeRow(row);
  return row.peeked;
}

/** Checks a commit and copies its values as they are now. Whatever can throw does so here, before the first change. */
export function snapshotChanges(changes: readonly Change[]): Change<Uint8Array>[] {
  return encodeChanges(changes).map(({ key, expect, put }) => ({
    key,
    expect,
    put: put && { ...put, value: new Uint8Array(put.value) },
  }));
}

/** The rules of a `Store`, synchronously. Values are kept encoded, so a reader gets what a real store would give. */
export class MemoryRows {
  readonly #byKey = new Map<string, EncodedRow>();
  readonly #byIndexKey = new Map<string, Map<string, EncodedRow>>();

  read(keys: readonly string[]): (Row | undefined)[] {
    return keys.map((key) => {
      const row = this.#byKey.get(key);
      return row && decodeRow(row);
    });
  }

  list(indexKeys: readonly string[]): Row[] {
    return [...new Set(indexKeys)].flatMap((indexKey) =>
      Array.from(this.#byIndexKey.get(indexKey)?.values() ?? [], decodeRow),
    );
  }

  range(range: IndexRange): Row[] {
    checkIndexRange(range);
    const { first, last, limit, descending, by } = range;
    const keys = [...(by ? this.#byKey : this.#byIndexKey).keys()]
      .filter((key) => compareKeys(first, key) <= 0 && compareKeys(key, last) <= 0)
      .sort(compareKeys);
    return (descending ? keys.reverse() : keys)
      .flatMap((key) => (by ? this.#byKey.get(key)! : [...this.#byIndexKey.get(key)!.values()]))
      .slice(0, limit)
      .map(decodeRow);
  }

  commit(changes: readonly Change[]): string[] {
    return this.land(snapshotChanges(changes));
  }

  land(changes: readonly Change<Uint8Array>[]): string[] {
    const failed = changes.filter(({ key, expect }) => (this.#byKey.get(key)?.version ?? null) !== expect);
    if (failed.length > 0) return failed.map(({ key }) => key);
    for (const { key, put } of changes) {
      if (put) this.#put({ key, indexKey: put.indexKey, version: put.version, value: put.value, peeked: null });
      else if (put === null) this.#delete(key);
    }
    return [];
  }

  /** Every row as it is now, whatever is committed while they are being read. */
  rows(): IterableIterator<Row> {
    return decodeEach([...this.#byKey.values()]);
  }

  /**
   * Reads a row without decoding it again, for audits, which read a row far more often than it is written. All callers
   * share the result, so none may change it.
   */
  peek(key: string): Row | undefined {
    const row = this.#byKey.get(key);
    return row && peek(row);
  }

  peekAll(wanted: (key: string) => boolean = () => true): Row[] {
    return [...this.#byKey.values()].filter(({ key }) => wanted(key)).map(peek);
  }

  #put(row: EncodedRow): void {
    if (this.#byKey.get(row.key)?.indexKey !== row.indexKey) this.#delete(row.key);
    this.#byKey.set(row.key, row);
    const indexed = this.#byIndexKey.get(row.indexKey) ?? new Map<string, EncodedRow>();
    this.#byIndexKey.set(row.indexKey, indexed.set(row.key, row));
  }

  #delete(key: string): void {
    const row = this.#byKey.get(key);
    if (!row) return;
    this.#byKey.delete(key);
    const indexed = this.#byIndexKey.get(row.indexKey)!;
    indexed.delete(key);
    if (indexed.size === 0) this.#byIndexKey.delete(row.indexKey);
  }
}

export function memoryStore(rows: MemoryRows = new MemoryRows()): Store {
  return {
    read: async (keys) => rows.read(keys),
    list: async (indexKeys) => rows.list(indexKeys),
    range: async (range) => rows.range(range),
    commit: async (changes) => rows.commit(changes),
    async *scan(): AsyncIterable<Row> {
      yield* rows.rows();
    },
    close: async () => {},
  };
}
