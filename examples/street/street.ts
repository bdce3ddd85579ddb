import { defineSetup, type World } from "marchland/server";
import { game } from "./game.ts";
import type { Link } from "./link.ts";

/** Strollers turn round beyond these. */
const [WEST, EAST] = [13, 29];

export function streetWorld({ roomUrl, windowKey, doorKey }: Link): World<typeof game> {
  const setup = defineSetup(game, {
    spaces: {
      street: {
        map: "street.tmj",
        doors: [{ name: "inn", shape: { kind: "circle", x: 22.5, y: 10, radius: 0.7 }, to: `${roomUrl}#mat` }],
        entrances: ["pavement"],
        portalKeys: [
          { key: windowKey, marker: "window", radius: 12 },
          { key: doorKey, marker: "door", radius: 12 },
        ],
      },
    },
  });

  const stroller = setup.entity("stroller", {
    start: (me) => me.after(me.random() * 2, "stroll"),
    lazyTimers: ["stroll", "rest"],
    timers: {
      stroll: (me) => {
        if (me.x < WEST || me.x > EAST) me.state.east = me.x < WEST;
        me.move({ x: me.state.east ? 1 : -1, y: 0 });
        me.after(2 + me.random() * 2, "rest");
      },
      rest: (me) => {
        me.move({ x: 0, y: 0 });
        const guest = me.nearest("guest", 3);
        if (guest) me.face(Math.atan2(guest.y - me.y, guest.x - me.x));
        me.after(0.5 + me.random() * 2, "stroll");
      },
    },
  });

  return setup.world({
    entities: [stroller, setup.entity("guest", { spacing: 1 })],
    join: (_guest, enter) => enter("guest", { at: "street#start" }),
    populate: {
      street: (street) => {
        for (const { name, x, y } of street.markers.filter((marker) => marker.class === "stroller")) {
          street.spawn("stroller", { at: { x, y }, state: { name, east: street.random() < 0.5 } });
        }
      },
    },
  });
}
