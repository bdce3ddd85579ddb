import { existsSync } from "node:fs";
import { backup, restore } from "../adapters/store/backup.ts";
import { openStore } from "../adapters/store/index.ts";
import { lockFolder } from "../adapters/store/lock.ts";
import { refuse } from "../formats/files.ts";
import { isFolder } from "../server/options.ts";
import { withStoredWorld } from "./stored-world.ts";

/** A running server may go on: the backup is of one moment. */
export function backupCommand(file: string, where: string): Promise<void> {
  return withStoredWorld(where, async (store) => console.log(`${file}: ${await backup(store, file)} rows saved`));
}

export async function restoreCommand(file: string, where: string): Promise<void> {
  // Opening the store would leave an empty data folder behind.
  if (!existsSync(file)) refuse(file, "it is missing");
  const unlock = isFolder(where) ? await lockFolder(where) : undefined;
  try {
    const store = await openStore(where, { restoring: true });
    console.log(`${file}: ${await restore(file, store).finally(() => store.close())} rows restored`);
  } finally {
    await unlock?.();
  }
}
