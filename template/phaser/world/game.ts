// What the server and the page agree on. Both get their types from this file.
import { defineGame, entity, t, walk } from "marchland";

/** The number of rows in client/people.png. */
export const LOOKS = 6;

const person = { name: t.string(24), look: t.u8() };

export const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: person,
      movement: walk({ speed: 5 }),
      actions: { say: { text: t.string(200) } },
      events: { said: { by: t.ref("hero"), name: t.string(24), text: t.string(200) } },
    }),
    villager: entity({
      persistent: true,
      state: { ...person, home: t.record({ x: t.f32(), y: t.f32() }).server() },
      movement: walk({ speed: 1.5 }),
      timers: { stroll: {}, rest: {} },
    }),
  },
});
