import { existsSync, type FSWatcher, readdirSync, statSync, watch } from "node:fs";
import { join, sep } from "node:path";
import { extensionOf } from "../../formats/files.ts";
import { MODULE_EXTENSIONS } from "../world-file.ts";

/** An editor's save is often several changes. */
const SETTLE_MS = 80;
const MOST_FOLDERS = 500;
const MAPS = [".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".world", ".yaml", ".yml", ".mvw", ".mwc", ".oxw", ".xml"];
/** Code may import JSON, and a picture may be a terrain. */
const OTHERS = [...MODULE_EXTENSIONS, ".cjs", ".cts", ".json", ".ini", ".png", ".r32", ".f32", ".raw", ".ter", ".oar"];

const isOwn = (name: string): boolean => !name.startsWith(".") && name !== "node_modules";

/** Says when files that a world may be made from have been saved, in some folders and those below them. */
export class FileWatcher {
  readonly #saved: (files: string[], onlyMaps: boolean) => void;
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #files = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(saved: (files: string[], onlyMaps: boolean) => void) {
    this.#saved = saved;
  }

  add(roots: readonly string[]): void {
    const folders = [...roots];
    for (const [index, folder] of folders.entries()) {
      if (this.#watchers.has(folder) || (index >= roots.length && this.#watchers.size >= MOST_FOLDERS)) continue;
      try {
        const watcher = watch(folder, (_, name) => name && isOwn(name) && this.#changed(join(folder, name)));
        this.#watchers.set(
          folder,
          watcher.on("error", () => this.#forget(folder)),
        );
        const entries = readdirSync(folder, { withFileTypes: true });
        for (const entry of entries)
          if (entry.isDirectory() && isOwn(entry.name)) folders.push(join(folder, entry.name));
      } catch (error) {
        if (index < roots.length) console.error(`warning: ${folder} cannot be watched: ${(error as Error).message}`);
      }
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const folder of this.#watchers.keys()) this.#forget(folder);
  }

  #forget(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  #changed(path: string): void {
    // A watcher stays with its folder, and the one that has this name now may be another.
    for (const folder of this.#watchers.keys()) if (`${folder}${sep}`.startsWith(`${path}${sep}`)) this.#forget(folder);
    if (existsSync(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory()) this.add([path]);
    if (![...MAPS, ...OTHERS].includes(extensionOf(path)) || /\.test\.\w+$|package-lock\.json$/.test(path)) return;
    this.#files.add(path);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const files = [...this.#files];
      this.#files.clear();
      this.#saved(
        files,
        files.every((file) => MAPS.includes(extensionOf(file))),
      );
    }, SETTLE_MS);
  }
}
