import { randomInt } from "node:crypto";
import { getLastVersion, type Transaction } from "lmdb";
import { decode, encode } from "../ports/encoding.ts";
import type { Change, Row, Store } from "../ports/store.ts";
import { checkChanges, isKey, isShelf } from "./changes.ts";
import { type Condition, openTables, type Tables, writeIf } from "./lmdb-tables.ts";

/** A row's shelf and tag as a commit found them, or nulls if there was no row. */
interface Found extends Condition {
  readonly shelf: string | null;
  readonly tag: string | null;
}

const NOTHING = new Uint8Array(0);

/**
 * A commit compares tags in a snapshot, without the lock, and then writes on condition that no head which it saw has
 * been replaced since. Each new head gets a new stamp for that purpose, because lmdb can only compare numbers.
 */
class LmdbStore implements Store {
  readonly #tables: Tables;
  /** From a random start, so that processes need not agree on who uses which. */
  #nextStamp = randomInt(2 ** 48 - 1) * 16;
  #closing: Promise<void> | undefined;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  async read(keys: readonly string[]): Promise<(Row | undefined)[]> {
    this.#refresh();
    return keys.map((key) => (isKey(key) ? this.#row(key) : undefined));
  }

  async list(shelves: readonly string[]): Promise<Row[]> {
    this.#refresh();
    const rows: Row[] = [];
    for (const shelf of new Set(shelves.filter(isShelf))) {
      for (const entry of this.#tables.shelves.getKeys({ start: `${shelf}\0`, end: `${shelf}\x01` })) {
        rows.push(this.#row(entry.slice(entry.indexOf("\0") + 1))!);
      }
    }
    return rows;
  }

  async commit(changes: readonly Change[]): Promise<string[]> {
    checkChanges(changes);
    const values = changes.map(({ put }) => put && encode(put.value));
    // Another round means that some other commit succeeded, and it nearly always ends in a failed expectation.
    for (;;) {
      this.#refresh();
      const found = changes.map(({ key }) => this.#find(key));
      const failed = changes.filter(({ expect }, index) => found[index]!.tag !== expect);
      if (failed.length > 0) return failed.map(({ key }) => key);
      if (values.every((value) => value === undefined)) return [];

      const write = (): void => {
        for (let i = 0; i < changes.length; i++) this.#write(found[i]!, changes[i]!.put, values[i]);
      };
      if (await writeIf(this.#tables, found, write)) return [];
    }
  }

  async *scan(): AsyncIterable<Row> {
    this.#refresh();
    const transaction = this.#tables.root.useReadTransaction();
    try {
      for (const key of this.#tables.heads.getKeys({ start: "", transaction })) yield this.#row(key, { transaction })!;
    } finally {
      transaction.done();
    }
  }

  close(): Promise<void> {
    this.#closing ??= this.#tables.root.close();
    return this.#closing;
  }

  /** lmdb keeps a snapshot until the next timer, which would hide what another process has just committed. */
  #refresh(): void {
    if (this.#closing) throw new Error("the store is closed");
    this.#tables.root.resetReadTxn();
  }

  #row(key: string, options?: { transaction: Transaction }): Row | undefined {
    const head = this.#tables.heads.get(key, options);
    if (head === undefined) return undefined;
    const cut = head.indexOf("\0");
    const value = decode(this.#tables.values.get(key, options)!);
    return { key, shelf: head.slice(0, cut), tag: head.slice(cut + 1), value };
  }

  #find(key: string): Found {
    const head = this.#tables.heads.get(key);
    if (head === undefined) return { key, stamp: null, shelf: null, tag: null };
    const cut = head.indexOf("\0");
    return { key, stamp: getLastVersion(), shelf: head.slice(0, cut), tag: head.slice(cut + 1) };
  }

  #write({ key, shelf, tag }: Found, put: Change["put"], value: Uint8Array | null | undefined): void {
    if (put === undefined) return;
    const { heads, values, shelves } = this.#tables;
    if (shelf !== null && shelf !== put?.shelf) shelves.remove(`${shelf}\0${key}`);
    if (put === null) {
      heads.remove(key);
      values.remove(key);
      return;
    }
    if (shelf !== put.shelf) shelves.put(`${put.shelf}\0${key}`, NOTHING);
    if (shelf !== put.shelf || tag !== put.tag) heads.put(key, `${put.shelf}\0${put.tag}`, this.#nextStamp++);
    values.put(key, value!);
  }
}

/** Any number of processes may use one folder. Opening it is the only call that waits for the write lock on this thread. */
export async function openLmdbStore(dir: string): Promise<Store> {
  return new LmdbStore(await openTables(dir));
}
