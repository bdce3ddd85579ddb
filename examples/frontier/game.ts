import { defineGame, entity, projectile, request, t, walk } from "marchland";

export const ITEMS = ["gold", "pelt", "potion"] as const;
export type Item = (typeof ITEMS)[number];
export const FULL_HEALTH = 100;
export const STARTING_GOLD = 20;

const name = t.string(24);
const item = t.enum(ITEMS);
const goods = { item, count: t.u32() };
const terms = { item: t.enum(["pelt", "potion"]), count: t.u8(), price: t.u16() };
/** The name is that of the other hero in the trade. */
const offer = { seller: t.ref("hero"), name, ...terms };
const line = t.string(100);

/** The viewer makes its controls from the actions, and its pictures from `name`, `look`, `size`, `health`, `bag` and `stats`. */
export const game = defineGame({
  features: { safe: t.bool() },
  entities: {
    hero: entity({
      player: true,
      state: {
        name,
        health: t.u8(FULL_HEALTH),
        bag: t.record({ gold: t.u32(), pelt: t.u32(), potion: t.u32() }).private(),
        /** How many times the smith has improved the hero's bow. */
        bow: t.u8().private(),
        party: t.string(16).private(),
        /** The total gold dropped by the wolves that this hero has killed. */
        bounty: t.u32().private(),
        /** `selling` is the last offer that this hero has made, and `offered` is the offer that it has received. */
        selling: t.record({ to: t.ref("hero"), name, ...terms }).server(),
        offered: t.record(offer).server(),
        /** The bow, the party and the offers in words, which the viewer lists. */
        stats: t.record({ bow: line, party: line, offer: line, selling: line }).private(),
      },
      movement: walk({ speed: 6 }),
      actions: {
        shoot: { heading: t.f32() },
        drink: {},
        sell: { to: t.ref("hero"), ...terms },
        buy: {},
        forge: {},
        party: { name: t.string(16) },
        take: {},
        say: { text: t.string(200) },
      },
      events: { told: { text: t.string(300) } },
      messages: { bite: { damage: t.u8() } },
      requests: { offer: request(offer, { problem: line }).server() },
      asks: { offer: { name, ...terms } },
      durable: { receive: goods, order: { buyer: t.ref("hero"), ...terms }, slew: { gold: t.u32() } },
      timers: { rest: {}, withdraw: {}, forget: {} },
    }),
    wolf: entity({
      persistent: true,
      state: {
        name: t.string(24, "Wolf"),
        look: t.enum(["beast"]),
        size: t.f32(1),
        health: t.u16(30),
        home: t.record({ x: t.f32(), y: t.f32() }).server(),
        /** Times in seconds, on the clock of `me.time`. */
        angryUntil: t.f64().server(),
        bitesAt: t.f64().server(),
      },
      movement: walk({ speed: 5, radius: 0.6 }),
      messages: { wound: { by: t.ref("hero"), damage: t.u8() } },
    }),
    arrow: entity({
      state: { look: t.enum(["arrow"]), by: t.ref("hero").server(), damage: t.u8().server() },
      movement: projectile({ speed: 32, range: 30, radius: 0.3 }),
    }),
    loot: entity({
      persistent: true,
      state: { name: item, count: t.u32(), look: t.enum(["coins", "sack", "flask"]) },
      messages: { claim: { by: t.ref("hero") } },
      timers: { rot: {} },
    }),
    landmark: entity({ persistent: true, state: { name, look: t.enum(["house", "gate"]) } }),
  },
});
