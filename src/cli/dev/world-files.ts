import { dirname } from "node:path";
import { InputError, quote } from "../../base/errors.ts";
import { isFile } from "../../formats/files.ts";
import { readMaps } from "../../formats/index.ts";
import { editsFileOf, type OpenedWorld } from "../../formats/world/edit.ts";
import type { Rules } from "../../game/rules.ts";
import type { World } from "../../game/setup.ts";
import type { Loaded } from "../../server/load/load.ts";
import { openWorldFile } from "../world-file.ts";
import { checkChange, errorOf, namedPlaceChecks } from "./checks.ts";

/** One version of a world's code, and its maps as they are on disk, with the edits that were saved for them. */
export class WorldFiles {
  readonly #file: string;
  readonly #load: Awaited<ReturnType<typeof openWorldFile>>;
  readonly #watch: (path: string) => void;
  /** For each map file, the file that the world names and through which that map was reached. */
  readonly #roots = new Map<string, string>();

  /** `watch` is given the folder of each map, also of one that then cannot be read, and each Tiled project file. */
  static async open(file: string, unit: number | undefined, watch: (path: string) => void): Promise<WorldFiles> {
    return new WorldFiles(file, await openWorldFile(file, unit), watch);
  }

  constructor(file: string, load: Awaited<ReturnType<typeof openWorldFile>>, watch: (path: string) => void) {
    this.#file = file;
    this.#load = load;
    this.#watch = watch;
  }

  load(adapt?: (world: World) => World): Loaded {
    const loaded = this.#load((file, progress, conventions) => {
      this.#watch(dirname(file));
      const set = readEdited(file, progress, conventions);
      for (const project of set.projects ?? []) this.#watch(project);
      for (const [index, map] of set.maps.entries()) {
        this.#watch(dirname(map.file));
        if (index === 0 || !this.#roots.has(map.file)) this.#roots.set(map.file, file);
      }
      return set;
    }, adapt);
    const missing = namedPlaceChecks(this.#file, loaded.rules).flatMap((check) => errorOf(check, loaded.rules) ?? []);
    return { ...loaded, warnings: [...loaded.warnings, ...missing] };
  }

  mapFileOf({ atlas }: Rules, space: string): string {
    const file = this.#roots.get(atlas.declared(space).map.file);
    if (file) return file;
    throw new InputError(
      `the space ${quote(space)} is made in code, so there is no file to save to. Give it a map to edit it here`,
    );
  }

  /** Throws if these maps would break something that works with the maps on disk. */
  checkSave(edited: OpenedWorld): void {
    const onDisk = (): Rules | null => {
      try {
        return this.#load(readEdited).rules;
      } catch {
        return null;
      }
    };
    let next: Loaded;
    try {
      next = this.#load((file, ...rest) => (editsFileOf(file) === edited.file ? edited : readEdited(file, ...rest)));
    } catch (error) {
      if (onDisk()) throw error;
      return;
    }
    checkChange(this.#file, next.rules, onDisk);
  }
}

const readEdited: typeof readMaps = (file, ...rest) => {
  const edits = editsFileOf(file);
  return readMaps(isFile(edits) ? edits : file, ...rest);
};
