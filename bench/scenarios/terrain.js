import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { compare } from "../harness/compare.js";
import { cores, peakResidentMiB } from "../harness/machine.js";
import { ask } from "../harness/questions.js";
import { inSandbox, printedUrl } from "../harness/sandbox.js";
import { side, writeTerrain } from "../terrain/land.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const defaults = { clients: 100, seconds: 60, runs: 3 };

export const contenders = [
  { name: "together", about: "marchland serve land.r32: all begin in the middle", world: (file) => file },
  { name: "scattered", about: "the same file, with clients 800 m apart", world: () => here("../terrain/scattered.ts") },
];

export async function run(options) {
  const { clients, seconds, runs } = options;
  const results = await compare(contenders, options, ({ world }) =>
    inSandbox(seconds + 35, async ({ folder, start }) => {
      const file = join(folder, "land.r32");
      writeTerrain(file);
      const args = [
        here("../../dist/cli/main.js"),
        "serve",
        world(file),
        "--port",
        "0",
        "--data",
        join(folder, "data"),
      ];
      const server = start({ label: "the server", core: cores().server, args, env: { BENCH_TERRAIN: file } });
      const url = await printedUrl(server);
      const load = start({ label: "the load generator", core: cores().clients, args: [here("../terrain/load.js")] });
      const rush = await ask(load, "join", { url, count: clients });
      await sleep(seconds * 1000);
      const kilobytesPerClient = (await ask(load, "check")) / 1000;
      const latecomer = await ask(load, "join", { url, count: 1 });
      return {
        peakResidentMegabytes: (peakResidentMiB(server.pid) * 2 ** 20) / 1e6,
        rushGroundMedianMs: rush.median,
        rushGroundLongestMs: rush.longest,
        latecomerGroundMs: latecomer.longest,
        kilobytesPerClient,
      };
    }),
  );
  return { settings: { clients, seconds, runs, side }, contenders: results, warnings: [], ratios: {} };
}
