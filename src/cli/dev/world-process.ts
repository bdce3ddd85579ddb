// The program of the process that runs one version of a world's code for `marchland dev`.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { InputError } from "../../base/errors.ts";
import type { DevHooks } from "../../server/admin/dev-hooks.ts";
import { pageFolderOf } from "../../server/http/page.ts";
import type { Loaded } from "../../server/load/load.ts";
import { remap } from "../../server/load/remap.ts";
import { joinSupervisor } from "../../server/processes/supervisor.ts";
import { type StartedWorld, start } from "../../server/serve.ts";
import { locatedMessageOf } from "../error-location.ts";
import { checkChange, errorOf, populateChecks } from "./checks.ts";
import { emptyWorld, serveEditor, withoutMapNeeds } from "./editor-server.ts";
import { type DevMessage, type DevReply, type DevRequest, type DevSettings, SETTINGS_VARIABLE } from "./messages.ts";
import { WorldFiles } from "./world-files.ts";

const supervision = joinSupervisor()!;
const { file, options, isNewCode, isFirst }: DevSettings = JSON.parse(process.env[SETTINGS_VARIABLE]!);

/** Undefined if the code or the maps cannot be read. */
let files: WorldFiles | undefined;
let loaded: Loaded;
let problem: string | null = null;
let revision = randomUUID();

const devHooks: DevHooks = {
  problem: () => problem,
  warnings: () => loaded.warnings,
  revision: () => revision,
  mapFileOf(space): string {
    if (files) return files.mapFileOf(loaded.rules, space);
    throw new InputError("the world's files cannot be read. Mend the error above in a text editor, and save");
  },
  checkSave: (edited) => files?.checkSave(edited),
};

function send(message: DevMessage): Promise<unknown> {
  return new Promise((resolve) => process.send!(message, resolve));
}

async function open(): Promise<StartedWorld> {
  files = await WorldFiles.open(file, options.unit, (folder) => void send({ dev: "folder", folder }));
  loaded = files.load();
  void send({ dev: "page", folder: pageFolderOf(loaded.rules.world, options.base) });
  return start(loaded, { ...options, devHooks, supervision, ownsProcess: true, releasesQuarantine: isNewCode }, null);
}

/** Whether to wait for the files to be mended, after a start has failed. */
function mayBeMended(): boolean {
  // The world that this process was to replace runs on.
  if (supervision.succession) return false;
  if (!isFirst) return true;
  // A wrong path, a port in use or a data folder that does not fit needs another command line.
  if (!loaded) return existsSync(file);
  return populateChecks(loaded.rules).some((check) => errorOf(check, loaded.rules) !== null);
}

async function openEditor(error: string): Promise<void> {
  problem = `The world cannot start until this is mended: ${error}`;
  try {
    loaded = files?.load(withoutMapNeeds) ?? emptyWorld();
  } catch {
    [files, loaded] = [undefined, emptyWorld()];
  }
  const { url, port } = await serveEditor(loaded, { ...options, port: supervision.port ?? options.port }, devHooks);
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
  supervision.serving(port);
  await send({ dev: "started", url, error });
}

async function handle(request: DevRequest): Promise<DevReply> {
  const world = await opening;
  if (request.dev === "problem") problem = request.text && `The last good world runs on. ${request.text}`;
  else if (request.dev === "reload") await world.reload();
  else {
    const next = files!.load();
    checkChange(file, next.rules, () => loaded.rules);
    if (!remap(loaded, next)) return { needsReload: true };
    for (const warning of next.warnings) if (!loaded.warnings.includes(warning)) console.error(`warning: ${warning}`);
    loaded = { ...loaded, warnings: next.warnings };
    revision = randomUUID();
  }
  return {};
}

async function run(world: StartedWorld): Promise<void> {
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void world.close());
  await send({ dev: "started", url: world.url });
  await world.closed;
  await replied;
  process.exit();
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
  await opening.then(run, (error) => (mayBeMended() ? openEditor(locatedMessageOf(error)) : Promise.reject(error)));
} catch (error) {
  await supervision.failed(locatedMessageOf(error));
  await replied;
  process.exit(1);
}
