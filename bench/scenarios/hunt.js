import { compare, ratio } from "../harness/compare.js";
import { inSandbox } from "../harness/sandbox.js";
import { checkSameWork } from "../hunt/checks.js";
import { contenders, measureHunt } from "../hunt/measure.js";
import { sideFor, viewRadius, wolvesPerPlayer } from "../hunt/rules.js";
import { doubtsOf } from "../walk/measure.js";
import { tickRate } from "../walk/plaza.js";

export { contenders };

/** The warm-up outlasts the first loot, so that the window sees as much loot go as come. */
export const defaults = { clients: 200, warmup: 18, seconds: 12, runs: 3 };
const slackSeconds = 25;

export async function run(options) {
  const { clients, warmup, seconds, runs, profile } = options;
  let first;
  const results = await compare(contenders, options, (contender) =>
    inSandbox(warmup + seconds + slackSeconds, async (sandbox) => {
      const { figures, check } = await measureHunt(sandbox, contender, options);
      if (first) checkSameWork(figures, first);
      first ??= figures;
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
      bytesVsColyseus: ratio("bytesDownPerClientSecond", results.colyseus, results.marchland),
    },
  };
}
