// One run of the hunt against one server: connect, warm up, measure a window, stop the game, check it.

import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { colyseus } from "../contenders/colyseus/index.js";
import { marchland } from "../contenders/marchland/index.js";
import { ask } from "../harness/questions.js";
import { between, sample, startPair, toggleProfiler } from "../walk/measure.js";
import { checkTotals, checkViews, workPerSecond } from "./checks.js";

const settleSeconds = 2;
const pathOf = (file) => fileURLToPath(import.meta.resolve(file));

export const contenders = [
  {
    ...marchland({ unit: 256, world: pathOf("./marchland/world.ts") }),
    about:
      "marchland serve, with its store on. Players are stored, and rewards are durable messages. Some clients are the " +
      "real one and have their views checked; the rest send the same and read only their own pose.",
    clientModule: import.meta.resolve("./marchland/client.js"),
  },
  {
    ...colyseus,
    about:
      `${colyseus.about.split(":")[0]}: one room, plain objects in uniform grids, a StateView for each client refreshed ` +
      "every fourth tick, 16-bit positions, 8-bit headings and raw-byte inputs. Some clients have their views checked.",
    args: () => [pathOf("./colyseus/server.js")],
    clientModule: import.meta.resolve("./colyseus/client.js"),
  },
];

export const blocking = {
  ...contenders[0],
  name: "blocking",
  about: "Marchland's game again, with every hero and wolf blocked by every other.",
  blocking: true,
};

/** Gives the window's `figures`, and a function that stops the game and checks it. */
export async function measureHunt(sandbox, contender, options) {
  const { clients, warmup, seconds, profile, decodeOneIn } = options;
  const layout = { players: clients, decodeOneIn, blocking: contender.blocking };
  const { server, url, load } = await startPair(sandbox, contender, { ...options, layout }, pathOf("./load.js"));
  await ask(load, "start", { clientModule: contender.clientModule, url, clients });
  await sleep(warmup * 1000);
  if (profile) toggleProfiler(server);
  const [tallyBefore, before] = [await ask(server, "tally"), await sample(server, load)];
  await sleep(seconds * 1000);
  const [tallyAfter, after] = [await ask(server, "tally"), await sample(server, load)];
  if (profile) toggleProfiler(server);
  // These clients are not told apart by how they draw.
  const { framesPerDrawingClientSecond, framesPerSkimmingClientSecond, ...figures } = between(before, after, clients);

  async function check() {
    await ask(server, "stop");
    await ask(load, "stand");
    await sleep(settleSeconds * 1000);
    const world = await ask(server, "truth");
    checkTotals(world, await ask(server, "tally"), clients);
    return checkViews(world, await ask(load, "views"));
  }

  const cpuMsPerTick = (figures.cpuMicrosPerClientTick * clients) / 1000;
  return {
    figures: { cpuMsPerTick, ...figures, ...workPerSecond(tallyBefore, tallyAfter, figures.windowSeconds) },
    check,
  };
}
