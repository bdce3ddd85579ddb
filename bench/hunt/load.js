// The load generator: one process that holds every hunter of one run.

import { subscribe } from "node:diagnostics_channel";
import { answer } from "../harness/questions.js";
import { sum } from "../harness/statistics.js";
import { nameOf } from "../walk/plaza.js";
import { everyTick } from "../walk/ticker.js";
import { Hunter } from "./hunter.js";

const joinsAtOnce = 20;
const standing = { x: 0, y: 0 };

const sockets = [];
subscribe("net.client.socket", ({ socket }) => sockets.push(socket));

const players = [];
let [ticks, hunting] = [0, true];

answer({
  async start({ clientModule, url, clients }) {
    const { join } = await import(clientModule);
    let next = 0;
    const joiner = async () => {
      while (next < clients) {
        const index = next++;
        const name = nameOf(index);
        players.push({ hunter: new Hunter(name), client: await join({ url, index, name }) });
      }
    };
    everyTick(() => {
      ticks++;
      for (const { hunter, client } of players) {
        if (hunter.step()) client.strike();
        client.move(hunting ? hunter.direction : standing);
        client.draw?.();
      }
    });
    await Promise.all(Array.from({ length: joinsAtOnce }, joiner));
  },

  counters() {
    const frames = (some) => sum(some.map(({ client }) => client.frames()));
    const counting = players.filter(({ client }) => !client.extrapolates);
    return {
      ticks,
      frames: frames(players),
      ticksHeard: frames(counting) / counting.length,
      bytesDown: sum(sockets.map(({ bytesRead }) => bytesRead)),
      bytesUp: sum(sockets.map(({ bytesWritten }) => bytesWritten)),
      socketsOpened: sockets.length,
    };
  },

  stand() {
    hunting = false;
  },

  views: () => players.flatMap(({ client }) => client.view?.() ?? []),
});
