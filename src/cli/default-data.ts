import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, join, parse, relative, resolve } from "node:path";
import { makePrivateFolder, OWNER_FILE } from "../adapters/store/folder.ts";
import { messageOf } from "../base/errors.ts";
import { refuse } from "../formats/files.ts";
import { DEFAULT_DATA_ROOT } from "./data-folders.ts";

/** Most modules are called `world`, so such a module's data folder is named after the folder that the module is in. */
function usualFolder(module: string): string {
  const { dir, name } = parse(resolve(module));
  return `${DEFAULT_DATA_ROOT}/${(name === "world" && dir !== resolve() && basename(dir)) || name}`;
}

function ownerOf(folder: string): string | null {
  const file = join(folder, OWNER_FILE);
  return (existsSync(file) && readFileSync(file, "utf8").replace(/\r?\n$/, "")) || null;
}

function claim(folder: string, module: string): void {
  try {
    makePrivateFolder(folder);
    writeFileSync(join(folder, OWNER_FILE), `${module}\n`, { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (ownerOf(folder) !== module) refuse(folder, `cannot use this as a data folder: ${messageOf(error)}`);
  }
}

function folderOf(module: string): string {
  const usual = usualFolder(module);
  const spare = `${usual}-${createHash("sha256").update(module).digest("hex").slice(0, 8)}`;
  if (existsSync(spare)) return spare;
  const owner = ownerOf(usual);
  if (owner === null) return usual;
  if (!existsSync(owner)) {
    refuse(
      usual,
      `it holds the world of ${owner}, which is gone. If that has become ${module}, delete ${join(usual, OWNER_FILE)}. ` +
        "If not, give --data",
    );
  }
  if (realpathSync(owner) === realpathSync(module)) return usual;
  console.error(`${usual} belongs to ${owner}, so ${module} gets a new world in ${spare}`);
  return spare;
}

/** Starts a world that was given no store, in a data folder that belongs to its module or map alone. */
export async function withDefaultData<Started>(
  file: string,
  start: (folder: string) => Promise<Started>,
): Promise<Started> {
  // Loading it will say what is wrong.
  if (!existsSync(file)) return start(usualFolder(file));
  const module = relative(".", file) || ".";
  const folder = folderOf(module);
  if (!existsSync(folder)) claim(folder, module);
  const started = await start(folder);
  // A folder with no owner file may hold another module's world, so it is claimed only after its store has accepted
  // this world.
  if (ownerOf(folder) === null) claim(folder, module);
  return started;
}
