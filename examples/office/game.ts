// Shared by the server and the page.
import { defineGame, entity, request, t, walk } from "marchland";

export const TEAMS = ["Design", "Engineering", "Sales", "Support"] as const;
export type Team = (typeof TEAMS)[number];
/** The members of this team can mute others. */
export const MODERATORS: Team = "Support";
export const NAME_LENGTH = 24;
export const MOST_BLOCKED = 100;
/** How far a voice carries on the open floor. */
export const EARSHOT_METRES = 5;

const name = t.string(NAME_LENGTH);
const text = t.string(140);
/** The name of a zone of the class `room`. It is empty on the open floor. */
const room = t.string(32);
const id = t.ref("person");
const line = { by: id, name, team: t.enum(TEAMS), text };

export const game = defineGame({
  entities: {
    person: entity({
      player: true,
      state: {
        name,
        team: t.enum(TEAMS),
        room,
        onStage: t.bool(),
        /** By a moderator. The user's own mute button is in the page. */
        muted: t.bool(),
        blocked: t.list(id, MOST_BLOCKED).private(),
      },
      movement: walk({ speed: 5, radius: 0.35 }),
      actions: { block: { id, on: t.bool() }, mute: { id, on: t.bool() } },
      requests: { say: request({ text }, { result: t.enum(["said", "silent", "muted"]) }) },
      messages: { hear: { ...line, group: t.string(64), onStage: t.bool() }, setMuted: { on: t.bool() } },
      timers: { unmute: {} },
      events: { said: line, told: { text } },
    }),
    /** A sign that shows how full its room is. A capacity of 0 means no limit. */
    sign: entity({ persistent: true, state: { room, people: t.u16(), capacity: t.u16(), silent: t.bool() } }),
    cat: entity({ persistent: true, movement: walk({ speed: 1.2, radius: 0.3 }), timers: { prowl: {} } }),
  },
});
