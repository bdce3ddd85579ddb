import { existsSync } from "node:fs";
import { InputError } from "../base/errors.ts";
import { WORLD_KEY } from "../protocol/rows.ts";
import { isFolder } from "../server/options.ts";
import { backup, restore } from "../store/backup.ts";
import { openStore } from "../store/index.ts";
import { lockFolder } from "../store/lock.ts";

/** A running server may go on: the backup is of one moment. */
export async function backupCommand(file: string, where: string): Promise<void> {
  if (isFolder(where) && !existsSync(where)) throw new InputError(`${where}: there is no such data folder`);
  const store = await openStore(where);
  try {
    const [world] = await store.read([WORLD_KEY]);
    if (!world) throw new InputError(`${isFolder(where) ? where : "the store"} holds no world`);
    console.log(`${file}: ${await backup(store, file)} rows saved`);
  } finally {
    await store.close();
  }
}

export async function restoreCommand(file: string, where: string): Promise<void> {
  const unlock = isFolder(where) ? await lockFolder(where) : undefined;
  const store = await openStore(where);
  try {
    console.log(`${file}: ${await restore(file, store)} rows restored`);
  } finally {
    await store.close();
    await unlock?.();
  }
}
