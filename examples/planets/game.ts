import { compass, defineGame, entity, t, walk } from "marchland";

const name = t.string(24);

/** The viewer and `marchland play` know `step`, `take`, `drop`, `say`, `name`, `bag`, and any event with a `text`. */
export const game = defineGame({
  entities: {
    explorer: entity({
      player: true,
      state: { name, bag: t.map(t.u32()).private() },
      movement: walk({ speed: 7 }),
      actions: { step: { direction: t.enum(compass) }, take: {}, drop: {}, say: { text: t.string(200) } },
      events: { told: { text: t.string(300) } },
      messages: { hear: { name, text: t.string(200) } },
      durable: { receive: { name } },
      timers: { missed: {} },
    }),
    /** A `resource` is generated with its room, and an item is something that a player has dropped. */
    resource: entity({
      persistent: true,
      state: { name, count: t.u8(1) },
      messages: { claim: { by: t.ref("explorer") } },
    }),
    creature: entity({
      state: { name },
      movement: walk({ speed: 2 }),
      timers: { roam: {}, rest: {} },
    }),
  },
});
