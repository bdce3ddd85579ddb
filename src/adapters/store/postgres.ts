import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import { InputError, messageOf } from "../../base/errors.ts";
import { decodeRow } from "../../ports/encoding.ts";
import { type Change, type IndexRange, PermanentStoreError, type Row, type Store } from "../../ports/store.ts";
import { BatchQueue } from "./batch-queue.ts";
import { checkIndexRange, encodeChanges, isIndexKey, isKey } from "./changes.ts";
import { checkLayout } from "./layout.ts";
import { commits, type EncodedRow, type Query, ranges, SELECT, selects } from "./postgres-batches.ts";
import { hasTables } from "./postgres-schema.ts";
import { CREATE_TABLES, LOCK_SET_UP, REVOKE_OTHERS } from "./postgres-tables.ts";
import { type PostgresUrl, parsePostgresUrl } from "./postgres-url.ts";

const CONNECT_TIMEOUT_MS = 3000;
/** The server cancels a statement after this long. If only the client gave up, the backend would go on waiting. */
const STATEMENT_TIMEOUT_MS = 4000;
/** The client waits this much longer, for a server that has gone silent. */
const ANSWER_TIMEOUT_MS = 500;
/**
 * The time-out grows by a second for each this many rows or bytes. Otherwise a large commit, such as a migration, would
 * be cut off and retried for ever.
 */
const ROWS_PER_SECOND = 2000;
const BYTES_PER_SECOND = 2 << 20;
/** The codes of a statement's and a lock's time-out, after which the connection is as good as before. */
const TIMED_OUT = ["57014", "55P03"];
/** A commit, like the set-up, takes its locks and must then see what their last holder wrote. */
const SESSION = `SET default_transaction_isolation = 'read committed'; SET statement_timeout = ${STATEMENT_TIMEOUT_MS}`;
const CLOSE_TIMEOUT_MS = 5000;
/** Opening a connection takes several round trips, so one that a burst needed is kept for the next burst. */
const IDLE_TIMEOUT_MS = 60_000;
/** A scan fetches at most this many rows at once, and fewer where the rows are large. */
const SCAN_ROWS = 500;
const SCAN_BYTES = 4 << 20;

/** A broken connection also fails the query that is using it, or is replaced when next needed. */
function ignoreBrokenConnection(): void {}

/**
 * Whether an error code is of class 22 (data exception) or 54 (program limit exceeded). An operator can mend any other
 * error while the world runs. 22P05 is left out: it means that the database's encoding lacks a character, which may be in
 * a name that a player chose, and a player must not be able to end a process.
 */
function isPermanent(code: string): boolean {
  return /^(22|54)/.test(code) && code !== "22P05";
}

/** Data exceptions, broken constraints and exceeded limits are about one row, which must not fail the rest of its batch. */
function isCausedByRow(error: unknown): boolean {
  return error instanceof PermanentStoreError || /^2[23]/.test((error as pg.DatabaseError).code ?? "");
}

class PostgresStore implements Store {
  readonly #pool: pg.Pool;
  readonly #queue: BatchQueue;
  readonly #query: Query = (text, values, size) => runQuery(this.#pool, text, values, size);
  readonly #reads = selects(this.#query, "key");
  readonly #lists = selects(this.#query, "indexKey");
  readonly #ranges = ranges(this.#query);
  readonly #commits = commits(this.#query);
  #closing: Promise<void> | undefined;

  constructor(pool: pg.Pool, connections: number) {
    this.#pool = pool;
    this.#queue = new BatchQueue(connections, isCausedByRow);
  }

  async read(keys: readonly string[]): Promise<(Row | undefined)[]> {
    const rows = await this.#queue.add(this.#reads, keys.filter(isKey));
    const byKey = new Map(rows.map((row) => [row.key, row]));
    return keys.map((key) => {
      const row = byKey.get(key);
      return row && decodeRow(row);
    });
  }

  async list(indexKeys: readonly string[]): Promise<Row[]> {
    return (await this.#queue.add(this.#lists, indexKeys.filter(isIndexKey))).map(decodeRow);
  }

  async range(range: IndexRange): Promise<Row[]> {
    checkIndexRange(range);
    return (await this.#queue.add(this.#ranges, range)).map(decodeRow);
  }

  async commit(changes: readonly Change[]): Promise<string[]> {
    return this.#queue.add(this.#commits, encodeChanges(changes));
  }

  async *scan(): AsyncIterable<Row> {
    const client = await this.#pool.connect();
    try {
      await client.query(`BEGIN READ ONLY; DECLARE everything NO SCROLL CURSOR FOR ${SELECT}`);
      for (let count = 1; ; ) {
        const { rows } = await client.query<EncodedRow>(`FETCH ${count} FROM everything`);
        if (rows.length === 0) return;
        const largest = Math.max(...rows.map(({ value }) => value.length));
        count = Math.min(8 * count, SCAN_ROWS, Math.ceil(SCAN_BYTES / largest));
        for (const row of rows) yield decodeRow(row);
      }
    } finally {
      // Dropping the connection ends its transaction, whatever state that is in.
      client.release(true);
    }
  }

  close(): Promise<void> {
    this.#closing ??= Promise.race([
      this.#queue.close().then(() => this.#pool.end()),
      delay(CLOSE_TIMEOUT_MS, undefined, { ref: false }),
    ]);
    return this.#closing;
  }
}

/** A connection is discarded after any failure but a time-out. The pool opens a new connection when one is next needed. */
async function runQuery<Result extends object>(
  pool: pg.Pool,
  text: string,
  values: unknown[],
  { rows, bytes = 0 }: Parameters<Query>[2],
): Promise<Result[]> {
  const timeoutMs = STATEMENT_TIMEOUT_MS + 1000 * Math.floor(rows / ROWS_PER_SECOND + bytes / BYTES_PER_SECOND);
  const query = { text, values, query_timeout: timeoutMs + ANSWER_TIMEOUT_MS };
  const client = await pool.connect();
  // A connection with a longer time-out is not used again.
  let discard = timeoutMs > STATEMENT_TIMEOUT_MS;
  try {
    if (discard) await client.query(`SET statement_timeout = ${timeoutMs}`);
    return (await client.query<Result>(query)).rows;
  } catch (error) {
    const { code = "" } = error as pg.DatabaseError;
    discard ||= !TIMED_OUT.includes(code);
    throw isPermanent(code) ? new PermanentStoreError(messageOf(error), { cause: error }) : error;
  } finally {
    client.release(discard);
  }
}

function openPool(connectionString: string, connections: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString,
    fallback_application_name: "marchland",
    max: connections,
    idleTimeoutMillis: IDLE_TIMEOUT_MS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: STATEMENT_TIMEOUT_MS + ANSWER_TIMEOUT_MS,
    allowExitOnIdle: true,
    onConnect: (client) => client.on("error", ignoreBrokenConnection).query(SESSION),
  });
  return pool.on("error", ignoreBrokenConnection);
}

/** The pool of the first connection string whose choice of TLS the server accepts. */
async function connect([first, ...others]: readonly string[], connections: number): Promise<pg.Pool> {
  const pool = openPool(first!, connections);
  try {
    (await pool.connect()).release();
    return pool;
  } catch (error) {
    await pool.end();
    if (others.length === 0 || !/SSL|TLS|certificate|pg_hba/.test(messageOf(error))) throw error;
    return connect(others, connections).catch((next: unknown) => {
      throw /does not support SSL/.test(messageOf(next)) ? error : next;
    });
  }
}

async function setUp(pool: pg.Pool, { name, schema }: PostgresUrl, existing: boolean): Promise<void> {
  const client = await pool.connect();
  try {
    // One transaction, so that the tables are never seen with their default privileges.
    await client.query(`BEGIN; ${LOCK_SET_UP}`);
    if (!(await hasTables(client, schema))) {
      if (existing) throw new InputError(`${name} holds no world`);
      await client.query(CREATE_TABLES);
    }
    const { rows } = await client.query<{ version: number }>("SELECT version FROM marchland_layout");
    checkLayout(rows[0]?.version, name);
    if (!existing) await client.query(REVOKE_OTHERS);
    await client.query("COMMIT");
  } finally {
    // After a failure the pool is closed, which ends the transaction.
    client.release();
  }
}

export async function openPostgresStore(text: string, existing: boolean, connections: number): Promise<Store> {
  const url = parsePostgresUrl(text);
  let store: Store | undefined;
  try {
    const pool = await connect(url.attempts, connections);
    store = new PostgresStore(pool, connections);
    await setUp(pool, url, existing);
    return store;
  } catch (error) {
    await store?.close();
    if (error instanceof InputError) throw error;
    // A host with several addresses fails with one error for each, and no message of its own.
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    throw new InputError(`${url.name}: cannot open the store: ${cause}`);
  }
}
