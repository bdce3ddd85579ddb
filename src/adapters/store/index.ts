import { InputError, quote } from "../../base/errors.ts";
import type { Store } from "../../ports/store.ts";

export interface OpenOptions {
  /** For a caller that only reads: a database gets no tables, and its privileges stay as they are. */
  readonly existing?: boolean;
}

/** `where` is a postgres:// or postgresql:// URL, or else a folder. Only the driver that it needs is loaded. */
export async function openStore(where: string, { existing = false }: OpenOptions = {}): Promise<Store> {
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(where)?.[1]?.toLowerCase();
  if (scheme === undefined) return (await import("./lmdb.ts")).openLmdbStore(where);
  if (scheme === "postgres" || scheme === "postgresql")
    return (await import("./postgres.ts")).openPostgresStore(where, existing);
  // The rest of the URL may hold a password.
  throw new InputError(`A store is a folder or a postgres:// URL, not a ${quote(`${scheme}://`)} URL.`);
}
