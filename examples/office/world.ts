// The rules. Walls, rooms, capacities, doors and the window are in the maps.
import { defineSetup } from "marchland/server";
import { EARSHOT_METRES, game, type Team } from "./game.ts";
import { auth } from "./tokens.ts";

/** No part of a room is further than this from its sign. */
const ROOM_METRES = 16;

const setup = defineSetup(game, {
  auth,
  spaces: {
    office: { map: "maps/office.tmj" },
    garden: { map: "maps/garden.tmj" },
    team: { map: "maps/team.tmj", instance: (who) => who.state.team },
  },
});

const person = setup.entity("person", {
  // People do not block each other, since one who stood in a doorway would shut the others in.
  spacing: 2,
  rates: { say: { times: 5, seconds: 10 } },
  requests: {
    say: (me, { text }) => {
      if (me.environment.silent) return { silenced: true };
      const { name, team, room } = me.state;
      const line = { by: me.id, name, team, text: text.trim() };
      if (line.text && room) me.emitTo({ zone: room }, "said", line);
      else if (line.text) {
        // An audience of `{ radius }` would carry through the walls of the rooms.
        const hearers = me.near("person", EARSHOT_METRES).filter(({ state }) => !state.room);
        for (const { id } of [me, ...hearers]) me.emitTo(id, "said", line);
      }
      return { silenced: false };
    },
  },
  refused: (me, { reason, zone }) => {
    me.emit("told", { text: reason === "full" ? `${zone} is full.` : "The door is stuck. Try again." });
  },
});

const sign = setup.entity("sign", {
  tick: (me) => {
    const [room] = me.zones;
    if (!room) return;
    me.state.room = room.name;
    me.state.capacity = Number(room.properties.capacity ?? 0);
    me.state.silent = me.environment.silent;
    me.state.people = me.near("person", ROOM_METRES).filter(({ state }) => state.room === room.name).length;
  },
});

const cat = setup.entity("cat", {
  start: (me) => me.after(0, "prowl"),
  lazyTimers: ["prowl"],
  timers: {
    prowl: (me) => {
      const lawn = me.space.marker("lawn")!;
      const [x, y] = [lawn.x - me.x + (me.random() - 0.5) * 8, lawn.y - me.y + (me.random() - 0.5) * 3];
      me.move(me.random() < 0.4 ? { x: 0, y: 0 } : { x, y });
      me.after(1 + me.random() * 2, "prowl");
    },
  },
});

export default setup.world({
  entities: [person, sign, cat],
  // A team that the game lacks does not fit the field's type, so that login fails.
  join: ({ name, claims }, enter) => enter("person", { at: "office", state: { name, team: claims.team as Team } }),
  triggers: {
    room: {
      class: "room",
      enter: (who, zone) => {
        who.state.room = zone.name;
      },
      leave: (who) => {
        who.state.room = "";
      },
    },
  },
  populate: {
    office: (office) => {
      for (const marker of office.markers) {
        if (marker.class === "sign") office.spawn("sign", { at: { x: marker.x, y: marker.y } });
      }
    },
    garden: (garden) => garden.spawn("cat", { at: "garden#lawn" }),
  },
});
