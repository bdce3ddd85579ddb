import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import { InputError, messageOf } from "../base/errors.ts";
import { decodeRow, encode } from "../ports/encoding.ts";
import { type Change, type Row, type Skip, type Store, without } from "../ports/store.ts";
import { checkChanges, isKey, isShelf } from "./changes.ts";
import { checkLayout } from "./layout.ts";
import { SET_UP } from "./postgres-tables.ts";

const CONNECT_TIMEOUT_MS = 3000;
const QUERY_TIMEOUT_MS = 4000;
/** On top of the time-out, so that a migration or a restore is not cut off for its size. */
const TIMEOUT_PER_ROW_MS = 0.5;
const CLOSE_TIMEOUT_MS = 5000;
const MAX_CONNECTIONS = 4;
const SELECT = "SELECT key, shelf, tag, value FROM marchland_rows";

type Kept = Row<Uint8Array>;

/** A broken connection also fails the query that is using it, or is replaced when next needed. */
function ignoreBrokenConnection(): void {}

class PostgresStore implements Store {
  readonly #pool: pg.Pool;
  #closing: Promise<void> | undefined;

  constructor(pool: pg.Pool) {
    this.#pool = pool;
  }

  async read(keys: readonly string[]): Promise<(Row | undefined)[]> {
    const rows = await this.#query<Kept>(`${SELECT} WHERE key = ANY($1)`, [keys.filter(isKey)], keys.length);
    const byKey = new Map(rows.map((row) => [row.key, row]));
    return keys.map((key) => {
      const row = byKey.get(key);
      return row && decodeRow(row);
    });
  }

  async list(shelves: readonly string[], skip?: Skip): Promise<Row[]> {
    const rows = await this.#query<Kept>(`${SELECT} WHERE shelf = ANY($1)`, [shelves.filter(isShelf)], shelves.length);
    return without(rows, skip).map(decodeRow);
  }

  async commit(changes: readonly Change[]): Promise<string[]> {
    checkChanges(changes);
    // One bytea travels as it is, where an array of them would be spelt out in hexadecimal.
    const values: Uint8Array[] = [];
    const starts: number[] = [];
    const sizes: (number | null)[] = [];
    let end = 0;
    for (const { put } of changes) {
      const value = put && encode(put.value);
      starts.push(end);
      sizes.push(value ? value.length : null);
      if (value) values.push(value);
      end += value?.length ?? 0;
    }
    const [answer] = await this.#query<{ failed: number[] }>(
      "SELECT marchland_commit($1, $2, $3, $4, $5, $6, $7, $8) AS failed",
      [
        changes.map(({ key }) => key),
        changes.map(({ expect }) => expect),
        changes.map(({ put }) => put?.shelf),
        changes.map(({ put }) => put?.tag),
        starts,
        sizes,
        Buffer.concat(values, end),
        changes.filter(({ put }) => put === null).map(({ key }) => key),
      ],
      changes.length,
    );
    return answer!.failed.map((place) => changes[place - 1]!.key);
  }

  async *scan(): AsyncIterable<Row> {
    const client = await this.#pool.connect();
    try {
      await client.query(`BEGIN READ ONLY; DECLARE everything NO SCROLL CURSOR FOR ${SELECT}`);
      for (;;) {
        const { rows } = await client.query<Kept>("FETCH 500 FROM everything");
        if (rows.length === 0) return;
        for (const row of rows) yield decodeRow(row);
      }
    } finally {
      // Dropping the connection ends its transaction, whatever state that is in.
      client.release(true);
    }
  }

  close(): Promise<void> {
    this.#closing ??= Promise.race([this.#pool.end(), delay(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
    return this.#closing;
  }

  /** The pool discards a connection whose query failed or timed out, and that is all the healing there is. */
  async #query<Result extends pg.QueryResultRow>(text: string, values: unknown[], rows: number): Promise<Result[]> {
    const query = { text, values, query_timeout: QUERY_TIMEOUT_MS + Math.ceil(rows * TIMEOUT_PER_ROW_MS) };
    return (await this.#pool.query<Result>(query)).rows;
  }
}

/** Names the database for messages, without the credentials. */
function nameOf(url: string): string {
  const malformed = new InputError(
    "The PostgreSQL URL is not of the form postgres://user:password@host:port/database. " +
      'Any "/", "?", "#" or "@" in the name or password must be percent-encoded.',
  );
  // Otherwise the parser would take part of the password for the host or the database, and errors would quote it.
  if (/\/\/.*[/?#].*@/s.test(url)) throw malformed;
  try {
    const { host, port, database } = new pg.Client({ connectionString: url });
    return `PostgreSQL at ${host}:${port}/${database ?? ""}`;
  } catch (error) {
    if (error instanceof TypeError || error instanceof URIError) throw malformed;
    throw new InputError(`The PostgreSQL URL cannot be used: ${messageOf(error)}`);
  }
}

export async function openPostgresStore(url: string): Promise<Store> {
  const name = nameOf(url);
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: "marchland",
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
    allowExitOnIdle: true,
  });
  pool.on("error", ignoreBrokenConnection);
  pool.on("connect", (client) => client.on("error", ignoreBrokenConnection));
  const store = new PostgresStore(pool);
  try {
    await pool.query(SET_UP);
    const { rows } = await pool.query<{ version: number }>("SELECT version FROM marchland_layout");
    checkLayout(rows[0]?.version, name);
    return store;
  } catch (error) {
    await store.close();
    if (error instanceof InputError) throw error;
    // A host with several addresses fails with one error for each, and no message of its own.
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    throw new InputError(`${name}: cannot open the store: ${cause}`);
  }
}
