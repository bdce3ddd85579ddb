import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { oneLine } from "../base/errors.ts";
import { extensionOf, refuse, shown } from "../formats/files.ts";
import { formatOf, readMaps } from "../formats/index.ts";
import { lackWarningsOf } from "../formats/start/additions.ts";
import { WorldReader } from "../formats/world/read.ts";
import { saveAtomically } from "../formats/world/save.ts";
import { Source, WORLD_EXTENSIONS } from "../formats/world/source.ts";
import { printWorld } from "../formats/world/write.ts";
import { showProgress } from "./progress.ts";
import { MODULE_EXTENSIONS } from "./world-file.ts";

export function convertCommand(world: string, out: string, { force }: { readonly force?: boolean }): void {
  const [from, to] = [resolve(world), resolve(out)];
  if (MODULE_EXTENSIONS.includes(extensionOf(from))) refuse(shown(from), "a module is code; convert its maps instead");
  if (![...WORLD_EXTENSIONS, ".json"].includes(extensionOf(to))) {
    refuse(shown(to), "a world file's name ends in .yaml, .yml or .json");
  }
  if (existsSync(to) && !force) refuse(shown(to), "it exists; give --force to overwrite it");
  const set = readMaps(from, showProgress());
  if (existsSync(to) && set.maps.some(({ artFile }) => artFile && realpathSync(artFile) === realpathSync(to))) {
    refuse(shown(to), "it is a map that the world file would take its art from");
  }
  const text = printWorld(to, set);
  // What cannot be read back is not written.
  new WorldReader({ formatOf, readMaps }).read(new Source(to, text));
  saveAtomically(to, text);
  for (const warning of [...set.warnings, ...set.maps.flatMap(lackWarningsOf)])
    console.error(`warning: ${oneLine(warning)}`);
  console.log(`wrote ${shown(to)}, with ${set.maps.length} ${set.maps.length === 1 ? "space" : "spaces"}`);
}
