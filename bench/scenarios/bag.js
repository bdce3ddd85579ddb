import { fileURLToPath } from "node:url";
import { compare, ratio } from "../harness/compare.js";
import { cores } from "../harness/machine.js";
import { ask } from "../harness/questions.js";
import { inSandbox } from "../harness/sandbox.js";

const works = { read: "reads one item", item: "changes one item", coin: "gains one coin" };

/** The seconds are the game's. The window is long enough for a large bag to be stored whole again twice. */
export const defaults = { clients: 20, warmup: 60, seconds: 64, runs: 3 };

export const contenders = Object.entries(works).flatMap(([work, does]) =>
  [20, 2000].map((items) => ({
    name: `${work}-${items}`,
    about: `a player with ${items} items ${does} on each tick`,
    work,
    items,
  })),
);

export async function run(options) {
  const { clients: players, warmup, seconds, runs } = options;
  const results = await compare(contenders, options, ({ name, work, items }) =>
    inSandbox(60, ({ start }) => {
      const args = [fileURLToPath(import.meta.resolve("../bag/measure.js"))];
      return ask(start({ label: name, core: cores().server, args }), "measure", {
        work,
        items,
        players,
        warmup,
        seconds,
      });
    }),
  );
  const largeOverSmall = (figure, work) => ratio(figure, results[`${work}-2000`], results[`${work}-20`]);
  const ratios = {
    cpuForRead: largeOverSmall("cpuMicrosPerPlayerTick", "read"),
    cpuForItem: largeOverSmall("cpuMicrosPerPlayerTick", "item"),
    cpuForCoin: largeOverSmall("cpuMicrosPerPlayerTick", "coin"),
    bytesSentForCoin: largeOverSmall("bytesSentPerPlayerTick", "coin"),
    bytesStoredForCoin: largeOverSmall("bytesStoredPerPlayerTick", "coin"),
  };
  return { settings: { players, warmup, seconds, runs }, contenders: results, warnings: [], ratios };
}
