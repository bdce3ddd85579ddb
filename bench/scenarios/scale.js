import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { marchland } from "../contenders/marchland/index.js";
import { compare, ratio } from "../harness/compare.js";
import { probed } from "../harness/heap.js";
import { cores, residentMiB } from "../harness/machine.js";
import { ask } from "../harness/questions.js";
import { inSandbox } from "../harness/sandbox.js";
import { between, doubtsOf, sample, standAndCheck, startPair } from "../walk/measure.js";
import { side, tickRate } from "../walk/plaza.js";

const plazaClients = 500;
const entitiesPerClient = 200;
const idleSeconds = 2;

/** `clients` is the larger number of them. */
export const defaults = { clients: plazaClients, warmup: 8, seconds: 5, runs: 3 };

const served = probed(marchland({ unit: 256 }));
const strolling = "entities that stroll in one region, in virtual time";
export const contenders = [
  { ...served, name: "few-clients", about: "a tenth of the clients, on a tenth of the ground", share: 0.1 },
  { ...served, name: "many-clients", share: 1 },
  { name: "few-entities", about: `a tenth as many ${strolling}`, share: 0.1 * entitiesPerClient },
  { name: "many-entities", about: `${entitiesPerClient} times as many ${strolling}`, share: entitiesPerClient },
];

const layoutFor = (count) => ({ side: Math.round(side * Math.sqrt(count / plazaClients)) });

function measureClients(contender, clients, options) {
  const { warmup, seconds, "every-tick": allTicks } = options;
  return inSandbox(warmup + seconds + 30, async (sandbox) => {
    const { server, url, load } = await startPair(sandbox, contender, { layout: layoutFor(clients) });
    const window = async (settle, length) => {
      await sleep(settle * 1000);
      const before = await sample(server, load);
      await sleep(length * 1000);
      const figures = between(before, await sample(server, load), clients);
      return { ...figures, residentMiB: residentMiB(server.pid), heapMiB: await ask(server, "liveHeapMiB") };
    };
    const idle = await window(1, idleSeconds);
    await ask(load, "start", { clientModule: contender.clientModule, url, clients, allTicks });
    const full = await window(warmup, seconds);
    const { othersSeen, driftMetres } = await standAndCheck(server, load, contender);
    return {
      addedCpuMicrosPerTickEach: full.cpuMicrosPerClientTick - idle.cpuMicrosPerClientTick,
      addedResidentKiBEach: ((full.residentMiB - idle.residentMiB) * 1024) / clients,
      addedHeapKiBEach: ((full.heapMiB - idle.heapMiB) * 1024) / clients,
      idleCoreShare: idle.serverCoreShare,
      idleResidentMiB: idle.residentMiB,
      serverCoreShare: full.serverCoreShare,
      serverResidentMiB: full.residentMiB,
      othersSeen,
      loadCoreShare: full.loadCoreShare,
      ticksPerSecond: full.ticksPerSecond,
      driftMetres,
    };
  });
}

function measureEntities(entities) {
  // In the game's seconds. Fewer entities need more of them to get their code compiled.
  const window = entities > 30_000 ? { warmup: 0.75, seconds: 1.25 } : { warmup: 4, seconds: 4 };
  return inSandbox(120, ({ start }) => {
    const args = ["--expose-gc", fileURLToPath(import.meta.resolve("../scale/entities.js"))];
    const env = { BENCH_LAYOUT: JSON.stringify(layoutFor(entities)) };
    const child = start({ label: "the world", core: cores().server, args, env });
    return ask(child, "measure", { entities, ...window });
  });
}

export async function run(options) {
  const { clients, warmup, seconds, runs } = options;
  const countOf = ({ share }) => Math.ceil(clients * share);
  const walks = await compare(contenders.slice(0, 2), options, (one) => measureClients(one, countOf(one), options));
  const strolls = await compare(contenders.slice(2), options, (one) => measureEntities(countOf(one)));
  const results = { ...walks, ...strolls };
  const growth = (figure, kind) => ratio(figure, results[`many-${kind}`], results[`few-${kind}`]);
  const ratios = {
    cpuPerClient: growth("addedCpuMicrosPerTickEach", "clients"),
    memoryPerClient: growth("addedResidentKiBEach", "clients"),
    heapPerClient: growth("addedHeapKiBEach", "clients"),
    cpuPerEntity: growth("addedCpuMicrosPerTickEach", "entities"),
    memoryPerEntity: growth("addedResidentKiBEach", "entities"),
    heapPerEntity: growth("addedHeapKiBEach", "entities"),
  };
  const counts = Object.fromEntries(contenders.map((contender) => [contender.name, countOf(contender)]));
  const settings = { ...counts, warmup, seconds, runs, tickRate };
  return { settings, contenders: results, warnings: doubtsOf(walks), ratios };
}
