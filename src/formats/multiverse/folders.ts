import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { isFile, isRemote, resolveFrom } from "../files.ts";

/** Finds files as Windows does, where these worlds were made: in any letter case. */
export class Folders {
  readonly #listings = new Map<string, ReadonlyMap<string, string>>();

  /** The absolute path of the file that `from` names, or null if there is none. */
  find(from: string, reference: string): string | null {
    if (isRemote(reference)) return null;
    const wanted = resolveFrom(from, reference);
    if (isFile(wanted)) return wanted;
    let found = path.parse(wanted).root;
    for (const part of wanted.slice(found.length).split(path.sep)) {
      const name = existsSync(path.join(found, part)) ? part : this.#list(found).get(part.toLowerCase());
      if (name === undefined) return null;
      found = path.join(found, name);
    }
    return isFile(found) ? found : null;
  }

  #list(folder: string): ReadonlyMap<string, string> {
    if (!this.#listings.has(folder)) {
      this.#listings.set(folder, new Map(namesIn(folder).map((name) => [name.toLowerCase(), name])));
    }
    return this.#listings.get(folder)!;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
