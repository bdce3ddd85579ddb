// Runs the workloads of `calls` on a gateway and a worker in virtual time.

import { defineGame, entity, projectile, t, walk } from "../../dist/index.js";
import { defineSetup } from "../../dist/server/index.js";
import { loadRules } from "../../dist/server/load/load.js";
import { Cluster } from "../../dist/testing/simulator/cluster.js";
import { answer } from "../harness/questions.js";
import { scatter, sideFor, workloads } from "./workloads.js";

const TICK_MS = 50;
/** A window ends with this long a pause, so that it includes its calls' commits and deliveries. */
const SETTLE_MS = 1000;
/** Long enough for a traveller to go and come back. */
const LEAST_ACTING_MS = 2000;

function gameFor({ players }) {
  const actor = entity({
    ...(players ? { player: true, events: { shout: {} } } : { persistent: true }),
    state: { number: t.u32(), lastX: t.f32().private() },
    movement: walk({ speed: 8, radius: 0.4 }),
    messages: { ping: {} },
    durable: { pay: {} },
    timers: { ring: {} },
  });
  const [spark, loot] = [false, true].map((persistent) => entity({ persistent, timers: { fade: {} } }));
  const arrow = entity({ movement: projectile({ speed: 40, range: 20 }) });
  return defineGame({ entities: { watcher: entity({ player: true }), actor, spark, loot, arrow, item: entity({}) } });
}

function worldFor(workload, size, tally) {
  const { players, walking, act, prepare, check, period = 1, space, at } = workload;
  const ticks = typeof period === "function" ? period(size) : period;
  const setup = defineSetup(gameFor(workload), {
    spaces: {
      // A region runs only near a player, so the four regions around the watcher hold everything.
      field: { unit: 4096, viewRadius: 16, ...space?.(size) },
      cave: { bounds: { minX: 0, minY: 0, maxX: 64, maxY: 64 }, instance: true, closeAfterSeconds: 0 },
    },
  });
  const places = scatter(size, sideFor(size), "actors");
  const placeOf = (number) => ({ space: "field", ...(at?.(number) ?? places[number]) });
  const numbers = new Map();
  const count = () => tally.add(true);
  const actor = setup.entity("actor", {
    start: (me) => {
      numbers.set(me.id, me.state.number);
      tally.ids.push(me.id);
      prepare?.(me);
      if (walking) me.move({ x: 0.1 * me.random(), y: 0.1 * me.random() });
    },
    tick: (me) => {
      const turn = Math.floor((numbers.get(me.id) * ticks) / size);
      if (!tally.acting || !act || (Math.round((me.time * 1000) / TICK_MS) - turn) % ticks !== 0) return;
      tally.calls++;
      act(me, tally);
    },
    messages: { ping: count, pay: count },
    timers: { ring: count },
  });
  const fading = {
    start: (me) => me.after(0.4, "fade"),
    timers: {
      fade: (me) => {
        count();
        me.despawn();
      },
    },
  };
  const watcher = setup.entity("watcher", {
    tick: (me) => {
      if (tally.checking) check?.(tally, size, me);
    },
  });
  return setup.world({
    entities: [
      watcher,
      actor,
      setup.entity("spark", fading),
      setup.entity("loot", fading),
      setup.entity("arrow", { hit: count }),
    ],
    triggers: { trap: setup.trigger(["actor"], { class: "trap", enter: () => {} }) },
    join: ({ name }, enter) =>
      name === "watcher"
        ? enter("watcher", { at: { space: "field", x: 1, y: 1 } })
        : enter("actor", { at: placeOf(Number(name)), state: { number: Number(name) } }),
    populate: {
      field: (field) => {
        for (let number = 0; !players && number < size; number++)
          field.spawn("actor", { at: placeOf(number), state: { number } });
      },
    },
  });
}

/** Starts a world, and gives the function that measures one run in it. */
async function start(name, size) {
  const workload = workloads[name];
  const tally = { acting: false, checking: false, calls: 0, done: 0, ids: [], add: (ok) => void (ok && tally.done++) };
  // Not `simulate`, whose audits and journal cost more than most calls do.
  const { rules } = loadRules(worldFor(workload, size, tally));
  const cluster = new Cluster(rules, { seed: 1, workers: 1, gateways: 1, delayMs: 1 });
  const { timeline, counters, logs, journal } = cluster;
  cluster.traced = () => {};
  await timeline.run(500);
  const names = ["watcher", ...Array.from({ length: workload.players ? size : 0 }, (_, number) => String(number))];
  const joins = names.map((each) => cluster.call({ name: each }).joined);
  await timeline.run(2000);
  if (tally.ids.length !== size) throw new Error(`${name}: ${tally.ids.length} of ${size} actors have started`);
  const [watcher, ...players] = await Promise.all(joins);
  for (const player of players) player.onEvent("shout", () => tally.done++);
  watcher.update();
  timeline.every(TICK_MS, () => tally.acting && workload.draw?.(watcher, tally, timeline.now));

  async function cpuMicros(acting, seconds) {
    const before = process.cpuUsage();
    tally.acting = acting;
    await timeline.run(Math.max(LEAST_ACTING_MS, seconds * 1000 - SETTLE_MS));
    tally.acting = false;
    await timeline.run(SETTLE_MS);
    const { user, system } = process.cpuUsage(before);
    return user + system;
  }

  return async (seconds) => {
    Object.assign(tally, { calls: 0, done: 0, checking: true });
    await timeline.run(TICK_MS);
    tally.checking = false;
    const idle = await cpuMicros(false, seconds);
    const busy = await cpuMicros(true, seconds);
    const problem = journal.violations[0] ?? logs.find(({ level }) => level !== "info");
    if (problem) throw new Error(`${name}: ${problem.message}`);
    if (tally.done === 0 || counters.messages_dropped > 0) throw new Error(`${name}: the calls did not take effect`);
    return (busy - idle) / tally.calls;
  };
}

export async function measure({ name, warmup, seconds, runs }) {
  const { size } = workloads[name];
  const [usual, tenfold] = [await start(name, size), await start(name, 10 * size)];
  await usual(warmup);
  await tenfold(warmup);
  const results = [];
  // The smaller world runs for longer, or its windows would be too short to time.
  for (let run = 0; run < runs; run++)
    results.push({ usual: await usual(2 * seconds), tenfold: await tenfold(seconds) });
  return results;
}

answer({ measure });
