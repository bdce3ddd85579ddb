import { fileURLToPath } from "node:url";
import { marchland } from "../contenders/marchland/index.js";
import { ratio } from "../harness/compare.js";
import { ask } from "../harness/questions.js";
import { sum } from "../harness/statistics.js";
import { compareWalks } from "../walk/measure.js";

export const defaults = { clients: 500, warmup: 12, seconds: 10, runs: 3 };

export const contenders = [
  {
    ...marchland({ name: "voice", unit: 256, world: fileURLToPath(import.meta.resolve("../voice/world.ts")) }),
    about: "The plaza with voice: true. All clients but those that draw join voice, and signal each new peer.",
    clientModule: import.meta.resolve("../voice/caller.js"),
    truth: null,
    check: checkCalls,
  },
  marchland({ name: "silent", unit: 256 }),
];

/** Once all stand still, two players within the radius have a call unless one of them is full, and none beyond its end. */
async function checkCalls(load) {
  const all = (await ask(load, "each", "calls")).filter(Boolean);
  for (const own of all) {
    for (const other of all.filter((each) => each !== own)) {
      const metres = Math.hypot(own.at.x - other.at.x, own.at.y - other.at.y);
      const isDue = metres <= 5 && own.peers.length < 6 && other.peers.length < 6;
      const isWrong = own.peers.includes(other.id) ? metres > 6.25 || !other.peers.includes(own.id) : isDue;
      if (isWrong) throw new Error(`the call of ${own.id} and ${other.id}, ${metres} m apart, is wrong`);
    }
  }
  const total = (count) => sum(all.map(count));
  return {
    callsAtEnd: total(({ peers }) => peers.length) / 2,
    callsBegun: total(({ begun }) => begun),
    callsSignalled: total(({ completed }) => completed),
  };
}

export async function run(options) {
  const report = await compareWalks(contenders, options);
  const { voice, silent } = report.contenders;
  return { ...report, ratios: { cpuVsSilent: ratio("cpuMicrosPerClientTick", voice, silent) } };
}
