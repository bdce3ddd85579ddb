import { setTimeout as sleep } from "node:timers/promises";
import { colyseus } from "../contenders/colyseus/index.js";
import { marchland } from "../contenders/marchland/index.js";
import { compare, ratio } from "../harness/compare.js";
import { ask } from "../harness/questions.js";
import { inSandbox } from "../harness/sandbox.js";
import { between, busiestCore, sample, standAndCheck, startPair } from "../walk/measure.js";
import { tickRate } from "../walk/plaza.js";

/** Each tile's walkers keep to it, and see about 50 others, in it and next to it, however many tiles are filled. */
const tile = { walkers: 100, side: 170 };
/** Colyseus's 16-bit positions keep within 2 cm over this many tiles each way. */
const tilesAcross = 8;
const mostClients = tile.walkers * tilesAcross ** 2;
const layout = { side: tile.side * tilesAcross, tile, decodeOneIn: 50 };
const lowestRate = 0.975 * tickRate;
const firstWarmupSeconds = 8;
/** For each ramp, so that two cannot outlast four minutes. */
const rampSeconds = 115;

/** `clients` is the first step, and `warmup` and `seconds` are each step's. */
export const defaults = { clients: 500, warmup: 3, seconds: 4, runs: 1 };

export const contenders = [marchland({ unit: 256 }), colyseus].map((contender) => ({
  ...contender,
  about: contender.about.replace(/(?<=one (client )?in )\d+/i, layout.decodeOneIn),
}));

export const holds = (step) => step.ticksPerSecond >= lowestRate && step.loadTicksPerSecond >= lowestRate;

/** Two thirds of the way to a full core, in whole tiles, and at most double. */
function nextAfter({ clients, serverCoreShare, loadCoreShare }) {
  const room = clients * Math.min(1, ((1 / Math.max(serverCoreShare, loadCoreShare) - 1) * 2) / 3);
  return Math.min(mostClients, clients + tile.walkers * Math.max(1, Math.floor(room / tile.walkers)));
}

export function culpritOf({ serverCoreShare, loadCoreShare, loadTicksPerSecond }) {
  if (loadTicksPerSecond < lowestRate || loadCoreShare > Math.max(busiestCore, serverCoreShare)) {
    return "the load generator gave way";
  }
  return serverCoreShare > busiestCore ? null : "ticks were lost while neither side had a whole core";
}

/** Adds to `steps`. Gives why it ended, or null if it found the server's limit. */
async function ramp(sandbox, contender, options, steps) {
  const { clients: first, warmup, seconds, "every-tick": allTicks } = options;
  const { server, url, load } = await startPair(sandbox, contender, { layout });
  const window = async (clients) => {
    await sleep(warmup * 1000);
    const before = await sample(server, load);
    await sleep(seconds * 1000);
    const step = { clients, ...between(before, await sample(server, load), clients) };
    step.othersSeen = await ask(load, "othersNear");
    const shares = `server ${step.serverCoreShare.toFixed(2)}, load ${step.loadCoreShare.toFixed(2)} of a core`;
    console.error(`${clients} clients: ${step.ticksPerSecond.toFixed(1)} ticks a second, ${shares}`);
    steps.push(step);
    return step;
  };

  await ask(load, "start", { clientModule: contender.clientModule, url, clients: first, allTicks });
  await sleep(firstWarmupSeconds * 1000);
  // Here, since a server that has been pushed too far may not catch up.
  await standAndCheck(server, load, contender);
  await ask(load, "walk");
  for (let clients = first; ; ) {
    // The joins, or a moment's noise, may have spoilt the first try.
    let step = await window(clients);
    if (!holds(step)) step = await window(clients);
    if (!holds(step)) return culpritOf(step);
    if (clients === mostClients) return "the world is full";
    clients = nextAfter(step);
    await ask(load, "grow", { clients });
  }
}

async function measure(contender, options, ramps) {
  const steps = [];
  const doubt = await inSandbox(rampSeconds, (sandbox) => ramp(sandbox, contender, options, steps)).catch((error) => {
    // Running out of time, or dropping clients, ends a ramp and keeps what it has shown.
    if (error.signal || steps.length === 0) throw error;
    return error.message;
  });
  ramps.push({ contender: contender.name, doubt, steps });
  const [best, last] = [steps.findLast(holds), steps.at(-1)];
  return {
    clientsHeld: best?.clients ?? 0,
    clientsNotHeld: holds(last) ? null : last.clients,
    cpuMicrosPerClientTick: best?.cpuMicrosPerClientTick ?? null,
    serverCoreShare: best?.serverCoreShare ?? null,
    loadCoreShare: best?.loadCoreShare ?? null,
    serverResidentMiB: best?.serverResidentMiB ?? null,
    othersSeen: best?.othersSeen ?? null,
  };
}

export async function run(options) {
  const { clients, warmup, seconds, runs } = options;
  if (clients > mostClients) throw new Error(`the world has room for ${mostClients} clients, not ${clients}`);
  const ramps = [];
  const results = await compare(contenders, options, (contender) => measure(contender, options, ramps));
  return {
    settings: { firstClients: clients, warmup, seconds, runs, tickRate, lowestRate },
    contenders: results,
    ramps,
    warnings: ramps.flatMap(({ contender, doubt }) => (doubt ? `${contender}: ${doubt}, so it may hold more` : [])),
    ratios: { clientsVsColyseus: ratio("clientsHeld", results.marchland, results.colyseus) },
  };
}
