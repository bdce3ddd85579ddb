// What the scenario `calls` times. A workload's world grows with its size at a constant density, so each call has the same
// work to do at both sizes. `act` runs for each actor in every `period`th tick, and `tally.done` counts the results.

import { seededRandom } from "../../dist/base/random.js";

const SQUARE_METRES_EACH = 100;

export const sideFor = (size) => Math.sqrt(size * SQUARE_METRES_EACH);

/** Points that are spread over a square around the origin, which is the corner of four regions. */
export function scatter(count, side, seed) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => ({ x: (random() - 0.5) * side, y: (random() - 0.5) * side }));
}

const around = (me, metres) => {
  const angle = me.random() * 2 * Math.PI;
  return { x: me.x + metres * Math.cos(angle), y: me.y + metres * Math.sin(angle) };
};
const anyOf = (me, list) => list[Math.floor(me.random() * list.length)];
const circle = ({ x, y }, radius) => ({ kind: "circle", x, y, radius });
const hills = (x, y) => Math.sin(x / 20) + Math.cos(y / 30);
/** They reach well beyond the actors, so that an actor at the edge has as many around it as any other. */
function houses(size) {
  const side = sideFor(size) + 128;
  const corners = scatter(Math.round(side ** 2 / (2 * SQUARE_METRES_EACH)), side, "houses");
  return corners.map(({ x, y }) => [x, y, x + 3, y, x + 3, y + 3, x, y + 3]);
}
const zoneAt = (at, number) => ({
  name: `zone ${number}`,
  shape: circle(at, 4),
  class: "trap",
  features: { fog: { color: [0.5, 0.5, 0.5], near: 1, far: 20 } },
});
const patchAt = (number) => circle({ x: 8 + 16 * (number % 16), y: 8 + 16 * Math.floor(number / 16) }, 6);
const forest = { size: 16, grace: 0, biome: () => "forest", generate: (room) => void room.spawn("item") };

export const workloads = {
  messages: {
    size: 200,
    act: (me, { ids }) => me.send(anyOf(me, ids), "ping"),
  },
  durableMessages: {
    size: 200,
    period: 10,
    act: (me, { ids }) => me.send(anyOf(me, ids), "pay"),
  },
  timers: {
    size: 200,
    period: 2,
    act: (me) => me.after(0, "ring"),
  },
  spawning: {
    size: 200,
    period: 10,
    act: (me) => me.spawn("spark"),
  },
  persistentSpawning: {
    size: 200,
    period: 10,
    act: (me) => me.spawn("loot"),
  },
  emitTo: {
    size: 20,
    players: true,
    act: (me) => me.emitTo({ radius: 8 }, "shout"),
  },
  nearest: {
    size: 200,
    act: (me, tally) => tally.add(me.nearest("actor", 12)),
  },
  rays: {
    size: 200,
    space: (size) => ({ walls: houses(size), terrain: hills }),
    act: (me, tally) => tally.add(me.ray(around(me, 20))),
  },
  projectiles: {
    size: 200,
    period: 20,
    space: (size) => ({ walls: houses(size) }),
    act: (me) => me.spawn("arrow", { heading: me.random() * 2 * Math.PI }),
  },
  paths: {
    size: 100,
    period: 10,
    space: (size) => ({ walls: houses(size) }),
    act: (me, tally) => tally.add(me.pathTo(around(me, 15))),
  },
  zonesAt: {
    size: 200,
    space: (size) => ({ zones: scatter(size, sideFor(size), "zones").map(zoneAt) }),
    act: (me, tally) => tally.add(me.space.zonesAt(me.x, me.y)[0]),
  },
  markersAt: {
    size: 200,
    space: (size) => ({ markers: scatter(size, sideFor(size), "markers").map((at) => ({ name: "post", ...at })) }),
    act: (me, tally) => tally.add(me.space.markersAt(me.x, me.y, 10)[0]),
  },
  /** Each actor has set a zone. One of them moves its zone in every fourth tick. */
  setZone: {
    size: 100,
    period: (size) => 4 * size,
    prepare: (me) => me.setZone(zoneAt(me, me.state.number)),
    act: (me) => me.setZone(zoneAt(around(me, 8 * me.random()), me.state.number)),
    check: (tally, size, me) => tally.add(me.space.findZones().length === size),
  },
  /** The same, where each actor is a player who has set five zones. */
  setZoneAmongPlayers: {
    size: 20,
    players: true,
    period: (size) => 4 * size,
    prepare: (me) => {
      for (let each = 0; each < 5; each++) me.setZone(zoneAt(around(me, 8), 5 * me.state.number + each));
    },
    act: (me) => me.setZone(zoneAt(around(me, 8), 5 * me.state.number)),
    check: (tally, size, me) => tally.add(me.space.findZones().length === 5 * size),
  },
  /** Each actor has dug in a patch of its own, all in one chunk. One of them digs again in each tick. */
  terrainEdits: {
    size: 25,
    period: (size) => size,
    space: () => ({ terrain: () => 0 }),
    prepare: (me) => me.addHeight(patchAt(me.state.number), -0.1),
    act: (me) => me.addHeight(patchAt(me.state.number), -0.1),
    check: (tally, _, me) => tally.add(me.space.heightAt(8, 8) < 0),
  },
  /** Players stand on terrain, and in each tick one of them digs at a place that none of them can see. */
  terrainEditsAmongPlayers: {
    size: 10,
    players: true,
    period: (size) => size,
    space: () => ({ terrain: () => 0 }),
    act: (me, tally) => {
      tally.add(me.space.heightAt(1401, 1) < 0);
      me.addHeight({ x: 1401, y: 1 }, -0.1);
    },
  },
  travel: {
    size: 200,
    period: 20,
    act: (me, tally) => {
      tally.add(me.x * me.state.lastX < 0);
      me.state.lastX = me.x;
      me.travel({ x: -me.x, y: me.y });
    },
  },
  /** Each player enters a new instance of its own, or comes back. */
  instances: {
    size: 10,
    players: true,
    period: 20,
    act: (me, tally) => {
      if (me.space.instance === null) me.travel("cave", { instance: String(me.random()) });
      else tally.add(me.travelBack());
    },
  },
  /** Each player goes one room further into land that nobody has seen. */
  rooms: {
    size: 5,
    players: true,
    period: 10,
    space: () => ({ rooms: forest, unit: 256, viewRadius: 32 }),
    at: (number) => ({ room: { x: 0, y: 32 * number + 8 } }),
    act: (me, tally) => tally.add(me.step("e")),
  },
  /** A call is counted once for each entity in view. */
  clientUpdate: {
    size: 400,
    walking: true,
    space: (size) => ({ viewRadius: 1024, viewLimit: size, viewBytesPerSecond: 1e8 }),
    draw: (client, tally, nowMs) => {
      for (let frame = 0; frame < 20; frame++) {
        client.update(nowMs + frame);
        tally.calls += client.entities.size;
      }
      tally.add(client.entities.size > 1);
    },
  },
};
