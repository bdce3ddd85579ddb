import { InputError, quote } from "../../base/errors.ts";
import type { Store } from "../../ports/store.ts";
import { checkNotRestoring } from "./restore-marker.ts";

/**
 * How many connections to a database each process of a server may open, unless the operator says. Calls are batched, so
 * more connections only shorten the wait for a free one, and PostgreSQL allows 100 in all by default.
 */
export function defaultConnections(processes: number): number {
  return Math.max(3, Math.min(8, Math.floor(32 / processes)));
}

export interface OpenOptions {
  /** For a caller that only reads: a database gets no tables, and its privileges stay as they are. */
  readonly existing?: boolean;
  /** The most connections to a database. */
  readonly connections?: number;
  /** For a restore, which alone may open a store that an earlier restore has left unfinished. */
  readonly restoring?: boolean;
}

/** `where` is a postgres:// or postgresql:// URL, or else a folder. Only the driver that it needs is loaded. */
export async function openStore(where: string, options: OpenOptions = {}): Promise<Store> {
  const store = await openDriver(where, options);
  try {
    // A URL may hold a password, so only a folder is named.
    if (!options.restoring) await checkNotRestoring(store, where.includes("://") ? "the store" : where);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function openDriver(
  where: string,
  { existing = false, connections = defaultConnections(1) }: OpenOptions,
): Promise<Store> {
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(where)?.[1]?.toLowerCase();
  if (scheme === undefined) return (await import("./lmdb.ts")).openLmdbStore(where);
  if (scheme === "postgres" || scheme === "postgresql")
    return (await import("./postgres.ts")).openPostgresStore(where, existing, connections);
  // The rest of the URL may hold a password.
  throw new InputError(`A store is a folder or a postgres:// URL, not a ${quote(`${scheme}://`)} URL.`);
}
