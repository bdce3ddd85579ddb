import { defineGame, entity, movement, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { fairShareMs } from "../../src/shard/handlers/budget.ts";
import { runningProbe } from "../../src/testing/simulator/probe.ts";

/** Slimes with these handlers in one region, and a player far away on the same worker, who counts ticks. */
async function swamp(count: number, handlers: object, stepMs = 0) {
  const step = (): void => runningProbe().spend(stepMs);
  const game = defineGame({
    entities: {
      hero: entity({ player: true, state: { ticks: t.u32(), gold: t.u32() }, actions: { dig: {} } }),
      slime: entity({
        state: { turns: t.u32() },
        messages: { echo: {} },
        ...(stepMs && { movement: movement({ input: {}, step }) }),
      }),
    },
  });
  const setup = defineSetup(game, { spaces: { land: {} } });
  const hero = setup.entity("hero", {
    tick: (me) => void me.state.ticks++,
    actions: {
      dig(me): void {
        if (me.state.gold++ === 0) for (let index = 0; index < count; index++) me.spawn("slime");
      },
    },
  });
  const sim = simulate(
    setup.world({
      entities: [hero, setup.entity("slime", handlers)],
      join: ({ name }, enter) => enter("hero", { at: { x: name === "far" ? 5000 : 100, y: 100 } }),
    }),
  );
  const [near, far] = [await sim.connect({ name: "near" }), await sim.connect({ name: "far" })];
  near.me.actions.dig({});
  await sim.advance(4);
  return {
    sim,
    near,
    warning: () => sim.logs.find(({ message }) => message.includes("is overloaded, and is slowed")),
    async neighbourRate(): Promise<number> {
      const { ticks } = far.me.state;
      await sim.advance(10);
      return (far.me.state.ticks - ticks) / 10;
    },
  };
}

const costing = (ms: number) => (me) => {
  runningProbe().spend(ms);
  me.state.turns++;
};

test("G10: an entity that spawns itself is stopped and named, its neighbour keeps its rate, and the worker drains", async () => {
  const { sim, warning, neighbourRate } = await swamp(1, {
    tick(me): void {
      runningProbe().spend(1);
      me.spawn("slime");
    },
  });
  const { length } = sim.entities("slime");
  expect(await neighbourRate()).toBeGreaterThan(19.5);
  expect([length < 2000, sim.entities("slime").length]).toEqual([true, length]);
  expect(warning()).toMatchObject({ level: "warn", details: { type: "slime", handler: "tick" } });
  sim.drainWorker(0);
  await sim.until(() => !sim.cluster.workers[0].alive, 2);
  expect(sim.violations).toEqual([]);
});

test("G10: slow handlers take turns, actions go on, and the overload ends with its cause", async () => {
  let ms = 2;
  const { sim, near, neighbourRate } = await swamp(100, { tick: (me) => costing(ms)(me) });
  expect(await neighbourRate()).toBeGreaterThan(19.5);
  const turns = sim.entities("slime").map(({ state }) => state.turns);
  expect(Math.min(...turns)).toBeGreaterThan(40);
  expect(Math.max(...turns) - Math.min(...turns)).toBeLessThanOrEqual(1);
  near.me.actions.dig({});
  await sim.until(() => near.me.state.gold === 2, 0.2);
  const slimeMs = sim.cluster.workers[0].probe.handlers.find(({ type }) => type === "slime").totalMs;
  expect(slimeMs).toBe(2 * sim.entities("slime").reduce((sum, { state }) => sum + state.turns, 0));
  ms = 0;
  await sim.until(() => sim.logs.some(({ message }) => message.includes("no longer overloaded")), 8);
});

test("G10: a storm of messages is slowed down, and none is lost", async () => {
  const start = (me) => me.send(me.id, "echo", {});
  const echo = (me): void => {
    costing(2)(me);
    start(me);
  };
  const { sim, warning, neighbourRate } = await swamp(100, { start, messages: { echo } });
  expect(await neighbourRate()).toBeGreaterThan(19.5);
  expect([warning().details.handler, sim.counters.messages_dropped]).toEqual(["messages.echo", 0]);
});

test.each([
  ["one long handler", 1, { tick: costing(200) }, 0, "tick"],
  ["movement steps", 100, {}, 1.5, "movement"],
])("G10: a region that %s overload rests between its turns", async (_, count, handlers, stepMs, handler) => {
  const { warning, neighbourRate } = await swamp(count, handlers, stepMs);
  expect(await neighbourRate()).toBeGreaterThan(17);
  expect(warning().details.handler).toBe(handler);
});

test("a busy region that fits into the tick is left alone, and so is a burst of starts", async () => {
  const { sim, warning } = await swamp(30, { start: costing(10), tick: costing(1) });
  const before = sim.entities("slime")[0].state.turns;
  await sim.advance(10);
  expect([warning(), sim.entities("slime")[0].state.turns - before]).toEqual([undefined, 200]);
});

test("the time of a quick handler is estimated from a sample of its calls", async () => {
  const { sim } = await swamp(200, { tick: costing(0.01) });
  const { totalMs } = sim.cluster.workers[0].probe.handlers.find(({ type }) => type === "slime");
  expect(totalMs / sim.entities("slime").reduce((sum, { state }) => sum + state.turns * 0.01, 0)).toBeCloseTo(1, 0.7);
});

test("shards that need little leave the rest to those that need much", () => {
  expect([[], [50, 2, 8], [50, 50, 4], Array(100).fill(1)].map((costs) => fairShareMs(costs, 50))).toEqual([
    40, 30, 18, 5,
  ]);
});
