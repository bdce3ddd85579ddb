import { defineGame, entity, t, walk } from "marchland";

/** What the server and its clients agree on. The viewer shows any public field called `name`. */
export const game = defineGame({
  entities: {
    visitor: entity({
      player: true,
      state: { name: t.string(24) },
      movement: walk({ speed: 6 }),
    }),
    villager: entity({
      persistent: true,
      state: { name: t.string(24), home: t.record({ x: t.f64(), y: t.f64() }).server() },
      movement: walk({ speed: 1.5 }),
      timers: { stroll: {}, rest: {} },
    }),
  },
});
