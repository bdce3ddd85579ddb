import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";

/** A title change, a screen wipe in C0 and in C1, a return, a backspace, DEL, and two reorderings. */
const RUDE = "\x1b]0;x\x07\x1b[2J\x9b2J\r\b\x7f\u202e\u2066";

const game = defineGame({
  entities: {
    guest: entity({
      player: true,
      state: { name: t.string(64), bag: t.list(t.string(64)).private() },
      movement: walk({ speed: 8 }),
      actions: { say: { words: t.string(64) } },
      events: { echo: { text: t.string(200) } },
    }),
    sign: entity({ state: { name: t.string(64) } }),
  },
});

const setup = defineSetup(game, {
  spaces: {
    hall: {
      rooms: {
        size: 4,
        extent: { x: [-1, 1], y: [-1, 1], z: [0, 0] },
        biome: () => "floor\u202e",
        biomes: { "floor\u202e": { color: [0, 0, 0], symbol: "\x1b" } },
        generate: (room) => {
          room.description = `description${RUDE}`;
          room.spawn("sign", { state: { name: `sign${RUDE}` } });
        },
      },
    },
  },
});

/** Has escape codes in every text that a client is sent, and no `step`, `take` or `drop`. */
export default setup.world({
  entities: [
    setup.entity("guest", {
      actions: { say: (me, { words }) => me.emit("echo", { text: `${words}${RUDE}\nforged` }) },
      rates: { say: { times: 1, seconds: 600 } },
    }),
  ],
  join: (_, enter) => enter("guest", { at: "hall", state: { name: `name${RUDE}`, bag: [`item${RUDE}`] } }),
});
