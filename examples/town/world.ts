import { defineSetup } from "marchland/server";
import { game } from "./game.ts";

const ROAM_METRES = 6;

const setup = defineSetup(game, {
  spaces: {
    town: {
      map: "town.tmj",
      unit: 32,
      // The map's own zones only name places. These change what a visitor sees.
      zones: [
        {
          name: "misty woods",
          shape: { kind: "polygon", points: [0, 20, 9, 22, 12, 36, 9, 45, 0, 48] },
          features: { fog: { near: 2, far: 14, color: [0.78, 0.84, 0.86] } },
        },
        {
          name: "sunset bank",
          shape: { kind: "polygon", points: [79, 0, 96, 0, 96, 64, 79, 64] },
          features: {
            ambientLight: { color: [0.62, 0.48, 0.56] },
            directionalLight: { direction: [0.9, 0, -0.4], diffuse: [1, 0.62, 0.2], specular: [1, 0.8, 0.5] },
          },
        },
        {
          name: "old bridge",
          shape: { kind: "polygon", points: [72, 35, 79, 35, 79, 38, 72, 38] },
          properties: {
            onEnter: "enterMessage",
            messageRegionProperties: "message",
            message: "The old bridge. No toll today.",
          },
        },
      ],
    },
  },
});

const visitor = setup.entity("visitor", {
  login: (me, guest) => {
    if (guest.hasChosenName) me.state.name = guest.name;
  },
});

// Villagers stroll across the borders of regions all day, and nothing here needs to know.
const villager = setup.entity("villager", {
  start: (me) => me.after(me.random() * 3, "stroll"),
  lazyTimers: ["stroll", "rest"],
  timers: {
    stroll: (me) => {
      const { home } = me.state;
      const strayed = Math.hypot(home.x - me.x, home.y - me.y) > ROAM_METRES;
      const angle = strayed ? Math.atan2(home.y - me.y, home.x - me.x) : me.random() * 2 * Math.PI;
      me.move({ x: Math.cos(angle), y: Math.sin(angle) });
      me.after(1 + me.random() * 2, "rest");
    },
    rest: (me) => {
      me.move({ x: 0, y: 0 });
      const guest = me.nearest("visitor", 4);
      if (guest) me.face(Math.atan2(guest.y - me.y, guest.x - me.x));
      me.after(1 + me.random() * 3, "stroll");
    },
  },
});

export default setup.world({
  entities: [visitor, villager],
  join: (guest, enter) => enter("visitor", { at: "town#start", state: { name: guest.name } }),
  populate: {
    town: (town) => {
      for (const { name, x, y } of town.markers.filter((marker) => marker.class === "villager")) {
        town.spawn("villager", { at: { x, y }, state: { name, home: { x, y } } });
      }
    },
  },
});
