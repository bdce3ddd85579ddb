import { defineGame, entity, t, walk } from "marchland";
import { defineSetup } from "marchland/server";
import { EVERY_KIND, VALUE } from "./values.ts";

export const game = defineGame({
  entities: {
    hero: entity({
      player: true,
      state: { ...EVERY_KIND, secret: t.u8().private() },
      movement: walk({ speed: 4 }),
      actions: { set: EVERY_KIND },
      events: { echo: EVERY_KIND },
    }),
    cat: entity({ state: { name: t.string(8, "Tom") }, movement: walk({ speed: 1 }) }),
  },
});

export const KEY = "a-key-that-is-long-enough";
const shape = { kind: "polygon", points: [0, 0, 90, 0, 0, 90] } as const;
const setup = defineSetup(game, {
  spaces: {
    land: {
      viewRadius: 16,
      terrain: (x, y) => Math.sin(x / 9) + y / 50,
      markers: [{ name: "gate", x: 20, y: 20 }],
      entrances: ["gate"],
      portalKeys: [{ key: KEY, marker: "gate", radius: 16 }],
      boundaries: [{ radius: 500 }],
      zones: [{ name: "mist", shape, features: { fog: { near: 1, far: 9, color: [1, 1, 1] } } }],
    },
  },
});

/** A little of everything that a frame can hold. */
export const world = setup.world({
  join: (_user, enter) => enter("hero", { at: "land#gate", state: VALUE as never }),
  entities: {
    hero: setup.entity("hero", {
      start: (me) => void (me.nearest("cat", 10) ?? me.spawn("cat")),
      actions: {
        set: (me, value) => {
          Object.assign(me.state, value);
          me.emit("echo", value);
        },
      },
    }),
    cat: setup.entity("cat", { tick: (me) => me.move({ x: Math.sin(me.time), y: Math.cos(me.time) }) }),
  },
});
