import { join } from "node:path";
import type { RootDatabase, Transaction } from "lmdb";
import { InputError, messageOf } from "../../base/errors.ts";
import { LOCK_FILE, makePrivateFolder, PRIVATE_FILES } from "./folder.ts";

/** Keeps the transactions reachable. A transaction that is garbage-collected ends, which would release its lock. */
const held = new Set<Transaction>();

export interface FolderLock {
  readonly dir: string;
  /** The id of a process that had the folder already. */
  readonly holder: string | undefined;
  release(): Promise<void>;
}

export function folderInUse({ dir, holder }: Omit<FolderLock, "release">): InputError {
  return new InputError(
    `${dir}: another server (process ${holder}) is using this data folder. Stop it, or choose another folder.`,
  );
}

/** Claims a data folder for one server, until the returned function is called or the process ends in any way. */
export async function lockFolder(dir: string): Promise<() => Promise<void>> {
  return (await claimFolder(dir, false)).release;
}

/**
 * As `lockFolder`. With `mayShare` it joins the server that has the folder, so that a deploy never leaves it unclaimed.
 *
 * Node has no file locks, but LMDB's table of readers rests on them: an entry counts only while its process holds a
 * lock in the kernel. So the claim is an open read transaction on a small database that is used for nothing else.
 */
export async function claimFolder(dir: string, mayShare: boolean): Promise<FolderLock> {
  const { open } = await import("lmdb");
  let claims: RootDatabase;
  try {
    makePrivateFolder(dir);
    claims = open({ ...PRIVATE_FILES, path: join(dir, LOCK_FILE), overlappingSync: false });
  } catch (error) {
    throw new InputError(`${dir}: cannot use this as a data folder: ${messageOf(error)}`);
  }

  let holder: string | undefined;
  let claim: Transaction | undefined;
  // The write lock makes checking and claiming one step, so that if two servers start together, exactly one runs.
  claims.transactionSync(() => {
    claims.readerCheck();
    holder = /^\s*(\d+) /m.exec(claims.readerList())?.[1];
    if (holder === undefined || mayShare) claim = claims.useReadTransaction();
  });
  if (claim === undefined) {
    await claims.close();
    throw folderInUse({ dir, holder });
  }

  const transaction = claim;
  held.add(transaction);
  const release = async (): Promise<void> => {
    if (!held.delete(transaction)) return;
    transaction.done();
    await claims.close();
  };
  return { dir, holder, release };
}
