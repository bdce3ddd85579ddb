/**
 * `value` is plain data: null, booleans, numbers, strings, arrays, plain objects and Maps with string keys.
 * Neither side changes a value once it has passed it on.
 */
export interface Row<Value = unknown> {
  /** At most 1,300 bytes of UTF-8, with no NUL. */
  readonly key: string;
  /** The one index: rows are listed by shelf. At most 600 bytes of UTF-8, with no NUL. */
  readonly indexKey: string;
  /** What a commit compares. The writer chooses it, and may keep it the same. */
  readonly version: string;
  readonly value: Value;
}

/** A commit names each key once. */
export interface Change<Value = unknown> {
  readonly key: string;
  /** The tag that the row must have, or null if it must not exist. */
  readonly expect: string | null;
  /** The new contents, or null to delete the row. Without it the change is only a condition. */
  readonly put?: Omit<Row<Value>, "key"> | null;
}

/** A store's refusal of a call that can never succeed, however often it is repeated. Any other rejection may pass. */
export class PermanentStoreError extends Error {}

/** The shelves from `first` to `last`, both included, in the order of their bytes. */
export interface IndexRange {
  readonly first: string;
  readonly last: string;
  /** The most rows to give. */
  readonly limit: number;
}

export interface Store {
  /** The rows as they were at one moment, no older than any commit that has finished, in any process. */
  read(keys: readonly string[]): Promise<(Row | undefined)[]>;
  /** Every row on these shelves at one such moment, in no particular order. */
  list(indexKeys: readonly string[]): Promise<Row[]>;
  /** The first rows on a range of shelves, ordered by shelf. Its cost does not depend on the rows that it leaves out. */
  range(range: IndexRange): Promise<Row[]>;
  /**
   * Makes all the changes, durably, and gives an empty list; or makes none, and gives the keys (at least one) whose
   * expectation failed. Commits are serialisable. After a rejection the outcome is unknown, and may still be to come.
   */
  commit(changes: readonly Change[]): Promise<string[]>;
  /** Every row of the store as it was at one moment, without holding them all in memory. */
  scan(): AsyncIterable<Row>;
  close(): Promise<void>;
}

/** Deletes the row, unless it has changed since it was read. */
export function removeRow({ key, version }: Pick<Row, "key" | "version">): Change {
  return { key, expect: version, put: null };
}

/** Puts a listing in an order that is the same everywhere. */
export function byKey(a: Pick<Row, "key">, b: Pick<Row, "key">): number {
  return a.key < b.key ? -1 : 1;
}
