import type { Transaction } from "lmdb";
import { decode } from "../../ports/encoding.ts";
import type { Change, IndexRange, Row, Store } from "../../ports/store.ts";
import { checkIndexRange, encodeChanges, isIndexKey, isKey } from "./changes.ts";
import { Commits } from "./lmdb-commits.ts";
import { keysWith, openTables, refresh, type Tables } from "./lmdb-tables.ts";

class LmdbStore implements Store {
  readonly #tables: Tables;
  readonly #commits: Commits;
  #closing: Promise<void> | undefined;

  constructor(tables: Tables) {
    this.#tables = tables;
    this.#commits = new Commits(tables);
  }

  async read(keys: readonly string[]): Promise<(Row | undefined)[]> {
    refresh(this.#tables);
    return keys.map((key) => (isKey(key) ? this.#row(key) : undefined));
  }

  async list(indexKeys: readonly string[]): Promise<Row[]> {
    refresh(this.#tables);
    return keysWith(this.#tables, indexKeys.filter(isIndexKey)).map((key) => this.#row(key)!);
  }

  async range(range: IndexRange): Promise<Row[]> {
    checkIndexRange(range);
    refresh(this.#tables);
    const { first, last, limit, descending: reverse, by } = range;
    // An entry of the index has a NUL and the row's key after its index key.
    const [table, low, high] = by
      ? [this.#tables.heads, first, last]
      : [this.#tables.indexKeys, `${first}\0`, `${last}\x01`];
    const [start, end] = reverse ? [high, low] : [low, high];
    const entries = table.getKeys({ start, end, reverse, limit, inclusiveEnd: true });
    return Array.from(entries, (entry) => this.#row(entry.slice(entry.indexOf("\0") + 1))!);
  }

  async commit(changes: readonly Change[]): Promise<string[]> {
    return this.#commits.add(encodeChanges(changes));
  }

  async *scan(): AsyncIterable<Row> {
    refresh(this.#tables);
    const transaction = this.#tables.root.useReadTransaction();
    try {
      for (const key of this.#tables.heads.getKeys({ start: "", transaction })) yield this.#row(key, { transaction })!;
    } finally {
      transaction.done();
    }
  }

  close(): Promise<void> {
    this.#commits.flush();
    this.#tables.closed = true;
    this.#closing ??= this.#tables.root.close();
    return this.#closing;
  }

  #row(key: string, options?: { transaction: Transaction }): Row | undefined {
    const head = this.#tables.heads.get(key, options);
    if (head === undefined) return undefined;
    const cut = head.indexOf("\0");
    const value = decode(this.#tables.values.get(key, options)!);
    return { key, indexKey: head.slice(0, cut), version: head.slice(cut + 1), value };
  }
}

/** Any number of processes may use one folder. Opening it is the only call that waits for the write lock on this thread. */
export async function openLmdbStore(dir: string): Promise<Store> {
  return new LmdbStore(await openTables(dir));
}
