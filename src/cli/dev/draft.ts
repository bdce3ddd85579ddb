// The program of the process that runs one version of a world's code for `marchland dev`.
import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { InputError, messageOf } from "../../base/errors.ts";
import { isFile } from "../../formats/files.ts";
import { readMaps } from "../../formats/index.ts";
import { editsFileOf } from "../../formats/world/edit.ts";
import type { Workshop } from "../../server/admin/workshop.ts";
import type { Loaded } from "../../server/load/load.ts";
import { remap } from "../../server/load/remap.ts";
import { type RunningWorld, start } from "../../server/serve.ts";
import { placeOf } from "../place.ts";
import { openWorldFile } from "../world-file.ts";
import type { Answer, Order } from "./orders.ts";

/** For each map's file, the one that the world names and that led there. */
const roots = new Map<string, string>();
let load: (read: typeof readMaps) => Loaded;
let loaded: Loaded;
let running: RunningWorld | undefined;
let problem: string | null = null;
let revision = randomUUID();

const workshop: Workshop = {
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

async function obey(order: Order): Promise<Answer> {
  if (order.kind === "problem") problem = order.text;
  else if (order.kind === "stop") await running?.close();
  else if (order.kind === "start") {
    running = await start(loaded, { ...order.options, workshop }, null);
    return { url: running.url };
  } else if (order.kind === "load") {
    load = await openWorldFile(order.file, order.unit);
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

function explain(error: unknown): Answer {
  const place = placeOf(error instanceof InputError ? error.cause : error);
  return { error: [place, messageOf(error)].filter(Boolean).join(": ") };
}

process.on("message", async (order: Order) => {
  const answer = await obey(order).catch(explain);
  if (process.connected) process.send!(answer);
});
// Ctrl-C reaches the whole group, and the parent does the stopping.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.on("disconnect", async () => {
  await running?.close();
  process.exit();
});
