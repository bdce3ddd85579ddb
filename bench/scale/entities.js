// A gateway and a worker in virtual time, so that every tick is run however long it takes, with entities that stroll.

import { defineGame, entity, t, walk } from "../../dist/index.js";
import { defineSetup } from "../../dist/server/index.js";
import { loadRules } from "../../dist/server/load/load.js";
import { Cluster } from "../../dist/testing/simulator/cluster.js";
import { liveHeapMiB } from "../harness/heap.js";
import { answer } from "../harness/questions.js";
import { heightAt, side, speed, tickRate, viewRadius } from "../walk/plaza.js";

const spawnsAtOnce = 1000;
/** A waypoint is no farther in a larger world, or its strollers would turn less often. */
const reachMetres = 200;

const game = defineGame({
  entities: {
    watcher: entity({ player: true, actions: { fill: { count: t.u32() } } }),
    stroller: entity({ movement: walk({ speed, radius: 0.4 }), timers: { turn: {} } }),
  },
});

// Regions run only near a player, so the world is one region, with a watcher in it.
const setup = defineSetup(game, {
  spaces: {
    plaza: { bounds: { minX: 0, minY: 0, maxX: side, maxY: side }, unit: 8192, viewRadius, terrain: heightAt },
  },
});

const anywhere = (me) => 1 + me.random() * (side - 2);

function turn(me) {
  const near = (at) => Math.min(side - 1, Math.max(1, at + (2 * me.random() - 1) * reachMetres)) - at;
  const [x, y] = [near(me.x), near(me.y)];
  const metres = Math.hypot(x, y) || 1;
  me.move({ x: x / metres, y: y / metres });
  me.after(metres / speed, "turn");
}

function fill(me, { count }) {
  for (let made = 0; made < count; made++) me.spawn("stroller", { at: { x: anywhere(me), y: anywhere(me) } });
}

const world = setup.world({
  entities: [
    setup.entity("watcher", { actions: { fill } }),
    setup.entity("stroller", { start: turn, timers: { turn } }),
  ],
  join: (_user, enter) => enter("watcher", { at: { space: "plaza", x: side / 2, y: side / 2 } }),
});

answer({
  async measure({ entities, warmup, seconds }) {
    // Not `simulate`, whose audits have a cost for each entity.
    const cluster = new Cluster(loadRules(world).rules, { seed: 1, workers: 1, gateways: 1, delayMs: 1 });
    const advance = (duration) => cluster.timeline.run(duration * 1000);
    const strollers = () => cluster.workers[0].member.gauges().entities - 1;
    const window = async () => {
      await advance(warmup);
      const before = process.cpuUsage();
      await advance(seconds);
      const { user, system } = process.cpuUsage(before);
      return { micros: user + system, residentMiB: process.memoryUsage.rss() / 2 ** 20, heapMiB: liveHeapMiB() };
    };

    await advance(1);
    const { joined } = cluster.call({ name: "watcher" });
    await advance(2);
    const watcher = await joined;
    const idle = await window();
    for (let left = entities; left > 0; left -= spawnsAtOnce) {
      watcher.me.actions.fill({ count: Math.min(left, spawnsAtOnce) });
    }
    await cluster.timeline.run(60_000, () => strollers() >= entities);
    // Until the watcher has heard of the last of them.
    await advance(0.25);
    const places = new Map([...watcher.entities.values()].map(({ id, latest }) => [id, latest.x]));
    const full = await window();

    const held = strollers();
    if (held !== entities) throw new Error(`the worker holds ${held} strollers, not ${entities}`);
    const others = [...watcher.entities.values()].filter(({ type }) => type === "stroller");
    if (others.length === 0 || others.some(({ id, latest }) => places.get(id) === latest.x)) {
      throw new Error("the watcher does not see the strollers move");
    }
    return {
      addedCpuMicrosPerTickEach: (full.micros - idle.micros) / (entities * seconds * tickRate),
      addedResidentKiBEach: ((full.residentMiB - idle.residentMiB) * 1024) / entities,
      addedHeapKiBEach: ((full.heapMiB - idle.heapMiB) * 1024) / entities,
      idleCoreShare: idle.micros / 1e6 / seconds,
      idleResidentMiB: idle.residentMiB,
      serverCoreShare: full.micros / 1e6 / seconds,
      serverResidentMiB: full.residentMiB,
      othersSeen: others.length,
    };
  },
});
