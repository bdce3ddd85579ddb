import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { open, type RootDatabase, type RootDatabaseOptionsWithPath } from "lmdb";
import { InputError, messageOf } from "../../base/errors.ts";
import { DATA_FILE, makePrivateFolder, PRIVATE_FILES } from "./folder.ts";

/** A compacting copy reads every page that is in use, those of the free list included. */
const READ_EVERY_PAGE = `
  const [lmdb, path, copy] = process.argv.slice(1);
  require(lmdb).open({ path, noSubdir: false, readOnly: true }).backup(copy, true).then(() => process.exit());`;

function cannotOpen(dir: string, error: unknown): InputError {
  return error instanceof InputError ? error : new InputError(`${dir}: cannot open the store: ${messageOf(error)}`);
}

function truncated(dir: string, size: number): InputError {
  return new InputError(
    `${dir}: cannot open the store: ${DATA_FILE} is cut short, at byte ${size}. ` +
      "Copy the folder again, or restore a backup into a new folder.",
  );
}

function openRoot(dir: string): RootDatabase {
  const options: RootDatabaseOptionsWithPath & { txnStartThreshold: number; batchStartThreshold: number } = {
    ...PRIVATE_FILES,
    path: dir,
    noSubdir: false,
    // With these options, the writer thread takes the lock only for batches that are complete, and never waits for this
    // thread.
    eventTurnBatching: false,
    txnStartThreshold: Infinity,
    batchStartThreshold: Infinity,
    // Each process takes one or two reader slots, and the default of 126 is too few for a large machine.
    maxReaders: 1024,
  };
  try {
    makePrivateFolder(dir);
    // LMDB would take an empty file for a new database.
    if (statSync(join(dir, DATA_FILE), { throwIfNoEntry: false })?.size === 0) throw truncated(dir, 0);
    return open(options);
  } catch (error) {
    throw cannotOpen(dir, error);
  }
}

/** Opens a folder's database and gives what `prepare` makes of it. It closes the database again if that throws. */
export async function openDatabase<Result>(dir: string, prepare: (root: RootDatabase) => Result): Promise<Result> {
  const root = openRoot(dir);
  try {
    await checkLength(root, dir);
    return prepare(root);
  } catch (error) {
    await root.close();
    throw cannotOpen(dir, error);
  }
}

/**
 * LMDB tells readers apart by their process ids, so a process cannot read while one in another PID namespace, such as
 * another container, has the same id. Ask this before this process has opened the folder.
 */
export async function isPidTaken(dir: string): Promise<boolean> {
  const root = openRoot(dir);
  const taken = listsThisPid(root);
  await root.close();
  return taken;
}

function listsThisPid(root: RootDatabase): boolean {
  return new RegExp(`^\\s*${process.pid} `, "m").test(root.readerList());
}

/** The first read of a database, which touches only its header. */
function readHeader(root: RootDatabase, dir: string): { pageSize: number; lastPageNumber: number } {
  try {
    return root.getStats() as ReturnType<typeof readHeader>;
  } catch (error) {
    if (!listsThisPid(root)) throw error;
    throw new InputError(
      `${dir}: a process in another container, which also has the id ${process.pid}, is reading this data folder. ` +
        "Try again once it has ended.",
    );
  }
}

/**
 * The file is mapped into memory, so reading past its end kills the process with SIGBUS. A sound file may also end
 * before its last page, if the pages at the end are free. A child process takes the risk of finding out which it is.
 */
async function checkLength(root: RootDatabase, dir: string): Promise<void> {
  const { pageSize, lastPageNumber } = readHeader(root, dir);
  const { size } = statSync(join(dir, DATA_FILE));
  if (size >= (lastPageNumber + 1) * pageSize) return;
  if (size % pageSize !== 0) throw truncated(dir, size);
  const copy = mkdtempSync(join(tmpdir(), "marchland-check-"));
  try {
    const lmdb = createRequire(import.meta.url).resolve("lmdb");
    await promisify(execFile)(process.execPath, ["--eval", READ_EVERY_PAGE, "--", lmdb, dir, copy]);
  } catch (error) {
    // Any other failure, such as no room for the copy, says nothing against the file.
    if (["SIGBUS", "SIGSEGV"].includes((error as { signal: string }).signal)) throw truncated(dir, size);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
