// Requests and answers that are on their way while a deploy changes their fields, in virtual time.
import { defineGame, entity, request, service, t } from "marchland";
import { defineSetup, type World } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { deployTo } from "../support/deploy.ts";

const ANSWERS = {
  first: [{ count: t.u32() }, { count: 300 }],
  extended: [{ items: t.u32().was("count"), note: t.string(8) }, { items: 300 }],
  unrelated: [{ items: t.u32() }, { items: 300 }],
} as const;

/** A hero forwards its client's orders to a service. A transient hen and a persistent cow ask that service in every tick. */
function worldOf(version: keyof typeof ANSWERS): World {
  const [fields, answer] = ANSWERS[version];
  const sell = request({}, fields);
  const state = { asked: t.u32(), answers: t.list(t.string(16), 1000) };
  const game = defineGame({
    entities: {
      hero: entity({ player: true, state: { orders: t.u32() }, requests: { order: sell, count: sell } }),
      hen: entity({ state }),
      cow: entity({ state, persistent: true }),
    },
    services: { smithy: service({ state: { sold: t.u32() }, requests: { sell } }) },
  });
  const setup = defineSetup(game, { spaces: { land: {} } });
  const hero = setup.entity("hero", {
    start: (me) => ["hen", "cow"].map((type) => me.spawn(type)),
    requests: {
      order: (me) => me.forward(me.service("smithy", "town"), "sell"),
      count: (me) => {
        me.state.orders++;
        return answer;
      },
    },
  });
  const asker = {
    tick: (me) => {
      if (version !== "first") return;
      me.state.asked++;
      me.ask(me.service("smithy", "town"), "sell");
    },
    answers: { sell: (me, { value, error }) => me.state.answers.push(error ?? String(value.count ?? value.items)) },
  };
  const smithy = setup.service("smithy", {
    requests: {
      sell: (me) => {
        me.state.sold++;
        return answer;
      },
    },
  });
  return setup.world({
    entities: [hero, setup.entity("hen", asker), setup.entity("cow", asker), smithy],
    join: (_, enter) => enter("hero"),
  });
}

async function deployWhileAsking(version: keyof typeof ANSWERS) {
  const sim = simulate(worldOf("first"), { workers: 2 });
  const { me } = await sim.connect();
  const told = new Set<number>();
  const stop = sim.cluster.timeline.every(50, () => {
    for (const name of ["order", "count"])
      me.requests[name]().then(
        ({ count }) => told.add(count),
        () => {},
      );
  });
  await sim.advance(1);
  deployTo(sim, worldOf(version));
  await sim.until(() => !sim.cluster.deploying);
  stop();
  // An incompatible change has closed the client, and without a player the region would sleep.
  await sim.connect();
  const askers = () =>
    [...sim.entities("hen"), ...sim.entities("cow")].map(({ state }) => state).filter(({ asked }) => asked > 0);
  await sim.until(() => askers().filter(({ asked, answers }) => answers.length === asked).length === 2, 15);
  expect([[...told], sim.counters.handler_errors, sim.violations]).toEqual([[300], 0, []]);
  return askers().map(({ answers }) => [...new Set(answers)].sort());
}

test("G14: answers that are on their way follow renamed and added fields", async () => {
  expect(await deployWhileAsking("extended")).toEqual([["300"], ["300"]]);
});

test("G14: an answer that no longer fits is a failure, and never a default value", async () => {
  expect(await deployWhileAsking("unrelated")).toEqual([
    ["300", "timed_out"],
    ["300", "failed"],
  ]);
});
