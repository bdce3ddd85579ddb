import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DATA_FILE } from "../adapters/store/folder.ts";
import { openStore } from "../adapters/store/index.ts";
import { InputError } from "../base/errors.ts";
import type { Store } from "../ports/store.ts";
import { WORLD_KEY } from "../protocol/rows/rows.ts";
import { isFolder } from "../server/options.ts";

/** Runs this command again in a child, which has another process id. */
async function runInChild(): Promise<void> {
  const child = fork(process.argv[1]!, process.argv.slice(2));
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const [status, signal] = await once(child, "exit");
  if (status !== 0) throw new InputError(`the command ended with ${signal ?? `status ${status}`}`);
}

/** Opens a store that already holds a world, for a command that may run beside its server. */
export async function withStoredWorld(where: string, use: (store: Store) => Promise<void>): Promise<void> {
  if (isFolder(where)) {
    if (!existsSync(join(where, DATA_FILE))) throw new InputError(`${where}: there is no such data folder`);
    if (await (await import("../adapters/store/lmdb-open.ts")).isPidTaken(where)) return runInChild();
  }
  const store = await openStore(where, { existing: true });
  try {
    const [world] = await store.read([WORLD_KEY]);
    if (!world) throw new InputError(`${isFolder(where) ? where : "the store"} holds no world`);
    await use(store);
  } finally {
    await store.close();
  }
}
