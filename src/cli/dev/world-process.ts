// The program of the process that runs one version of a world's code for `marchland dev`.
import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { isFile } from "../../formats/files.ts";
import { readMaps } from "../../formats/index.ts";
import { editsFileOf } from "../../formats/world/edit.ts";
import type { DevHooks } from "../../server/admin/dev-hooks.ts";
import type { Loaded } from "../../server/load/load.ts";
import { remap } from "../../server/load/remap.ts";
import { joinSupervisor } from "../../server/processes/supervisor.ts";
import { type StartedWorld, start } from "../../server/serve.ts";
import { locatedMessageOf } from "../error-location.ts";
import { openWorldFile } from "../world-file.ts";
import { type DevMessage, type DevReply, type DevRequest, type DevSettings, SETTINGS_VARIABLE } from "./messages.ts";

const supervision = joinSupervisor()!;
const { file, options, isNewCode }: DevSettings = JSON.parse(process.env[SETTINGS_VARIABLE]!);

/** For each map file, the file that the world names and through which that map was reached. */
const roots = new Map<string, string>();
let load: (read: typeof readMaps) => Loaded;
let loaded: Loaded;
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

function send(message: DevMessage): Promise<unknown> {
  return new Promise((resolve) => process.send!(message, resolve));
}

function loadMaps(): Loaded {
  const next = load(readEdited);
  void send({ dev: "folders", folders: [...roots].flat().map((each) => dirname(each)) });
  return next;
}

async function open(): Promise<StartedWorld> {
  load = await openWorldFile(file, options.unit);
  loaded = loadMaps();
  return start(loaded, { ...options, devHooks, supervision, ownsProcess: true, releasesQuarantine: isNewCode }, null);
}

async function handle(request: DevRequest): Promise<DevReply> {
  const world = await opening;
  if (request.dev === "problem") problem = request.text;
  else if (request.dev === "reload") await world.reload();
  else {
    const next = loadMaps();
    if (!remap(loaded, next)) return { needsReload: true };
    for (const warning of next.warnings) if (!loaded.warnings.includes(warning)) console.error(`warning: ${warning}`);
    loaded = { ...loaded, warnings: next.warnings };
    revision = randomUUID();
  }
  return {};
}

const opening = open();
let replied: Promise<unknown> | undefined;
process.on("message", (request: DevRequest | null) => {
  if (!request?.dev) return;
  replied = handle(request)
    .catch((error): DevReply => ({ error: locatedMessageOf(error) }))
    .then((reply) => send({ dev: "reply", ...reply }));
});
try {
  const world = await opening;
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void world.close());
  await send({ dev: "started", url: world.url });
  await world.closed;
} catch (error) {
  await supervision.failed(locatedMessageOf(error));
  process.exitCode = 1;
}
await replied;
process.exit();
