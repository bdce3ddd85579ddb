import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { restore } from "../adapters/store/backup.ts";
import { DATA_FILE } from "../adapters/store/folder.ts";
import { openStore } from "../adapters/store/index.ts";
import { InputError, messageOf } from "../base/errors.ts";
import type { Store } from "../ports/store.ts";
import { WORLD_KEY } from "../protocol/rows/rows.ts";
import { isFolder } from "../server/options.ts";
import { withDataFolders } from "./data-folders.ts";

/** Runs this command again in a child, which has another process id. */
async function runInChild(): Promise<void> {
  const child = fork(process.argv[1]!, process.argv.slice(2));
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const [status, signal] = await once(child, "exit");
  if (status !== 0) throw new InputError(`the command ended with ${signal ?? `status ${status}`}`);
}

async function checkHoldsWorld(store: Store, name: string): Promise<void> {
  const [world] = await store.read([WORLD_KEY]);
  if (!world) throw new InputError(`${name} holds no world`);
}

/** Opens a store that already holds a world, for a command that may run beside its server. */
export async function withStoredWorld(where: string, use: (store: Store) => Promise<void>): Promise<void> {
  if (isFolder(where)) {
    if (!existsSync(join(where, DATA_FILE)))
      throw new InputError(withDataFolders(`${where}: there is no such data folder`));
    if (await (await import("../adapters/store/lmdb-open.ts")).isPidTaken(where)) return runInChild();
  }
  const store = await openStore(where, { existing: true });
  try {
    await checkHoldsWorld(store, isFolder(where) ? where : "the store");
    await use(store);
  } finally {
    await store.close();
  }
}

/** Opens the world of a backup as a temporary store on disk, since a backup can only be read from start to end. */
export async function withBackedUpWorld(file: string, use: (store: Store) => Promise<void>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "marchland-backup-")).catch((error: unknown) => {
    throw new InputError(`cannot make a temporary folder for the backup: ${messageOf(error)}`);
  });
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  let store: Store | undefined;
  try {
    store = await openStore(folder);
    // Open files outlive their names, except on Windows. So even a killed command leaves no copy of the players' data.
    await remove().catch(() => {});
    await restore(file, store);
    await checkHoldsWorld(store, file);
    await use(store);
  } finally {
    await store?.close();
    await remove();
  }
}
