import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DATA_FILE } from "../adapters/store/folder.ts";
import { oneLine } from "../base/errors.ts";

/** Where `serve` and `dev` keep the worlds that were given no store. */
export const DEFAULT_DATA_ROOT = ".marchland";

/** Ends a message that asks for a data folder with those that there are, since a user who never chose one cannot know. */
export function withDataFolders(message: string): string {
  if (!statSync(DEFAULT_DATA_ROOT, { throwIfNoEntry: false })?.isDirectory()) return message;
  const folders = readdirSync(DEFAULT_DATA_ROOT)
    .map((name) => `${DEFAULT_DATA_ROOT}/${name}`)
    .filter((folder) => existsSync(join(folder, DATA_FILE)));
  return folders.length > 0 ? `${message}. Data folders here: ${oneLine(folders.sort().join(", "))}` : message;
}
