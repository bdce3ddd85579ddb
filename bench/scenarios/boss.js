import { fileURLToPath } from "node:url";
import { checkFight, sight } from "../boss/check.js";
import { side } from "../boss/rules.js";
import { marchland } from "../contenders/marchland/index.js";
import { ratio } from "../harness/compare.js";
import { compareWalks } from "../walk/measure.js";

const layout = { side, decodeOneIn: 100, ground: "flat" };
const inBoss = (file) => import.meta.resolve(`../boss/${file}`);
const crowd = (name) => marchland({ name, unit: 256, world: fileURLToPath(inBoss(`${name}.ts`)) });

/** Six runs cannot outlast four minutes. */
export const defaults = { clients: 1000, warmup: 7, seconds: 8, runs: 3 };

export const contenders = [
  {
    ...crowd("fighting"),
    about: `marchland serve, in one region, with its store on. Everybody walks, hits, heals and chats, and one in ten sneaks. One client in ${layout.decodeOneIn} decodes everything and has its view checked.`,
    clientModule: inBoss("fighter.js"),
    truth: null,
    check: checkFight,
  },
  {
    ...crowd("walking"),
    about: "The same players on the same routes, in a world with no handlers and no visible rule.",
    clientModule: inBoss("walker.js"),
    sight,
  },
];

export async function run(options) {
  const report = await compareWalks(contenders, { ...options, layout });
  const { fighting, walking } = report.contenders;
  return { ...report, ratios: { cpuVsWalking: ratio("cpuMicrosPerFrame", fighting, walking) } };
}
