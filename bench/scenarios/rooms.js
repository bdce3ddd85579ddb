import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { compare, ratio } from "../harness/compare.js";
import { cores, peakResidentMiB, residentMiB } from "../harness/machine.js";
import { metric } from "../harness/metrics.js";
import { ask } from "../harness/questions.js";
import { inSandbox, printedUrl } from "../harness/sandbox.js";
import { median } from "../harness/statistics.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Rooms stay for 15 s after everybody has left. */
const emptyingSeconds = 30;
const starts = 3;
const trekRoomsPerClient = 500;

export const defaults = { clients: 200, warmup: 20, seconds: 8, runs: 3 };

const small = { name: "small", about: "marchland serve: nine planets of 100 × 100 rooms", side: 100 };
const large = { name: "large", about: "the same, of 1000 × 1000 rooms", side: 1000 };
const trek = { name: "trek", about: "ten walkers step through a large planet in virtual time, once", side: 1000 };
export const contenders = [small, large, trek];

async function startServer({ folder, start }, side) {
  const serve = ["serve", here("../rooms/world.ts"), "--port", "0", "--data", join(folder, "data")];
  const args = [here("../../dist/cli/main.js"), ...serve];
  const startMs = performance.now();
  const server = start({ label: "the server", core: cores().server, args, env: { BENCH_SIDE: String(side) } });
  const url = await printedUrl(server);
  return { server, url, startupMs: performance.now() - startMs };
}

/** One start is too noisy to compare, and the very first also compiles the world's TypeScript. */
async function measureStartup({ side }) {
  const times = [];
  for (let count = 0; count < starts; count++) {
    times.push((await inSandbox(30, (sandbox) => startServer(sandbox, side))).startupMs);
  }
  return { startupMs: median(times) };
}

function measureWalk({ side }, { clients, warmup, seconds }) {
  return inSandbox(warmup + seconds + emptyingSeconds + 45, async ({ folder, start }) => {
    const { server, url } = await startServer({ folder, start }, side);
    const idleResidentMiB = residentMiB(server.pid);

    const load = start({ label: "the load generator", core: cores().clients, args: [here("../rooms/load.js")] });
    await ask(load, "join", { url, count: clients });
    await sleep(warmup * 1000);
    await ask(load, "count");
    const samples = [];
    for (let second = 0; second < seconds; second++)
      samples.push(await sleep(1000).then(() => residentMiB(server.pid)));
    const { entered, stuck } = await ask(load, "count");
    const figures = {
      idleResidentMiB,
      residentMiB: median(samples),
      peakResidentMiB: peakResidentMiB(server.pid),
      liveRooms: await metric(url, "rooms"),
      roomsWoken: await metric(url, "rooms_woken_total"),
      roomsEntered: entered,
      stuckWalkers: stuck,
    };
    await ask(load, "leave");
    return { ...figures, ...(await untilEmpty(url)) };
  });
}

async function untilEmpty(url) {
  const startMs = performance.now();
  for (;;) {
    const [liveRoomsAfter, secondsToEmpty] = [await metric(url, "rooms"), (performance.now() - startMs) / 1000];
    if (liveRoomsAfter === 0) return { liveRoomsAfter, secondsToEmpty };
    if (secondsToEmpty > emptyingSeconds) return { liveRoomsAfter, secondsToEmpty: null };
    await sleep(500);
  }
}

function measureTrek({ side }, rooms) {
  return inSandbox(480, ({ start }) => {
    const env = { BENCH_SIDE: String(side), BENCH_TREK: "1" };
    return ask(start({ label: "the trek", core: cores().server, args: [here("../rooms/trek.js")], env }), "walk", {
      rooms,
    });
  });
}

export async function run(options) {
  const { clients, warmup, seconds, runs } = options;
  const trekRooms = clients * trekRoomsPerClient;
  const results = {
    ...(await compare([small, large], options, async (contender) => ({
      ...(await measureStartup(contender)),
      ...(await measureWalk(contender, options)),
    }))),
    // Virtual time gives the same answer every time.
    ...(await compare([trek], { ...options, runs: 1 }, (contender) => measureTrek(contender, trekRooms))),
  };
  const warnings = Object.entries(results).flatMap(([name, result]) =>
    ["liveRoomsAfter", "stuckWalkers", "roomWrites", "rowsGained"]
      .filter((figure) => result.runs.some((run) => run[figure] > 0))
      .map((figure) => `${name}: ${figure} was above 0 in a run`),
  );
  const ratios = {
    memory: ratio("residentMiB", results.large, results.small),
    startup: ratio("startupMs", results.large, results.small),
  };
  return { settings: { clients, warmup, seconds, runs, trekRooms }, contenders: results, warnings, ratios };
}
