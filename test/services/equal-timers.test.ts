import { expect, test } from "vitest";
import { defineGame, entity, service, t } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { simulate } from "../../src/testing/index.ts";

test("timers that are due in the same millisecond all fire, in whatever order their services left memory", async () => {
  const game = defineGame({
    entities: { hero: entity({ player: true, actions: { open: { prefix: t.string(1) } } }) },
    services: { lot: service({ messages: { open: {} }, timers: { close: {} } }) },
  });
  const setup = defineSetup(game, { spaces: { land: {} } });
  const closed = new Set<string>();
  let closingTime = 0;
  const lot = setup.service("lot", {
    messages: { open: (me) => me.after(closingTime - me.time, "close") },
    timers: { close: (me) => void closed.add(me.key) },
  });
  const hero = setup.entity("hero", {
    actions: {
      open: (me, { prefix }) => {
        for (let n = 0; n < 40; n++) me.send(me.service("lot", prefix + n), "open");
      },
    },
  });
  const sim = simulate(setup.world({ entities: [hero, lot], join: (_, enter) => enter("hero") }));
  const { me } = await sim.connect();
  closingTime = Math.round(sim.time) + 90;
  // The shards sleep after the first lots, and find their timers on waking. The last lots keep them awake from then on.
  for (const [prefix, seconds] of Object.entries({ z: 40, a: 25, m: 30 })) {
    me.actions.open({ prefix });
    await sim.advance(seconds);
  }
  expect(closed.size).toBe(120);
});
