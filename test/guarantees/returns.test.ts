import { defineGame, entity, t } from "marchland";
import { defineSetup } from "marchland/server";
import { simulate } from "marchland/testing";
import { expect, test } from "vitest";
import { indexKeyOf } from "../../src/protocol/rows/rows.ts";

const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { bag: t.list(t.string(8), 1).private() },
      actions: { take: { null: t.bool() }, leave: {} },
      durable: { give: { name: t.string(8) } },
    }),
    item: entity({
      persistent: true,
      state: { name: t.string(8), tries: t.u8() },
      messages: { claim: { by: t.ref("hero") } },
      timers: { vanish: {} },
    }),
  },
});

const respawn = (me, { payload }) => me.spawn("item", { state: payload });

/** A sword lies by a hero whose bag is full, so the message that gives it must come back. */
async function play(returned, { claim = (me) => me.despawn(), toNull = false, ...options } = {}) {
  const setup = defineSetup(game, { spaces: { land: { unit: 8 } } });
  const hero = setup.entity("hero", {
    actions: {
      take: (me, wish) => me.send(me.nearest("item", 20)!.id, "claim", { by: wish.null ? null : me.id }),
      leave: (me) => me.travel({ x: 9000, y: 0 }),
    },
    messages: { give: (me, { name }) => me.state.bag.push(name) },
  });
  const item = setup.entity("item", {
    messages: {
      claim: (me, { by }) => {
        me.send(by, "give", { name: me.state.name });
        claim(me);
      },
    },
    timers: { vanish: (me) => me.despawn() },
    returned,
  });
  const world = setup.world({
    entities: [hero, item],
    join: (_, enter) => enter("hero", { at: { x: 1, y: 1 }, state: { bag: ["rock"] } }),
    populate: { land: (land) => land.spawn("item", { at: { x: 12, y: 3 }, state: { name: "sword" } }) },
  });
  const sim = simulate(world, { workers: 2, ...options });
  const { me } = await sim.connect();
  await sim.advance(1);
  me.actions.take({ null: toNull });
  const { rows } = sim.cluster.storage;
  const items = () => rows.peekAll((key) => key.startsWith("entity/item")).map(({ value }) => value);
  return { sim, me, items, dead: () => rows.list([indexKeyOf.deadLetters]).map(({ value }) => value) };
}

const SWORD = { state: { name: "sword" }, body: expect.arrayContaining([12, 3]) };

test("G6: returned runs where the sender stood after it has despawned, with its last state", async () => {
  const calls: unknown[] = [];
  const { sim, me, items } = await play((me, receipt) => {
    calls.push([me.despawned, me.state.name, receipt.to]);
    respawn(me, receipt);
  });
  await sim.advance(8);
  expect([items(), calls, sim.violations]).toMatchObject([[SWORD], [[true, "sword", me.id]], []]);
});

test("G6: a message to a null ref returns", async () => {
  const calls: unknown[] = [];
  const { sim } = await play((me, { to }) => calls.push([me.despawned, to]), { toNull: true, claim: () => {} });
  await sim.advance(8);
  expect([calls, sim.violations]).toEqual([[[false, null]], []]);
});

test.each([1, 2, 3, 4, 5, 6])(
  "G6: an item comes back once, under faults and with nobody near: seed %i",
  async (seed) => {
    const { sim, me, items } = await play(respawn, { seed, workers: 3 });
    await sim.until(() => items().length === 0);
    me.actions.leave();
    sim.startFaults();
    await sim.advance(12);
    sim.heal();
    await sim.advance(25);
    expect([items(), sim.violations]).toMatchObject([[SWORD], []]);
  },
);

test.each([
  ["has no returned handler", undefined, undefined, "no returned handler"],
  ["throws in returned", (me) => me.spawn("dragon"), () => {}, "item.returned failed"],
  ["puts it into a state that is gone", (me) => me.state.tries++, undefined, "change to its state would be lost"],
  ["sets a timer that would never fire", (me) => me.after(1, "vanish"), undefined, "me.after can do nothing"],
  [
    "reads a state that it had only when it sent",
    (me) => me.state.name,
    (me) => me.after(0, "vanish"),
    "state is gone",
  ],
])("G6: a message whose sender %s is kept as a dead letter", async (_, returned, claim, reason) => {
  const { sim, dead } = await play(returned, { claim });
  await sim.advance(10);
  const why = expect.stringContaining(reason);
  expect(dead()).toMatchObject([{ name: "give", payload: { name: "sword" }, reason: why }]);
  expect(sim.counters.durable_dropped).toBe(1);
  expect(sim.logs.filter(({ message }) => message.includes("dead letter"))).toMatchObject([{ level: "error" }]);
  expect(sim.violations).toMatchObject([{ guarantee: "G6", message: why }]);
});
