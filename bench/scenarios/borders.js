import { marchland } from "../contenders/marchland/index.js";
import { ratio } from "../harness/compare.js";
import { compareWalks } from "../walk/measure.js";

export { defaults } from "../walk/measure.js";

/** At walking speed, a crossing about every five seconds for everybody. */
const unit = 32;

export const contenders = [
  marchland({ name: "small-regions", unit, workers: 2 }),
  marchland({ name: "one-region", unit: 512, workers: 2 }),
];

export async function run(options) {
  // Clients watch the same lines in both worlds. In one region nothing is there, which makes it the control.
  const report = await compareWalks(contenders, { ...options, unit });
  const { "small-regions": small, "one-region": one } = report.contenders;
  if (small?.runs.some((run) => run.handoffsPerSecond === 0)) throw new Error("small-regions: nobody was handed off");
  if (one?.runs.some((run) => run.handoffsPerSecond > 0)) throw new Error("one-region: somebody was handed off");
  return { ...report, ratios: { cpuVsOneRegion: ratio("cpuMicrosPerClientTick", small, one) } };
}
