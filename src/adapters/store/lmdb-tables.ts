import type { Database, RootDatabase } from "lmdb";
import { checkLayout, LAYOUT } from "./layout.ts";
import { openDatabase } from "./lmdb-open.ts";

export interface Tables {
  readonly root: RootDatabase;
  /** Holds the layout's number, and the counter of `writeIf`. */
  readonly meta: Database<unknown, string>;
  /**
   * Each row's head: its index key, a NUL and its version. Heads are kept apart from values, because most commits only
   * check a head. lmdb's own version of a head is called its revision here.
   */
  readonly heads: Database<string, string>;
  readonly values: Database<Uint8Array, string>;
  /** The index: an empty entry for each row, whose key is the row's index key, a NUL and the row's key. */
  readonly indexKeys: Database<Uint8Array, string>;
  closed: boolean;
}

/** The head at `key` must have this revision, or must be absent if the revision is null. */
export interface Condition {
  readonly key: string;
  readonly revision: number | null;
}

interface Failure {
  readonly commitError?: Promise<unknown>;
}

const COUNTER_KEY = "gate";
/** Each condition is a few frames of the call stack. */
const MAX_NESTING = 256;

/** Plain UTF-8 after one byte, since LMDB has no empty key. The default encoding lengthens control characters. */
const UTF8_KEYS = {
  keyEncoder: {
    writeKey(key: string, target: Buffer, start: number): number {
      target[start] = 1;
      return start + 1 + target.write(key, start + 1);
    },
    readKey: (source: Buffer, start: number, end: number): string => source.toString("utf8", start + 1, end),
  },
};

export function openTables(dir: string): Promise<Tables> {
  return openDatabase(dir, (root) => {
    const meta = root.openDB<unknown, string>("meta", { encoding: "json", useVersions: true });
    if (!meta.doesExist("layout"))
      meta.transactionSync(() => meta.doesExist("layout") || meta.putSync("layout", LAYOUT));
    checkLayout(meta.get("layout"), dir);
    return {
      root,
      meta,
      heads: root.openDB("heads", { ...UTF8_KEYS, encoding: "string", useVersions: true }),
      values: root.openDB("values", { ...UTF8_KEYS, encoding: "binary" }),
      indexKeys: root.openDB("shelves", { ...UTF8_KEYS, encoding: "binary" }),
      closed: false,
    };
  });
}

/** lmdb keeps a snapshot until the next timer, which would hide what another process has just committed. */
export function refresh({ root, closed }: Tables): void {
  if (closed) throw new Error("the store is closed");
  root.resetReadTxn();
}

/** A text that sorts as lmdb sorts the given one. */
function sortable(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** The keys of the rows that have these index keys. A single seek skips every wanted index key that has no rows. */
export function keysWith({ indexKeys: index }: Tables, indexKeys: readonly string[]): string[] {
  const wanted = indexKeys.map((indexKey) => ({ indexKey, order: sortable(indexKey) }));
  wanted.sort((a, b) => (a.order < b.order ? 1 : -1));
  const keys: string[] = [];
  seek: while (wanted.length > 0) {
    for (const entry of index.getKeys({ start: `${wanted.at(-1)!.indexKey}\0` })) {
      const cut = entry.indexOf("\0");
      const indexKey = entry.slice(0, cut);
      if (indexKey !== wanted.at(-1)!.indexKey) {
        const order = sortable(indexKey);
        while (wanted.length > 0 && wanted.at(-1)!.order < order) wanted.pop();
        if (wanted.at(-1)?.order !== order) continue seek;
      }
      const key = entry.slice(cut + 1);
      keys.push(key);
    }
    break;
  }
  return keys;
}

/**
 * Queues the writes that `write` makes. They happen in one transaction, on lmdb's writer thread, if every condition
 * still holds then. The result says whether they happened, once they are on disk.
 *
 * lmdb combines conditions only by nesting them, which the call stack limits, and a nested `ifNoExists` reports success
 * even inside a block that failed. So each group of conditions guards one increment of a counter, and the writes happen
 * only if the counter has had every increment.
 */
export async function writeIf(tables: Tables, conditions: readonly Condition[], write: () => void): Promise<boolean> {
  const { root, meta, heads } = tables;
  let steps = 0;
  let index = 0;
  const nest = (): void => {
    if (index === conditions.length || index === (steps + 1) * MAX_NESTING) {
      meta.put(COUNTER_KEY, 0, steps + 1, steps).catch(ignoreFailure);
      return;
    }
    const { key, revision } = conditions[index++]!;
    (revision === null ? heads.ifNoExists(key, nest) : heads.ifVersion(key, revision, nest)).catch(ignoreFailure);
  };

  let passed: Promise<boolean> | undefined;
  root
    .batch(() => {
      meta.put(COUNTER_KEY, 0, 0).catch(ignoreFailure);
      for (; index < conditions.length; steps++) nest();
      passed = meta.ifVersion(COUNTER_KEY, steps, write);
    })
    .catch(ignoreFailure);
  const [written] = await Promise.all([passed, root.flushed]).catch(throwCause);
  return written === true;
}

/** lmdb's own error says only that the commit failed. The cause, such as a full disk, is in a promise that may never settle. */
async function throwCause(error: Failure): Promise<never> {
  await Promise.race([error.commitError, null]);
  throw error;
}

/** A failed transaction rejects a promise for each block, and one more inside the error. The caller needs only one. */
function ignoreFailure(error: Failure): void {
  error.commitError?.catch(() => {});
}
