import { dirname, extname, resolve } from "node:path";
import { InputError, messageOf } from "../base/errors.ts";
import { isFile, refuse, shown, whyMissing } from "../formats/files.ts";
import { formatOf, readMaps } from "../formats/index.ts";
import { editsFileOf } from "../formats/world/edit.ts";
import type { World } from "../game/setup.ts";
import { type Loaded, loadRules } from "../server/load/load.ts";
import { defaultWorld } from "./default-world.ts";
import { sourceLocationOf } from "./error-location.ts";
import { showProgress } from "./progress.ts";

export const MODULE_EXTENSIONS = [".ts", ".mts", ".js", ".mjs"];

/** Loads WORLD: a world module, or a map to be served with the default game. */
export async function loadWorldFile(file: string, unit?: number): Promise<Loaded> {
  const unused: string[] = [];
  const loaded = (await openWorldFile(file, unit))((map, progress, conventions) => {
    const edits = editsFileOf(map);
    if (edits !== map && isFile(edits))
      unused.push(`${shown(map)}: its edits apply only where ${shown(edits)} is named in its place`);
    return readMaps(map, progress, conventions);
  });
  return { ...loaded, warnings: [...loaded.warnings, ...unused] };
}

/** Runs a module once, and gives the function that reads the world's maps as they then are. */
export async function openWorldFile(
  file: string,
  unit?: number,
): Promise<(read: typeof readMaps, adapt?: (world: World) => World) => Loaded> {
  const path = resolve(file);
  const format = MODULE_EXTENSIONS.includes(extname(path)) ? null : formatOf(path);
  if (format) {
    return (read) => {
      const set = read(path, showProgress());
      const load = (): Loaded => loadRules(defaultWorld(set.maps[0]!), { unit }, undefined, () => set);
      return format === "world" ? naming(path, load) : load();
    };
  }
  if (!isFile(path)) refuse(shown(path), `it ${whyMissing(path)}`);
  if (!MODULE_EXTENSIONS.includes(extname(path))) {
    refuse(shown(path), `it is neither a map that Marchland reads nor a module (${MODULE_EXTENSIONS.join(", ")})`);
  }
  const world = await importDefault(path);
  if (!world?.behaviours) refuse(shown(path), "its default export must be what setup.world(…) gives");
  return (read, adapt) =>
    naming(path, () => loadRules(adapt?.(world) ?? world, { base: dirname(path), unit }, showProgress(), read));
}

function naming(path: string, load: () => Loaded): Loaded {
  try {
    return load();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${shown(path)}: ${error.message}`) : error;
  }
}

/** The module gets this very copy of the package, wherever it lies and whatever is installed beside it. */
async function importDefault(path: string): Promise<World | undefined> {
  const { createJiti } = await import("jiti");
  const virtualModules = {
    marchland: await import("../index.ts"),
    "marchland/server": await import("../server/index.ts"),
    "marchland/client": await import("../client/index.ts"),
    "marchland/testing": await import("../testing/index.ts"),
  };
  try {
    return (await createJiti(path, { virtualModules }).import<{ default?: World }>(path)).default;
  } catch (error) {
    const cause = messageOf(error)
      .split("\nRequire stack:")[0]!
      .replace(/\s*\n\s*/g, " ");
    refuse(sourceLocationOf(error) ?? shown(path), cause);
  }
}
