import { compare, ratio } from "../harness/compare.js";
import { inSandbox } from "../harness/sandbox.js";
import { contenders, measureHunt } from "../hunt/measure.js";
import { wolvesPerPlayer } from "../hunt/rules.js";
import { tickRate } from "../walk/plaza.js";
import { culpritOf, holds } from "./capacity.js";

export { contenders };

/** `clients` is the first step, and `warmup` and `seconds` are each step's. */
export const defaults = { clients: 400, warmup: 8, seconds: 4, runs: 1 };
const mostSteps = 4;
/** For starting, joining and checking. */
const slackSeconds = 10;
const grain = 25;
const decodeOneIn = 50;

/** The number of players to try next: what should just fill the core, and after a failure half-way. Null if none is left. */
function nextAfter(best, failed) {
  const [low, high] = [best?.clients ?? 0, failed?.clients ?? Infinity];
  const aim = failed ? (low + high) / 2 : Math.max(low * 1.1, low / best.serverCoreShare);
  const clients = Math.round(aim / grain) * grain;
  return clients > low && clients < high ? clients : null;
}

/** Each step has a new server, since the world's size follows the number of players. `checked` is for the first that holds. */
async function takeStep(contender, options, clients, checked) {
  const { warmup, seconds } = options;
  let checking = false;
  try {
    return await inSandbox(warmup + seconds + slackSeconds, async (sandbox) => {
      const { figures, check } = await measureHunt(sandbox, contender, { ...options, clients, decodeOneIn });
      checking = checked && holds(figures);
      return { clients, ...figures, ...(checking ? await check() : {}) };
    });
  } catch (error) {
    if (error.signal || checking) throw error;
    // A server that is pushed too far may drop its clients, or never let them all in.
    return { clients, error: error.message };
  }
}

async function search(contender, options, searches) {
  const steps = [];
  let [best, failed, clients] = [null, null, options.clients];
  while (clients !== null && steps.length < mostSteps) {
    const step = await takeStep(contender, options, clients, best === null);
    const rate = () =>
      `${step.ticksPerSecond.toFixed(1)} ticks a second on ${step.serverCoreShare.toFixed(2)} of a core`;
    console.error(`${clients} players: ${step.error ?? rate()}`);
    steps.push(step);
    if (holds(step)) best = step;
    else failed = step;
    clients = nextAfter(best, failed);
  }
  if (!best) throw new Error(`no step held: ${failed.error ?? `${failed.clients} players were too many`}`);
  const doubt = failed ? (failed.error ?? culpritOf(failed)) : "no step failed";
  searches.push({ contender: contender.name, doubt, steps });
  return {
    playersHeld: best.clients,
    wolvesHeld: best.clients * wolvesPerPlayer,
    playersNotHeld: failed?.clients ?? null,
    serverCoreShare: best.serverCoreShare,
    loadCoreShare: best.loadCoreShare,
    serverResidentMiB: best.serverResidentMiB,
  };
}

export async function run(options) {
  const { clients, warmup, seconds, runs } = options;
  const searches = [];
  const results = await compare(contenders, options, (contender) => search(contender, options, searches));
  return {
    settings: { firstClients: clients, warmup, seconds, runs, tickRate },
    contenders: results,
    searches,
    warnings: searches.flatMap(({ contender, doubt }) => (doubt ? `${contender}: ${doubt}, so it may hold more` : [])),
    ratios: { playersVsColyseus: ratio("playersHeld", results.marchland, results.colyseus) },
  };
}
