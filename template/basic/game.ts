// What the server and its clients agree on. Both get their types from this file.
import { defineGame, entity, t, walk } from "marchland";

export const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { name: t.string(24), gold: t.u32().private() },
      movement: walk({ speed: 6 }),
      actions: { take: {}, say: { text: t.string(200) } },
      events: { told: { text: t.string(240) } },
      durable: { pay: { gold: t.u32() } },
    }),
    coin: entity({
      persistent: true,
      state: { look: t.enum(["coins"]) }, // The built-in viewer draws this shape.
      messages: { claim: { by: t.ref("hero") } },
    }),
  },
});
