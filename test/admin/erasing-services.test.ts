import { expect, test } from "vitest";
import { defineGame, entity, service, t } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { simulate } from "../../src/testing/index.ts";

const USER = "user-4711";
const game = defineGame({
  entities: { hero: entity({ player: true, actions: { follow: { key: t.string(24) } } }) },
  services: {
    account: service({
      durable: { note: {} },
    }),
  },
});

async function start(options = {}) {
  const setup = defineSetup(game, { auth: ({ token }) => ({ id: token }), spaces: { land: {} } });
  const hero = setup.entity("hero", { actions: { follow: (me, { key }) => me.watch(me.service("account", key)) } });
  const account = setup.service("account", { messages: { note: () => {} } });
  const sim = simulate(setup.world({ entities: [hero, account], join: (_, enter) => enter("hero"), ...options }));
  (await sim.connect({ token: USER })).close();
  await sim.settle(sim.admin.send(sim.admin.service("account", USER), "note", {}));
  await sim.advance(2);
  const traces = () => sim.cluster.storage.rows.peekAll().filter((row) => JSON.stringify(row).includes(USER));
  return { sim, traces };
}

test("G12: a service with the user's id as its key is neither erased nor exported unless the game says whose it is", async () => {
  const { sim, traces } = await start();
  const before = traces();
  await expect(sim.settle(sim.admin.eraseUser(USER))).rejects.toThrow(/key of: account.*keyedByUser/);
  await expect(sim.settle(sim.admin.exportUser(USER))).rejects.toThrow(/keyedByUser/);
  await sim.advance(5);
  expect(traces()).toEqual(before);
});

test.each(["online", "offline"])("a player who is %s and watches the user's service keeps no trace", async (how) => {
  const { sim, traces } = await start({ keyedByUser: ["account"] });
  const fan = await sim.connect({ token: "fan" });
  fan.me.actions.follow({ key: USER });
  await sim.advance(2);
  if (how === "offline") fan.close();
  await sim.advance(2);
  expect(traces().map(({ key }) => key)).toContain(`entity/${fan.me.id}`);
  await sim.settle(sim.admin.eraseUser(USER));
  expect([traces(), fan.status]).toEqual([[], how === "online" ? "connected" : "closed"]);
});
