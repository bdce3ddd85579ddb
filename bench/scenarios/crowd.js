import { colyseus } from "../contenders/colyseus/index.js";
import { marchland } from "../contenders/marchland/index.js";
import { ratio } from "../harness/compare.js";
import { compareWalks } from "../walk/measure.js";
import { tickRate } from "../walk/plaza.js";

/** A view here is ten times the plaza's, so fewer clients decode theirs. */
const layout = { side: 64, decodeOneIn: 100 };
const nearest = 300;
const budgetBytesPerSecond = 16_000;
const checked = `One client in ${layout.decodeOneIn} decodes everything and has its view checked`;

/** Six runs cannot outlast four minutes. */
export const defaults = { clients: 1000, warmup: 7, seconds: 7, runs: 3 };

export const contenders = [
  {
    ...marchland({ unit: 256 }),
    about: `marchland serve, in one region, with its store on. ${checked}: the nearest ${nearest} must be in it.`,
    sight: { nearest },
  },
  {
    ...colyseus,
    about: `Colyseus as in plaza, but with one shared state and no views. ${checked}: everybody must be in it.`,
    args: () => [...colyseus.args(), "--no-views"],
    sight: { radius: Infinity },
    mayFail: true,
  },
];

export async function run(options) {
  const report = await compareWalks(contenders, { ...options, layout });
  const { marchland: ours, colyseus: theirs } = report.contenders;
  const goal = { median: { ticksPerSecond: tickRate, bytesDownPerClientSecond: budgetBytesPerSecond } };
  const ratios = {
    ticksHeld: ratio("ticksPerSecond", ours, goal),
    ticksHeldByColyseus: ratio("ticksPerSecond", theirs, goal),
    bytesVsBudget: ratio("bytesDownPerClientSecond", ours, goal),
    // By the tick held, since a server that falls behind does less in a second.
    cpuVsColyseus: ratio("cpuMicrosPerClientTickHeld", theirs, ours),
    bytesVsColyseus: ratio("bytesPerClientTickHeld", theirs, ours),
  };
  return { ...report, ratios };
}
