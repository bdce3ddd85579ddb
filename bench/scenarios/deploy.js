import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { postAdmin } from "../../dist/cli/admin.js";
import { startNats, startPostgres } from "../database/services.js";
import { fill, writeWorld } from "../deploy/characters.js";
import { compare, ratio } from "../harness/compare.js";
import { anonymousMiB, cores, peakResidentMiB, processTree } from "../harness/machine.js";
import { ask } from "../harness/questions.js";
import { inSandbox, printedUrl } from "../harness/sandbox.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const defaults = { clients: 200, warmup: 1, seconds: 1, runs: 3 };
const token = "the-benchmark-admin-token";

export const contenders = [
  { name: "few", about: "marchland serve on LMDB, with 2,000 stored characters", stored: 2000 },
  { name: "many", about: "the same, with 200,000", stored: 200_000 },
  { name: "cluster", about: "the same as few, on PostgreSQL and NATS", stored: 2000, isCluster: true },
];

/** Gives the flags for a filled store. Each data folder is filled once, in `originals`, and then copied. */
async function prepareStore(sandbox, { name, stored, isCluster }, file, originals) {
  if (isCluster) {
    const [port, bus] = await Promise.all([startPostgres(sandbox), startNats(sandbox)]);
    const store = `postgres://marchland@127.0.0.1:${port}/postgres`;
    await fill(store, file, stored);
    return ["--store", store, "--bus", bus];
  }
  const [original, copy] = [join(originals, name), join(sandbox.folder, "data")];
  if (!existsSync(original)) await fill(original, file, stored);
  cpSync(original, copy, { recursive: true });
  return ["--data", copy];
}

function measure(contender, { clients, warmup, seconds }, originals) {
  return inSandbox(warmup + seconds + 90, async (sandbox) => {
    const file = join(sandbox.folder, "world.ts");
    writeWorld(file, false);
    const store = await prepareStore(sandbox, contender, file, originals);
    const args = [here("../../dist/cli/main.js"), "serve", file, "--port", "0", "--log-level", "warn", ...store];
    const env = { MARCHLAND_NO_RESTART: "0", MARCHLAND_ADMIN_TOKEN: token };
    const load = sandbox.start({ label: "the clients", core: cores().clients, args: [here("../deploy/load.js")] });
    const supervisor = sandbox.start({ label: "the server", core: cores().server, args, env });
    const url = await printedUrl(supervisor);
    const goldBefore = await ask(load, "join", { url, count: clients });
    await sleep(warmup * 1000);

    const old = processTree(supervisor.pid).map(({ pid }) => pid);
    writeWorld(file, true);
    await ask(load, "forget");
    const startMs = performance.now();
    const { pauseMs } = await postAdmin(url, token, "reload", {});
    const deploySeconds = (performance.now() - startMs) / 1000;
    await sleep(seconds * 1000);
    const { pid } = processTree(supervisor.pid).find((each) => !old.includes(each.pid));
    const memory = { anonymousMiB: anonymousMiB(pid), peakResidentMiB: peakResidentMiB(pid) };
    return { deploySeconds, pauseMs, ...(await ask(load, "finish", { goldBefore })), ...memory };
  });
}

export function run(options) {
  const { clients, warmup, seconds, runs } = options;
  return inSandbox(600, async ({ folder }) => {
    const results = await compare(contenders, options, (contender) => measure(contender, options, folder));
    const growth = (figure) => ratio(figure, results.many, results.few);
    const ratios = {
      time: growth("deploySeconds"),
      pause: growth("pauseMs"),
      memory: growth("anonymousMiB"),
      peakMemoryWithFiles: growth("peakResidentMiB"),
    };
    return { settings: { clients, warmup, seconds, runs }, contenders: results, warnings: [], ratios };
  });
}
