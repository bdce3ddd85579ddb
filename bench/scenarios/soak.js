import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { marchland } from "../contenders/marchland/index.js";
import { compare } from "../harness/compare.js";
import { probed } from "../harness/heap.js";
import { cores, openSockets, residentMiB } from "../harness/machine.js";
import { gauges, metric } from "../harness/metrics.js";
import { ask } from "../harness/questions.js";
import { inSandbox, printedUrl } from "../harness/sandbox.js";
import { median, slope } from "../harness/statistics.js";

const sampleCount = 60;
/** A player whose connection broke is kept for 15 s, and its region for 10 s more. */
const restingSeconds = 60;
/** A cache, which has a limit of its own and is not emptied. */
const keptGauges = ["terrain_tiles"];

export const defaults = { clients: 500, seconds: 1200, runs: 1 };

/** With regions of 64 m, everybody crosses about every ten seconds. */
export const contenders = [
  {
    ...probed(marchland({ unit: 64 })),
    about: "marchland serve --unit 64, with its store on, and real clients that leave, vanish, stall and resume.",
  },
];

/** Gives what has not come to rest, by name. */
async function untilRest(server, url, idleSockets) {
  const startMs = performance.now();
  for (;;) {
    await sleep(1000);
    const levels = { connections: openSockets(server.pid) - idleSockets, ...(await gauges(url)) };
    const restless = Object.entries(levels).filter(([name, level]) => level > 0 && !keptGauges.includes(name));
    const seconds = (performance.now() - startMs) / 1000;
    if (restless.length === 0 || seconds > restingSeconds) return { levels, restless, seconds };
  }
}

async function measure({ folder, start }, contender, { clients, seconds }, details) {
  const server = start({ label: "the server", core: cores().server, args: contender.args(folder) });
  const url = await printedUrl(server);
  const memory = async () => ({ residentMiB: residentMiB(server.pid), heapMiB: await ask(server, "liveHeapMiB") });
  const [idle, idleSockets] = [await memory(), openSockets(server.pid)];
  const args = [fileURLToPath(import.meta.resolve("../soak/load.js"))];
  const load = start({ label: "the load generator", core: cores().clients, args });
  await ask(load, "start", { url, clients });

  const samples = [];
  const startMs = performance.now();
  const count = Math.max(4, Math.min(sampleCount, Math.floor(seconds / 2)));
  for (let number = 1; number <= count; number++) {
    await sleep(Math.max(0, startMs + (number * seconds * 1000) / count - performance.now()));
    const sample = { seconds: (performance.now() - startMs) / 1000, ...(await memory()), gauges: await gauges(url) };
    const held = `${sample.residentMiB.toFixed(1)} MiB resident, ${sample.heapMiB.toFixed(1)} MiB of heap`;
    console.error(`${sample.seconds.toFixed(0)} s: ${held}`);
    samples.push(sample);
  }
  await ask(load, "leave");
  const rest = await untilRest(server, url, idleSockets);
  details.push({ samples, atRest: rest.levels, restless: rest.restless.map(([name]) => name) });

  const late = samples.slice(Math.floor(count / 2));
  const level = (figure) => median(late.map((sample) => sample[figure]));
  const perMinute = (figure) => 60 * slope(late.map((sample) => [sample.seconds, sample[figure]]));
  return {
    residentMiB: level("residentMiB"),
    residentMiBPerMinute: perMinute("residentMiB"),
    heapMiB: level("heapMiB"),
    heapMiBPerMinute: perMinute("heapMiB"),
    idleHeapMiB: idle.heapMiB,
    restingHeapMiB: (await memory()).heapMiB,
    gaugesNotAtRest: rest.restless.length,
    secondsToRest: rest.restless.length === 0 ? rest.seconds : null,
    ...(await ask(load, "counts")),
    handoffs: await metric(url, "handoffs_total"),
  };
}

export async function run(options) {
  const { clients, seconds, runs } = options;
  const details = [];
  const results = await compare(contenders, options, (contender) =>
    inSandbox(seconds + restingSeconds + 60, (sandbox) => measure(sandbox, contender, options, details)),
  );
  const { median: figures, runs: all } = results.marchland;
  const warnings = [
    ...details.flatMap(({ restless, atRest }) => restless.map((name) => `${name} stayed at ${atRest[name]}`)),
    ...all.flatMap(({ failures }) => (failures > 0 ? `${failures} clients could not join or resume` : [])),
    ...["leaves", "stalls", "resumes", "handoffs"].flatMap((what) => (figures[what] ? [] : `there were no ${what}`)),
  ];
  // The fitted line's end over its start.
  const growth = (figure) => {
    const rise = (figures[`${figure}PerMinute`] * seconds) / 60 / 4;
    return (figures[figure] + rise) / (figures[figure] - rise);
  };
  const ratios = { residentGrowth: growth("residentMiB"), heapGrowth: growth("heapMiB") };
  return { settings: { clients, seconds, runs }, contenders: results, details, warnings, ratios };
}
