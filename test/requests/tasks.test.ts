import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { defineGame, entity, request, service, t, walk } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { simulate } from "../../src/testing/index.ts";
import { deployTo } from "../support/deploy.ts";
import { outcomeOf } from "../support/shop.ts";

const quote = request({}, { price: t.u8() });

function worldOf(task: () => Promise<unknown>, moreState = {}) {
  const game = defineGame({
    entities: {
      hero: entity({
        player: true,
        state: { heard: t.list(t.string(16)), ...moreState },
        movement: walk({ speed: 6 }),
        requests: { quote, viaBroker: quote },
      }),
    },
    services: { broker: service({ state: { ...moreState }, requests: { quote } }) },
  });
  const setup = defineSetup(game, { spaces: { land: { unit: 16 } }, tasks: { look: task } });
  const requests = { quote: (me) => me.forwardToTask("look") };
  const hero = setup.entity("hero", {
    requests: { ...requests, viaBroker: (me) => me.forward(me.service("broker", "a"), "quote") },
    answers: { quote: (me, { error }) => me.state.heard.push(error ?? "answer") },
    tasks: {
      look: (me, { ok, value }) => {
        if (value?.price === 13) throw new Error("unlucky");
        me.state.heard.push(ok ? "result" : "failure");
      },
    },
  });
  return setup.world({
    entities: [hero, setup.service("broker", { requests })],
    join: (_, enter) => enter("hero", { at: { x: 14, y: 8 } }),
  });
}

/** Each run of the task waits until the test settles it. */
async function start() {
  const runs: { resolve(value: unknown): void; reject(error: Error): void }[] = [];
  const task = () => new Promise((resolve, reject) => runs.push({ resolve, reject }));
  const sim = simulate(worldOf(task), { workers: 2 });
  const { me } = await sim.connect();
  async function ask(name = "quote") {
    const [before, outcome] = [runs.length, outcomeOf(me.requests[name]())];
    await sim.until(() => runs.length > before);
    return { ...runs.at(-1)!, outcome: () => sim.settle(outcome) };
  }
  return { sim, me, task, runs, ask };
}

test("a task's result answers a request in the region that the entity has reached, after its handler", async () => {
  const { sim, me, ask } = await start();
  const { region } = sim.entities("hero")[0];
  const { resolve, outcome } = await ask();
  me.move({ x: 1, y: 0 });
  await sim.until(() => (sim.entities("hero")[0]?.region ?? region) !== region);
  resolve({ price: 7 });
  expect([await outcome(), me.state.heard, sim.violations]).toEqual([{ price: 7 }, ["result"], []]);
});

test("a request fails if its task throws, gives a misfit or is late, or if the task's handler throws", async () => {
  const { sim, me, ask } = await start();
  const asked = [await ask(), await ask(), await ask(), await ask()];
  asked[0].reject(new Error("no market"));
  asked[1].resolve({ price: 256 });
  asked[2].resolve({ price: 13 });
  const outcomes = [];
  for (const { outcome } of asked) outcomes.push(await outcome());
  expect(outcomes).toEqual(["failed", "failed", "failed", "timed_out"]);
  expect(me.state.heard).toEqual(["failure", "failure", "failure"]);
  expect(sim.logs.filter(({ message }) => message.startsWith("hero.requests.quote failed"))).toHaveLength(1);
});

test("a request beyond the limit on tasks fails at once", async () => {
  const { sim, me, runs } = await start();
  const outcomes = Array.from({ length: LIMITS.tasksPerEntity + 1 }, () => outcomeOf(me.requests.quote()));
  expect([await sim.settle(outcomes.at(-1)!, 2), runs.length]).toEqual(["too_many", LIMITS.tasksPerEntity]);
});

test("a stored asker gets exactly one outcome when the task's worker crashes", async () => {
  const { sim, me, ask } = await start();
  const { outcome } = await ask("viaBroker");
  await sim.advance(0.2);
  sim.crashWorker(sim.services("broker")[0].worker);
  expect(await outcome()).toBe("timed_out");
  await sim.advance(10);
  expect([me.state.heard, sim.violations]).toEqual([["timed_out"], []]);
});

test.each(["quote", "viaBroker"])("%s is answered through a deploy that changes the definition", async (name) => {
  const { sim, me, task, ask } = await start();
  const { resolve, outcome } = await ask(name);
  deployTo(sim, worldOf(task, { fame: t.u8() }));
  await sim.advance(1.5);
  resolve({ price: 7 });
  expect([await outcome(), me.state.heard.length, sim.violations]).toEqual([{ price: 7 }, 1, []]);
  await sim.until(() => sim.entities("hero")[0]?.state.fame === 0);
});
