import type { Stats } from "node:fs";
import { basename, sep } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { messageOf } from "../../base/errors.ts";
import { extensionOf } from "../../formats/files.ts";
import { PROJECT_EXTENSION } from "../../formats/tiled/project.ts";
import { MODULE_EXTENSIONS } from "../world-file.ts";

/** An editor's save is often several changes, which are reported together once none has come for this long. */
const DEBOUNCE_MS = 120;
/** Without polling, chokidar stops watching a folder that is deleted and made again at once, as `git checkout` may do. */
const POLLING = { usePolling: true, interval: 100, binaryInterval: 500 };
/** A world module may lie in a home folder, where watching everything would cost too much. */
const MAX_FOLDERS = 500;
const MAPS = [".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".world", ".yaml", ".yml", ".mvw", ".mwc", ".oxw", ".xml"];
/** Code may import JSON, and a picture may be a terrain. */
const OTHERS = [...MODULE_EXTENSIONS, ".cjs", ".cts", ".json", ".ini", ".png", ".r32", ".f32", ".raw", ".ter", ".oar"];

/** A Tiled project's whole name may be its extension. */
function isMap(path: string): boolean {
  return MAPS.includes(extensionOf(path)) || path.toLowerCase().endsWith(PROJECT_EXTENSION);
}

function isWorldFile(path: string): boolean {
  return (isMap(path) || OTHERS.includes(extensionOf(path))) && !/\.test\.\w+$|package-lock\.json$/.test(path);
}

/** Reports when files that a world may be made from are saved, in some folders and the folders below them. */
export class FileWatcher {
  /** The folder of the game's built page. A build does not change the world. */
  page: string | null = null;
  readonly #onSaved: (files: string[], onlyMaps: boolean) => void;
  readonly #watchers: FSWatcher[] = [];
  readonly #folders = new Set<string>();
  readonly #changed = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(onSaved: (files: string[], onlyMaps: boolean) => void) {
    this.#onSaved = onSaved;
  }

  /** Resolves once the folders are being watched. */
  async add(roots: readonly string[]): Promise<void> {
    for (const root of roots) {
      if (this.#folders.has(root)) continue;
      this.#folders.add(root);
      const ignored = (path: string, stats?: Stats): boolean => path !== root && this.#isIgnored(path, stats);
      const watcher = watch(root, { ...POLLING, ignored, ignoreInitial: true, ignorePermissionErrors: true })
        .on("all", (_event, path) => this.#onChange(path))
        .on("error", (error) => console.error(`warning: not all of ${root} can be watched: ${messageOf(error)}`));
      this.#watchers.push(watcher);
      await new Promise<void>((resolve) => watcher.once("ready", resolve));
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await Promise.all(this.#watchers.map((watcher) => watcher.close()));
  }

  #isIgnored(path: string, stats: Stats | undefined): boolean {
    if (basename(path) === PROJECT_EXTENSION) return false;
    if (basename(path).startsWith(".") || basename(path) === "node_modules") return true;
    if (!stats?.isDirectory()) return stats?.isFile() === true && !isWorldFile(path);
    if (this.#folders.size < MAX_FOLDERS) this.#folders.add(path);
    return !this.#folders.has(path);
  }

  #onChange(path: string): void {
    if (!isWorldFile(path) || (this.page && path.startsWith(this.page + sep) && !isMap(path))) return;
    this.#changed.add(path);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const files = [...this.#changed];
      const onlyMaps = files.every(isMap);
      this.#changed.clear();
      this.#onSaved(files, onlyMaps);
    }, DEBOUNCE_MS);
  }
}
