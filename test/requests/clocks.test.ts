import { expect, test } from "vitest";
import { defineGame, entity, t } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { simulate } from "../../src/testing/index.ts";

const game = defineGame({
  entities: { hero: entity({ player: true, state: { failures: t.u8() }, actions: { wait: {} } }) },
});

test("a task whose worker dies still fails in time, if that worker's clock was an hour ahead", async () => {
  const setup = defineSetup(game, { tasks: { never: () => new Promise(() => {}) }, spaces: { land: {} } });
  const hero = setup.entity("hero", {
    actions: { wait: (me) => me.task("never") },
    tasks: { never: (me) => void me.state.failures++ },
  });
  const sim = simulate(setup.world({ entities: [hero], join: (_, enter) => enter("hero") }), { workers: 2 });
  const { me } = await sim.connect();
  await sim.advance(3);
  const { worker } = sim.entities("hero")[0];
  sim.cluster.workers[worker].skewMs = 3_600_000;
  me.actions.wait();
  await sim.advance(1);
  sim.crashWorker(worker);
  await sim.advance(20);
  expect(me.state.failures).toBe(1);
});
