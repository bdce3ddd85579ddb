import { compare, ratio } from "../harness/compare.js";
import { inSandbox } from "../harness/sandbox.js";
import { checkSameWork } from "../hunt/checks.js";
import { blocking, measureHunt, contenders as servers } from "../hunt/measure.js";
import { sideFor, viewRadius, wolvesPerPlayer } from "../hunt/rules.js";
import { doubtsOf } from "../walk/measure.js";
import { tickRate } from "../walk/plaza.js";

export const contenders = [...servers, blocking];

/** The warm-up outlasts the first loot, so that the window sees as much loot go as come. */
export const defaults = { clients: 200, warmup: 18, seconds: 12, runs: 3 };
const slackSeconds = 25;

export async function run(options) {
  const { clients, warmup, seconds, runs, profile } = options;
  const first = {};
  const results = await compare(contenders, options, (contender) =>
    inSandbox(warmup + seconds + slackSeconds, async (sandbox) => {
      const { figures, check } = await measureHunt(sandbox, contender, options);
      // Blocking is another game, in which wolves keep each other from their prey.
      const game = contender.blocking ? "blocking" : "plain";
      if (first[game]) checkSameWork(figures, first[game]);
      first[game] ??= figures;
      return { ...figures, ...(await check()) };
    }),
  );
  const wolves = clients * wolvesPerPlayer;
  return {
    settings: { clients, wolves, side: sideFor(clients), viewRadius, tickRate, warmup, seconds, runs },
    contenders: results,
    warnings: [...doubtsOf(results), ...(profile ? ["CPU time includes the profiler's"] : [])],
    ratios: {
      cpuVsColyseus: ratio("cpuMsPerTick", results.colyseus, results.marchland),
      blockingCpuVsPlain: ratio("cpuMsPerTick", results.blocking, results.marchland),
      bytesVsColyseus: ratio("bytesDownPerClientSecond", results.colyseus, results.marchland),
    },
  };
}
