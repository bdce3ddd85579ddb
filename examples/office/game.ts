// Shared by the server and the page.
import { defineGame, entity, request, t, walk } from "marchland";

export const TEAMS = ["Design", "Engineering", "Sales", "Support"] as const;
export type Team = (typeof TEAMS)[number];
export const NAME_LENGTH = 24;
/** How far a voice carries on the open floor. */
export const EARSHOT_METRES = 5;

const name = t.string(NAME_LENGTH);
const text = t.string(140);
/** The name of a zone of the class `room`. It is empty on the open floor. */
const room = t.string(32);

export const game = defineGame({
  // A map sets this feature with a zone property of the same name.
  features: { silent: t.bool() },
  entities: {
    person: entity({
      player: true,
      state: { name, team: t.enum(TEAMS), room },
      movement: walk({ speed: 5, radius: 0.35 }),
      requests: { say: request({ text }, { silenced: t.bool() }) },
      events: { said: { by: t.ref("person"), name, team: t.enum(TEAMS), text }, told: { text } },
    }),
    /** A sign that shows how full its room is. A capacity of 0 means no limit. */
    sign: entity({ persistent: true, state: { room, people: t.u16(), capacity: t.u16(), silent: t.bool() } }),
    cat: entity({ persistent: true, movement: walk({ speed: 1.2, radius: 0.3 }), timers: { prowl: {} } }),
  },
});
