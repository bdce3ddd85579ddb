import { fileURLToPath } from "node:url";
import { workloads } from "../calls/workloads.js";
import { ratio } from "../harness/compare.js";
import { cores } from "../harness/machine.js";
import { ask } from "../harness/questions.js";
import { inSandbox } from "../harness/sandbox.js";
import { medians } from "../harness/statistics.js";

const about = {
  usual: "microseconds of CPU time for one call, in a world of a usual size",
  tenfold: "the same in a world ten times as large",
};

/** The seconds are the game's. Members poll the store every 5 seconds, so each window has as many polls as the next. */
export const defaults = { warmup: 3, seconds: 5, runs: 3 };

/** `--only` chooses among the calls. Each is always measured at both sizes. */
export const contenders = Object.keys(workloads).map((name) => ({ name }));

export async function run({ only, warmup, seconds, runs }) {
  const names = only.length > 0 ? only : Object.keys(workloads);
  const measured = await inSandbox(590, async ({ start }) => {
    const args = [fileURLToPath(import.meta.resolve("../calls/measure.js"))];
    const child = start({ label: "the worlds", core: cores().server, args });
    const results = {};
    for (const name of names) {
      console.error(name);
      results[name] = await ask(child, "measure", { name, warmup, seconds, runs });
    }
    return results;
  });
  const [usual, tenfold] = Object.keys(about).map((size) => {
    const figuresOf = (_, run) => Object.fromEntries(names.map((name) => [name, measured[name][run][size]]));
    const each = Array.from({ length: runs }, figuresOf);
    return { about: about[size], runs: each, failures: [], median: medians(each) };
  });
  const ratios = Object.fromEntries(names.map((name) => [name, ratio(name, tenfold, usual)]));
  return { settings: { warmup, seconds, runs }, contenders: { usual, tenfold }, warnings: [], ratios };
}
