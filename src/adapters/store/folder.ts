import { chmodSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

export const DATA_FILE = "data.mdb";
export const LOCK_FILE = "server.mdb";
/** In a default data folder: the path of the world module that the folder belongs to. */
export const OWNER_FILE = "module.txt";
const OWN_FILES = [DATA_FILE, "lock.mdb", LOCK_FILE, `${LOCK_FILE}-lock`, OWNER_FILE];

/** For lmdb's `open`, so that a new file is private from its first moment. */
export const PRIVATE_FILES = { permissionsMode: 0o600 };

/** Makes a data folder, or closes an existing one to other users. A folder that holds other files too keeps its mode. */
export function makePrivateFolder(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const names = readdirSync(dir);
  const own = names.filter((name) => OWN_FILES.includes(name));
  for (const name of own) closeToOthers(join(dir, name));
  if (own.length === names.length) closeToOthers(dir);
}

function closeToOthers(path: string): void {
  const { mode } = statSync(path);
  // The sticky bit marks a folder that is meant for everybody, such as /tmp.
  if ((mode & 0o077) === 0 || mode & 0o1000) return;
  try {
    chmodSync(path, mode & 0o700);
  } catch (error) {
    // A mounted volume may belong to another user, or have no modes.
    if (!["EPERM", "ENOTSUP"].includes((error as NodeJS.ErrnoException).code!)) throw error;
  }
}
