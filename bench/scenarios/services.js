import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { compare, ratio } from "../harness/compare.js";
import { anonymousMiB, cores, processTree, residentMiB } from "../harness/machine.js";
import { ask } from "../harness/questions.js";
import { inSandbox, printedUrl } from "../harness/sandbox.js";
import { sum } from "../harness/statistics.js";
import { fill, worldFile } from "../services/guilds.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** `clients` is the larger number of services. */
export const defaults = { clients: 1_000_000, warmup: 1, seconds: 3, runs: 3 };
const fewServices = 10_000;
const perSecond = 50;

export const contenders = [
  { name: "thousands", about: "marchland serve on LMDB, with ten thousand stored services" },
  { name: "million", about: "the same, with a million" },
];

const cpuSeconds = (pid) => sum(processTree(pid).map((each) => each.userSeconds + each.systemSeconds));

function measure({ folder, count }, { warmup, seconds }) {
  return inSandbox(warmup + 2 * seconds + 60, async ({ start }) => {
    const load = start({ label: "the client", core: cores().clients, args: [here("../services/load.js")] });
    const flags = ["--port", "0", "--data", folder, "--log-level", "warn"];
    const args = [here("../../dist/cli/main.js"), "serve", worldFile, ...flags];
    const startMs = performance.now();
    const server = start({ label: "the server", core: cores().server, args });
    const url = await printedUrl(server);
    const startUpSeconds = (performance.now() - startMs) / 1000;
    const [startUpCpuSeconds, startUpResidentMiB] = [cpuSeconds(server.pid), residentMiB(server.pid)];
    await ask(load, "join", { url });

    // Guilds from all over the store, and none of them twice.
    const total = (warmup + seconds) * perSecond;
    const numbers = Array.from({ length: total }, (_, n) => Math.floor((n * count) / total));
    await ask(load, "deposit", { numbers: numbers.splice(0, warmup * perSecond), perSecond });
    const before = cpuSeconds(server.pid);
    const stored = await ask(load, "deposit", { numbers, perSecond });
    const messageCpuMicros = (1e6 * (cpuSeconds(server.pid) - before)) / numbers.length;
    const awake = await ask(load, "deposit", { numbers, perSecond });
    return {
      startUpSeconds,
      startUpCpuSeconds,
      startUpResidentMiB,
      anonymousMiB: anonymousMiB(server.pid),
      residentMiB: residentMiB(server.pid),
      messageMs: stored.medianMs,
      messageCpuMicros,
      topTenMicros: await ask(load, "topTen", { folder, count }),
      awakeMessageMs: awake.medianMs,
      awakeMessageP99Ms: awake.p99Ms,
    };
  });
}

export function run(options) {
  const { clients, warmup, seconds, runs } = options;
  const counts = { thousands: fewServices, million: clients };
  return inSandbox(600, async ({ folder }) => {
    const stores = new Map();
    const results = await compare(contenders, options, async ({ name }) => {
      if (!stores.has(name)) {
        stores.set(name, { folder: join(folder, name), count: counts[name] });
        await fill(join(folder, name), counts[name]);
      }
      return measure(stores.get(name), options);
    });
    const growth = (figure) => ratio(figure, results.million, results.thousands);
    const ratios = {
      startUp: growth("startUpSeconds"),
      startUpCpu: growth("startUpCpuSeconds"),
      memoryAtStart: growth("startUpResidentMiB"),
      memory: growth("anonymousMiB"),
      memoryWithFiles: growth("residentMiB"),
      message: growth("messageMs"),
      messageCpu: growth("messageCpuMicros"),
      topTen: growth("topTenMicros"),
    };
    return { settings: { ...counts, warmup, seconds, runs, perSecond }, contenders: results, warnings: [], ratios };
  });
}
