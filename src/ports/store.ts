/**
 * `value` is plain data: null, booleans, numbers, strings, arrays, plain objects and Maps with string keys. Neither the
 * store nor its caller changes a value after passing it to the other.
 */
export interface Row<Value = unknown> {
  /** At most 1,300 bytes of UTF-8, with no NUL. */
  readonly key: string;
  /** The key of the store's one secondary index, by which rows are listed. At most 600 bytes of UTF-8, with no NUL. */
  readonly indexKey: string;
  /** What a commit compares with `expect`. The writer chooses the version, and may leave it unchanged. */
  readonly version: string;
  readonly value: Value;
}

/** A commit names each key once. */
export interface Change<Value = unknown> {
  readonly key: string;
  /** The version that the row must have, or null if the row must not exist. */
  readonly expect: string | null;
  /** The new contents, or null to delete the row. Without it the change is only a condition. */
  readonly put?: Omit<Row<Value>, "key"> | null;
}

/**
 * A store's refusal of a call that can never succeed, such as one with an oversized key. Any other rejection, such as a
 * full disk or a lost connection, may end by itself or be mended by an operator.
 */
export class PermanentStoreError extends Error {}

/** The index keys from `first` to `last`, both included, in the order of their bytes. */
export interface IndexRange {
  readonly first: string;
  readonly last: string;
  /** The most rows to give. */
  readonly limit: number;
  /** Begins at `last`, and goes down to `first`. */
  readonly descending?: boolean;
  /** Makes it a range of the rows' own keys, for rows that share an index key. */
  readonly by?: "key";
}

export const MAX_INDEX_KEY_BYTES = 600;

/** Compares keys or index keys as a store does: by their bytes in UTF-8, which is the order of their code points. */
export function compareKeys(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** The end of the range of all the keys that begin with this text. */
export function lastKeyWithPrefix(prefix: string): string {
  const spareBytes = MAX_INDEX_KEY_BYTES - new TextEncoder().encode(prefix).length;
  return prefix + "\u{10ffff}".repeat(spareBytes >> 2) + ["", "\x7f", "\u07ff", "\uffff"][spareBytes % 4];
}

export interface Store {
  /** The rows as they were at one moment, no older than any commit that has finished, in any process. */
  read(keys: readonly string[]): Promise<(Row | undefined)[]>;
  /** Every row with one of these index keys, as of one such moment, in no particular order. */
  list(indexKeys: readonly string[]): Promise<Row[]>;
  /** The first rows in a range, in order, as of one such moment. The cost does not depend on the rows beyond the limit. */
  range(range: IndexRange): Promise<Row[]>;
  /**
   * Either makes all the changes durably and returns an empty list, or makes none and returns the keys (at least one)
   * whose `expect` failed. Commits are serialisable. After a rejection the outcome is unknown, and the commit may even
   * take effect later.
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

/** A comparator that puts listed rows in the same order on every member. */
export function byKey(a: Pick<Row, "key">, b: Pick<Row, "key">): number {
  return a.key < b.key ? -1 : 1;
}
