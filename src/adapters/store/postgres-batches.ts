// The statement for each kind of call, and which calls can share one.
import { type Change, type IndexRange, PermanentStoreError, type Row } from "../../ports/store.ts";
import type { Batching } from "./batch-queue.ts";

export const SELECT = 'SELECT key, shelf AS "indexKey", tag AS version, value FROM marchland_rows';

/** A batch is closed at this size, so that its locks are held briefly and a backlog is spread over the connections. */
const BATCH_ROWS = 1000;
const BATCH_BYTES = 1 << 20;
/** PostgreSQL drops a connection that sends a message of 1 GiB, which would look like a passing failure. */
const MAX_COMMIT_BYTES = 1e9;

export type EncodedRow = Row<Uint8Array>;
type Commit = readonly Change<Uint8Array>[];

/** Runs one statement. Its time-out grows with `size`. */
export type Query = <Result extends object>(
  text: string,
  values: unknown[],
  size: { readonly rows: number; readonly bytes?: number },
) => Promise<Result[]>;

/** Reads by key or by index key. Each request gets its own rows, in no particular order. */
export function selects(query: Query, by: "key" | "indexKey"): Batching<readonly string[], EncodedRow[]> {
  const text = `${SELECT} WHERE ${by === "key" ? "key" : "shelf"} = ANY($1)`;
  return {
    begin(): (keys: readonly string[]) => boolean {
      let rows = 0;
      return ({ length }) => {
        if (rows > 0 && rows + length > BATCH_ROWS) return false;
        rows += length;
        return true;
      };
    },
    async send(requests): Promise<EncodedRow[][]> {
      const found = new Map(requests.flat().map((key): [string, EncodedRow[]] => [key, []]));
      const rows = await query<EncodedRow>(text, [[...found.keys()]], { rows: found.size });
      for (const row of rows) found.get(row[by])?.push(row);
      return requests.map((keys) => [...new Set(keys)].flatMap((key) => found.get(key)!));
    },
  };
}

/** Ranges are rare, so each has a statement of its own. */
export function ranges(query: Query): Batching<IndexRange, EncodedRow[]> {
  const select = ({ first, last, limit, descending, by }: IndexRange): Promise<EncodedRow[]> => {
    const column = by ? "key" : "shelf";
    const text = `${SELECT} WHERE ${column} BETWEEN $1 AND $2 ORDER BY ${column} ${descending ? "DESC" : "ASC"} LIMIT $3`;
    return query<EncodedRow>(text, [first, last, limit], { rows: limit });
  };
  return {
    begin(): () => boolean {
      let count = 0;
      return () => count++ === 0;
    },
    send: (requests) => Promise.all(requests.map(select)),
  };
}

/**
 * Group commit. Commits that have no key in common, but for identical conditions, are merged into one. That takes its
 * locks in key order like any other commit, so groups cannot deadlock. If a condition fails, nothing is written: the
 * commits that name the key get their conflict, and the others are sent again.
 */
export function commits(query: Query): Batching<Commit, string[]> {
  return {
    begin(): (commit: Commit) => boolean {
      const merged = new Map<string, Change>();
      let bytes = 0;
      const clashes = ({ key, expect, put }: Change): boolean => {
        const other = merged.get(key);
        return other !== undefined && (put !== undefined || other.put !== undefined || expect !== other.expect);
      };
      return (commit) => {
        if (merged.size > 0 && merged.size + commit.length > BATCH_ROWS) return false;
        const total = bytes + bytesOf(commit);
        if ((merged.size > 0 && total > BATCH_BYTES) || commit.some(clashes)) return false;
        for (const change of commit) merged.set(change.key, change);
        bytes = total;
        return true;
      };
    },
    async send(requests): Promise<(string[] | null)[]> {
      const merged = new Map(requests.flat().map((change) => [change.key, change]));
      const failed = new Set(await write(query, [...merged.values()]));
      return requests.map((commit) => {
        if (failed.size === 0) return [];
        const conflicts = commit.map(({ key }) => key).filter((key) => failed.has(key));
        return conflicts.length > 0 ? conflicts : null;
      });
    },
  };
}

function bytesOf(commit: Commit): number {
  return commit.reduce((sum, { put }) => sum + (put?.value.length ?? 0), 0);
}

async function write(query: Query, changes: Commit): Promise<string[]> {
  // One bytea travels as it is, where an array of them would be spelt out in hexadecimal.
  const values: Uint8Array[] = [];
  const starts: number[] = [];
  const sizes: (number | null)[] = [];
  let end = 0;
  for (const { put } of changes) {
    const value = put?.value;
    starts.push(end);
    sizes.push(value ? value.length : null);
    if (value) values.push(value);
    end += value?.length ?? 0;
  }
  if (end > MAX_COMMIT_BYTES) throw new PermanentStoreError(`PostgreSQL cannot take a commit of ${end} bytes`);
  const [answer] = await query<{ failed: number[] }>(
    "SELECT marchland_commit($1, $2, $3, $4, $5, $6, $7, $8) AS failed",
    [
      changes.map(({ key }) => key),
      changes.map(({ expect }) => expect),
      changes.map(({ put }) => put?.indexKey),
      changes.map(({ put }) => put?.version),
      starts,
      sizes,
      Buffer.concat(values, end),
      changes.filter(({ put }) => put === null).map(({ key }) => key),
    ],
    { rows: changes.length, bytes: end },
  );
  return answer!.failed.map((place) => changes[place - 1]!.key);
}
