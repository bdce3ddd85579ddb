import { fileURLToPath } from "node:url";
import { startNats, startPostgres, startRelay } from "../database/services.js";
import { compare, ratio } from "../harness/compare.js";
import { cores } from "../harness/machine.js";
import { metric } from "../harness/metrics.js";
import { ask } from "../harness/questions.js";
import { inSandbox, printedUrl } from "../harness/sandbox.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** `clients` is the number that log in at once. */
export const defaults = { clients: 2000, warmup: 3, seconds: 8, runs: 3 };
const tradersPerClient = 300 / 2000;

const near = { name: "near", about: "marchland serve --workers 2, with PostgreSQL and NATS on loopback", delayMs: 0 };
const far = { name: "far", about: "the same, with 20 ms added to each round trip to PostgreSQL", delayMs: 20 };
export const contenders = [near, far];

function measure({ delayMs }, { clients, traders, warmup, seconds }) {
  return inSandbox(warmup + seconds + 120, async (sandbox) => {
    const [direct, bus] = await Promise.all([startPostgres(sandbox), startNats(sandbox)]);
    const store = `postgres://marchland@127.0.0.1:${delayMs > 0 ? await startRelay(direct, delayMs) : direct}/postgres`;
    const flags = ["--port", "0", "--store", store, "--bus", bus, "--workers", "2", "--log-level", "warn"];
    const args = [here("../../dist/cli/main.js"), "serve", here("../database/world.ts"), ...flags];
    const load = sandbox.start({ label: "the clients", core: cores().clients, args: [here("../database/load.js")] });
    const url = await printedUrl(sandbox.start({ label: "the server", core: cores().server, args }));

    const trade = await ask(load, "trade", { url, count: traders, warmup, seconds });
    const [storeSeconds, storeCalls] = [
      await metric(url, "store_seconds_sum"),
      await metric(url, "store_seconds_count"),
    ];
    return {
      ...trade,
      storeCallMs: (1000 * storeSeconds) / storeCalls,
      ...(await ask(load, "rush", { url, count: clients })),
      ...(await ask(load, "enterDungeons")),
      dungeons: await metric(url, "instances_opened_total"),
    };
  });
}

export async function run(options) {
  const { clients, warmup, seconds, runs } = options;
  const settings = { clients, traders: Math.ceil(clients * tradersPerClient), warmup, seconds, runs };
  const results = await compare(contenders, options, (contender) => measure(contender, settings));
  const warnings = Object.entries(results).flatMap(([name, result]) =>
    ["loginsRefused", "journeysRefused", "disconnected"]
      .filter((figure) => result.runs.some((run) => run[figure] > 0))
      .map((figure) => `${name}: ${figure} was above 0 in a run`),
  );
  const ratios = {
    durableP99VsNear: ratio("durableP99Ms", results.far, results.near),
    loginVsNear: ratio("loginSeconds", results.far, results.near),
  };
  return { settings, contenders: results, warnings, ratios };
}
