// The program of the process that runs one version of a world's code for `marchland dev`.
import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { InputError, messageOf } from "../../base/errors.ts";
import { isFile } from "../../formats/files.ts";
import { readMaps } from "../../formats/index.ts";
import { editsFileOf } from "../../formats/world/edit.ts";
import type { DevHooks } from "../../server/admin/dev-hooks.ts";
import type { Loaded } from "../../server/load/load.ts";
import { remap } from "../../server/load/remap.ts";
import { type RunningWorld, start } from "../../server/serve.ts";
import { sourceLocationOf } from "../error-location.ts";
import { openWorldFile } from "../world-file.ts";
import type { DevReply, DevRequest } from "./messages.ts";

/** For each map file, the file that the world names and through which that map was reached. */
const roots = new Map<string, string>();
let load: (read: typeof readMaps) => Loaded;
let loaded: Loaded;
let running: RunningWorld | undefined;
let problem: string | null = null;
let revision = randomUUID();

const devHooks: DevHooks = {
  problem: () => problem,
  revision: () => revision,
  mapFileOf: (space) => roots.get(loaded.rules.atlas.spaces.get(space)?.map.file ?? "") ?? null,
};

const readEdited: typeof readMaps = (file, progress) => {
  const edits = editsFileOf(file);
  const set = readMaps(isFile(edits) ? edits : file, progress);
  for (const [index, map] of set.maps.entries()) if (index === 0 || !roots.has(map.file)) roots.set(map.file, file);
  return set;
};

async function handle(request: DevRequest): Promise<DevReply> {
  if (request.kind === "problem") problem = request.text;
  else if (request.kind === "stop") await running?.close();
  else if (request.kind === "start") {
    const { options, isNewCode } = request;
    running = await start(loaded, { ...options, devHooks, ownsProcess: true, releasesQuarantine: isNewCode }, null);
    return { url: running.url };
  } else if (request.kind === "load") {
    load = await openWorldFile(request.file, request.unit);
    loaded = load(readEdited);
  } else {
    const next = load(readEdited);
    if (!remap(loaded, next)) return { needsRestart: true };
    for (const warning of next.warnings) if (!loaded.warnings.includes(warning)) console.error(`warning: ${warning}`);
    loaded = { ...loaded, warnings: next.warnings };
    revision = randomUUID();
  }
  return { folders: [...roots].flat().map((file) => dirname(file)) };
}

function explain(error: unknown): DevReply {
  const place = sourceLocationOf(error instanceof InputError ? error.cause : error);
  return { error: [place, messageOf(error)].filter(Boolean).join(": ") };
}

process.on("message", async (request: DevRequest) => {
  const reply = await handle(request).catch(explain);
  if (process.connected) process.send!(reply);
});
// Ctrl-C reaches the whole group, and the parent does the stopping.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.on("disconnect", async () => {
  await running?.close();
  process.exit();
});
