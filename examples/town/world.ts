import { defineSetup } from "marchland/server";
import { game } from "./game.ts";

const ROAM_METRES = 6;

const setup = defineSetup(game, { spaces: { town: { map: "town.tmj", unit: 32 } } });

// Villagers stroll across the borders of regions all day, and nothing here needs to know.
const villager = setup.entity("villager", {
  start: (me) => me.after(me.random() * 3, "stroll"),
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
  entities: [villager],
  join: (guest, enter) => enter("visitor", { at: "town#start", state: { name: guest.name } }),
  populate: {
    town: (town) => {
      for (const { name, x, y } of town.markers.filter((marker) => marker.class === "villager")) {
        town.spawn("villager", { at: { x, y }, state: { name, home: { x, y } } });
      }
    },
  },
});
