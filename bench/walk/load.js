// The load generator: one process that holds every client of one run, and answers the runner's questions.

import { subscribe } from "node:diagnostics_channel";
import { answer } from "../harness/questions.js";
import { sum } from "../harness/statistics.js";
import { DrawingWatch } from "./drawing.js";
import { nameOf, viewRadius, Walker } from "./plaza.js";
import { everyTick } from "./ticker.js";

const joinsAtOnce = 20;
const standing = { x: 0, y: 0 };

// Bytes are counted on the TCP sockets, beneath every client library, so that none reports on itself.
const sockets = [];
subscribe("net.client.socket", ({ socket }) => sockets.push(socket));

const players = [];
const drawing = new DrawingWatch();
let walking = true;
let watch;
let ticks = 0;
let add;
let next = 0;

const getsEveryTick = ({ client }) => !client.extrapolates && !client.draw;
const framesOf = (some) => sum(some.map(({ client, frames }) => client.frames?.() ?? frames));
const meanFramesOf = (kind) => framesOf(players.filter(kind)) / players.filter(kind).length;

async function grow({ clients }) {
  const joiner = async () => {
    while (next < clients) await add(next++);
  };
  await Promise.all(Array.from({ length: joinsAtOnce }, joiner));
}

answer({
  async start({ clientModule, url, clients, analog, unit, allTicks }) {
    const { join } = await import(clientModule);
    if (unit) watch = new (await import("./crossings.js")).CrossingWatch(unit);
    add = async (index) => {
      const walker = new Walker(nameOf(index));
      const client = await join({ url, index, name: walker.name, everyTick: allTicks });
      const player = { walker, client, start: { x: walker.x, y: walker.y }, frames: 0 };
      const knowsPath = getsEveryTick(player) && client.position;
      const followers = knowsPath ? [drawing.follow(walker.name, client), watch?.follow(client)] : [];
      client.onFrame?.((tick) => {
        player.frames++;
        for (const follow of followers) follow?.(tick);
      });
      players.push(player);
    };
    await grow({ clients });
    everyTick(() => {
      ticks++;
      for (const { walker, client } of players) client.move(walking ? walker.step(analog) : standing);
      for (const { client } of players) if (client.draw) drawing.take(client.draw());
    });
  },

  grow,

  /** Calls this method of every client. */
  each: (method) => players.map(({ client }) => client[method]()),

  /** By the routes, for one walker in twenty. */
  othersNear() {
    const isNear = (a, b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= viewRadius ** 2;
    const some = players.filter((_, index) => index % 20 === 0);
    return sum(some.map((one) => players.filter(({ walker }) => isNear(one.walker, walker)).length - 1)) / some.length;
  },

  counters: () => ({
    ticks,
    frames: framesOf(players),
    ticksHeard: meanFramesOf(getsEveryTick),
    framesDrawn: meanFramesOf(({ client }) => client.draw),
    framesSkimmed: meanFramesOf(({ client }) => client.extrapolates),
    bytesDown: sum(sockets.map((socket) => socket.bytesRead)),
    bytesUp: sum(sockets.map((socket) => socket.bytesWritten)),
    socketsOpened: sockets.length,
  }),

  watch() {
    watch?.start();
    drawing.start();
  },

  crossings: () => watch.summary(),
  drawn: () => (players.some(({ client }) => client.draw) ? drawing.summary() : {}),

  stand() {
    walking = false;
  },

  walk() {
    walking = true;
  },

  poses() {
    const starts = {};
    const planned = {};
    const views = {};
    const own = {};
    for (const { walker, client, start } of players) {
      starts[walker.name] = start;
      planned[walker.name] = { x: walker.x, y: walker.y };
      own[walker.name] = client.position?.();
      if (client.view) views[walker.name] = client.view();
    }
    return { starts, planned, views, own };
  },
});
