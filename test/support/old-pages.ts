// Two versions of a game. The second has gained something of every kind, each ahead of what was there.

import { defineGame, entity, request, service, t, walk } from "marchland";
import { defineSetup } from "marchland/server";

export const oldGame = defineGame({
  entities: {
    hero: entity({
      player: true,
      movement: walk({ speed: 4, speedScale: "pace" }),
      state: {
        pace: t.f32(1).predicted(),
        gold: t.u8(),
        mood: t.enum(["calm", "angry"], "angry"),
        bag: t.list(t.record({ item: t.string(8), count: t.u8() }), 2),
        task: t.optional(t.union("kind", { rest: {}, dig: { depth: t.u8() } })),
      },
      actions: { earn: { amount: t.u8(), coin: t.enum(["copper", "silver"]) }, begin: {}, surprise: {} },
      requests: { count: request({}, { gold: t.u8() }) },
      events: { earned: { amount: t.u8() } },
    }),
    chest: entity({ persistent: true, state: { loot: t.list(t.u8()) } }),
  },
  services: { guild: service({ state: { ranks: t.map(t.u8()) }, messages: { promote: {} } }) },
  features: { weather: t.enum(["sun", "rain"]) },
});

export const newGame = defineGame({
  entities: {
    dragon: entity({ state: { heads: t.list(t.u8()) } }),
    chest: entity({ persistent: true, state: { isLocked: t.bool(), loot: t.list(t.u16(), 300) } }),
    hero: entity({
      player: true,
      movement: walk({ speed: 8, speedScale: "haste", gravity: 10, jumpHeight: 1 }),
      state: {
        title: t.string(8, "Sir"),
        haste: t.f32(1).predicted().was("pace"),
        coins: t.u32().was("gold"),
        mood: t.enum(["smug", "calm", "angry"], "angry"),
        bag: t.list(t.record({ weight: t.f32(), name: t.string(16).was("item"), count: t.u16() }), 4),
        task: t.optional(t.union("kind", { fly: {}, rest: {}, dig: { tool: t.u8(), depth: t.u8() } })),
      },
      actions: {
        wave: {},
        begin: {},
        surprise: {},
        earn: { times: t.u8(1), coin: t.enum(["iron", "copper", "silver"]), sum: t.u32().was("amount") },
      },
      requests: {
        ping: request({}, {}),
        count: request({ extra: t.u8() }, { at: t.f64(), coins: t.u32().was("gold") }),
      },
      events: { waved: {}, earned: { tax: t.u8(), sum: t.u32().was("amount") } },
    }),
  },
  services: {
    bank: service({ state: { vault: t.u32() } }),
    guild: service({ state: { motto: t.string(8), ranks: t.map(t.u8()) }, messages: { promote: {} } }),
  },
  features: { wind: t.u8(), weather: t.enum(["snow", "sun", "rain"]) },
});

const wallAt = (x: number) => [x, -20, x + 1, -20, x + 1, 20, x, 20];
const WORTH = { iron: 0, copper: 1, silver: 2 };

export function oldWorld({ wallX = 20, hasOtherHandler = false } = {}) {
  const setup = defineSetup(oldGame, { spaces: { land: { walls: [wallAt(wallX)] } } });
  const hero = setup.entity("hero", {
    actions: {
      earn: (me, { amount, coin }) => {
        me.state.gold += amount * WORTH[coin];
      },
      begin: (me) => {
        me.state.bag = [{ item: "rope", count: 2 }];
        me.spawn("chest", { state: { loot: [1, 2] } });
        me.watch(me.service("guild", "owls"));
        me.send(me.service("guild", "owls"), "promote");
      },
      surprise: hasOtherHandler ? (me) => void me.spawn("chest") : () => {},
    },
    requests: { count: (me) => ({ gold: me.state.gold }) },
  });
  const guild = setup.service("guild", { messages: { promote: (me) => void me.state.ranks.set("ann", 1) } });
  return setup.world({ entities: [hero, guild], join: (_, enter) => enter("hero") });
}

export function newWorld() {
  const setup = defineSetup(newGame, { spaces: { land: { unit: 32, walls: [wallAt(10)] } } });
  const hero = setup.entity("hero", {
    actions: {
      earn: (me, { sum, coin, times }) => {
        me.state.coins += sum * WORTH[coin] * times;
        me.emit("waved", {});
        me.emit("earned", { sum, tax: 9 });
      },
      wave: (me) => {
        me.state.title = "Waver";
      },
      begin: (me) => {
        me.state.bag[0]!.weight = 3;
        me.state.bag[0]!.name = "a longer rope";
        me.state.task = { kind: "dig", tool: 7, depth: 5 };
        me.state.mood = "calm";
        me.send(me.service("guild", "owls"), "promote");
      },
      surprise: (me) => {
        Object.assign(me.state, { mood: "smug", task: { kind: "fly" }, coins: 70_000, title: "Lord" });
        me.spawn("dragon", { state: { heads: [1] } });
        me.watch(me.service("bank", "town"));
      },
    },
    requests: { ping: () => ({}), count: (me) => ({ at: 1, coins: me.state.coins }) },
  });
  const guild = setup.service("guild", { messages: { promote: (me) => void me.state.ranks.set("bob", 2) } });
  return setup.world({ entities: [hero, guild], join: (_, enter) => enter("hero") });
}
