import { expect, test } from "vitest";
import { defineGame, entity, service, t } from "../../src/index.ts";
import { defineSetup } from "../../src/server/index.ts";
import { simulate } from "../../src/testing/index.ts";

const purse = { state: { gold: t.u32() }, durable: { pay: { gold: t.u32() } } };
const game = defineGame({
  entities: {
    hero: entity({ player: true, state: { gold: t.u32(100) }, actions: { pay: { gold: t.u32() }, misuse: {} } }),
    chest: entity({ persistent: true, ...purse }),
    moth: entity({}),
  },
  services: { bank: service(purse) },
});
const setup = defineSetup(game, { spaces: { land: { unit: 32 } } });
const messages = {
  pay: (me, { gold }) => {
    me.state.gold += gold;
    if (gold < 10) return;
    me.spawn("moth");
    me.refuse();
    me.despawn();
  },
};
const hero = setup.entity("hero", {
  actions: {
    pay: (me, { gold }) => {
      me.state.gold -= 2 * gold;
      for (const to of [me.nearest("chest", 10).id, me.service("bank", "x")]) me.send(to, "pay", { gold });
    },
    misuse: (me) => me.refuse(),
  },
  returned: (me, { payload }) => (me.state.gold += payload.gold),
});
const world = setup.world({
  entities: [hero, setup.entity("chest", { messages }), setup.service("bank", { messages })],
  join: (_, enter) => enter("hero", { at: { x: 29, y: 5 } }),
  populate: { land: (land) => land.spawn("chest", { at: { x: 35, y: 5 } }) },
});

test.each([0, 0.3, 0.5])("G6: a refused message comes back over a border, with a crash after %d s", async (seconds) => {
  const sim = simulate(world, { workers: 3 });
  const { me } = await sim.connect();
  await sim.advance(2);
  const [chest] = sim.entities("chest");
  expect(chest.region).not.toBe(sim.entities("hero")[0].region);
  for (const gold of [20, 3]) me.actions.pay({ gold });
  await sim.advance(seconds);
  sim.crashWorker(chest.worker);
  await sim.advance(8);
  const bank = await sim.settle(sim.admin.read(sim.admin.service("bank", "x")));
  const gold = [me, ...sim.entities("chest"), bank].map(({ state }) => state.gold);
  expect([gold, sim.entities("moth"), sim.violations]).toEqual([[94, 3, 3], [], []]);
  expect([sim.counters.handler_errors, sim.logs.filter(({ level }) => level === "error")]).toEqual([0, []]);
});

test("a refused message that cannot return is a dead letter, and no other handler can refuse", async () => {
  const sim = simulate(world);
  (await sim.connect()).me.actions.misuse();
  await sim.settle(sim.admin.send(sim.admin.service("bank", "x"), "pay", { gold: 20 }));
  await sim.advance(2);
  const log = sim.logs.map(({ message }) => message).join("\n");
  expect(log).toContain("hero.actions.misuse failed: me.refuse works only in the handler of a durable message");
  expect(log).toContain("dead letter: bank.messages.pay refused it");
});
