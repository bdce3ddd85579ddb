// The server's side: the map, and what each entity does. One tile is one metre.
import { defineSetup } from "marchland/server";
import { game, LOOKS } from "./game.ts";

const setup = defineSetup(game, { spaces: { village: { map: "village.tmj", unit: 32 } } });

const hero = setup.entity("hero", {
  start: (me) => {
    me.state.look = Math.floor(me.random() * LOOKS);
  },
  login: (me, guest) => {
    if (guest.hasChosenName) me.state.name = guest.name;
  },
  actions: {
    say: (me, { text }) => {
      if (text.trim()) me.emitTo({ radius: 20 }, "said", { by: me.id, name: me.state.name, text });
    },
  },
  rates: { say: { times: 3, seconds: 5 } },
});

const villager = setup.entity("villager", {
  start: (me) => me.after(me.random() * 2, "stroll"),
  // These timers wait while no player is near.
  lazyTimers: ["stroll", "rest"],
  timers: {
    stroll: (me) => {
      const near = (home: number): number => home + (me.random() - 0.5) * 8;
      me.move({ x: near(me.state.home.x) - me.x, y: near(me.state.home.y) - me.y });
      me.after(1 + me.random(), "rest");
    },
    rest: (me) => {
      me.move({ x: 0, y: 0 });
      me.after(1 + me.random() * 4, "stroll");
    },
  },
});

export default setup.world({
  name: "my-game",
  // `npm run build` puts the page there.
  page: "../dist",
  entities: [hero, villager],
  join: (guest, enter) => enter("hero", { at: "village#start", state: { name: guest.name } }),
  populate: {
    // The map has a point of the class "villager" for each.
    village: (village) => {
      const homes = village.markers.filter((marker) => marker.class === "villager");
      for (const [index, { name, x, y }] of homes.entries()) {
        village.spawn("villager", { at: { x, y }, state: { name, look: index % LOOKS, home: { x, y } } });
      }
    },
  },
});
