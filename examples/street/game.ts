import { defineGame, entity, t, walk } from "marchland";

/** Players have no `name` field: their names are in the directory. */
const guest = entity({ player: true, movement: walk({ speed: 4 }) });

/** A portal shows a type only if this side has one of the same name, so both worlds run this game. */
export const game = defineGame({
  entities: {
    guest,
    stroller: entity({
      persistent: true,
      state: { name: t.string(24), east: t.bool().server() },
      movement: walk({ speed: 1.3 }),
      timers: { stroll: {}, rest: {} },
    }),
  },
});
