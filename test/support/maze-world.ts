import { compass, defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";

const name = t.string(24);
const step = { direction: t.enum(compass) };

const game = defineGame({
  entities: {
    pawn: entity({
      player: true,
      state: { name, bag: t.map(t.u8()).private() },
      actions: { step, take: {}, drop: {}, say: { text: t.string(16) } },
      events: { heard: { text: t.string(64) }, counted: { text: t.u8() } },
    }),
    /** Its `say` is not the one that the viewer knows. */
    walker: entity({
      player: true,
      state: { name },
      movement: walk({ speed: 8 }),
      actions: { step, say: { emote: t.u8() } },
    }),
    ore: entity({ state: { name, count: t.u8(3) } }),
  },
});

/** Room 0, 0 is a red hall, with a blue sea to the north, a wall to the east and a purple loft above. The rest is moss. */
const setup = defineSetup(game, {
  spaces: {
    maze: {
      viewRadius: 32,
      rooms: {
        size: 8,
        biomes: {
          hall: { color: [0.8, 0.1, 0.1], symbol: "." },
          loft: { color: [0.8, 0.1, 0.8], symbol: "." },
          deep: { color: [0.1, 0.1, 0.8], symbol: "~", closed: true },
          moss: { color: [0.1, 0.7, 0.1], symbol: "." },
        },
        biome: ({ x, y, z }) => (y > 0 ? "deep" : x !== 0 || y !== 0 ? "moss" : z > 0 ? "loft" : "hall"),
        generate: (room) => {
          room.description = `<b>${room.biome}</b>`;
          if (room.biome === "loft") room.open("down");
          if (room.biome !== "hall") return;
          room.block("e");
          room.open("up");
          room.spawn("ore", { state: { name: "tin" } });
        },
      },
    },
  },
});

export default setup.world({
  entities: [
    setup.entity("pawn", {
      actions: {
        step: (me, { direction }) => me.step(direction),
        take: (me) => me.state.bag.set("tin", (me.state.bag.get("tin") ?? 0) + 1),
        drop: (me) => me.state.bag.clear(),
        say: (me, { text }) => {
          me.emit("counted", { text: text.length });
          me.emit("heard", { text });
        },
      },
    }),
    setup.entity("walker", { actions: { step: (me, { direction }) => me.step(direction), say: () => undefined } }),
  ],
  join: ({ name }, enter) =>
    enter(name === "Walker" ? "walker" : "pawn", { at: { space: "maze", room: { x: 0, y: 0 } }, state: { name } }),
});
