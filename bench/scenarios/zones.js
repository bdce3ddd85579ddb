import { fileURLToPath } from "node:url";
import { compare, ratio } from "../harness/compare.js";
import { cores } from "../harness/machine.js";
import { ask } from "../harness/questions.js";
import { inSandbox } from "../harness/sandbox.js";

const about = {
  marchland: "the tracker that regions use, which sweeps each step, so it also finds zones passed within one tick",
  flatbush: "a flatbush search and point-in-polygon for each entity on each tick, which tests only where a step ends",
};
const speeds = { walking: 5, fast: 30 };

/** `clients` is the number of entities, and the seconds are the game's. */
export const defaults = { clients: 100_000, warmup: 1, seconds: 5, runs: 3 };

export const contenders = Object.entries(speeds).flatMap(([pace, speed]) =>
  Object.keys(about).map((kind) => ({ name: `${kind}-${pace}`, about: `${about[kind]}; ${speed} m/s`, kind, speed })),
);

export async function run(options) {
  const { clients: entities, warmup, seconds, runs } = options;
  const results = await compare(contenders, options, ({ kind, speed }) =>
    inSandbox(45, ({ start }) => {
      const args = [fileURLToPath(import.meta.resolve("../zones/measure.js"))];
      const child = start({ label: kind, core: cores().server, args });
      return ask(child, "measure", { name: kind, entities, speed, warmup, seconds });
    }),
  );
  const ratios = Object.keys(speeds).map((pace) => [
    pace,
    ratio("nanosPerEntityTick", results[`flatbush-${pace}`], results[`marchland-${pace}`]),
  ]);
  const settings = { entities, warmup, seconds, runs };
  return { settings, contenders: results, warnings: [], ratios: Object.fromEntries(ratios) };
}
