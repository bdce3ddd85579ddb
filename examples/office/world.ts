// The rules. Walls, rooms, the stage, capacities, doors and the window are in the maps.
import { coturn, defineSetup } from "marchland/server";
import { EARSHOT_METRES, game, MODERATORS, MOST_BLOCKED, type Team } from "./game.ts";
import { auth } from "./tokens.ts";

/** No part of a room is further than this from its sign. */
const ROOM_METRES = 16;
/** No part of the open floor is further than this from the stage, and no room is longer. */
const FLOOR_METRES = 24;
/** A mute ends by itself, since the moderator may have gone home. */
const MUTE_MINUTES = 2;

const { TURN_URLS, TURN_SECRET = "" } = process.env;
const voice = { radius: EARSHOT_METRES };

const setup = defineSetup(game, {
  auth,
  // Without a TURN server, calls work only within one network.
  ice: TURN_URLS ? coturn({ urls: TURN_URLS.trim().split(/[\s,]+/), secret: TURN_SECRET }) : undefined,
  spaces: {
    office: { map: "maps/office.tmj", voice },
    garden: { map: "maps/garden.tmj", voice },
    team: { map: "maps/team.tmj", voice, instance: (who) => who.state.team },
  },
});

const person = setup.entity("person", {
  // People do not block each other, since one who stood in a doorway would shut the others in.
  spacing: 2,
  voice: { muted: "muted", blocked: "blocked" },
  rates: { say: { times: 5, seconds: 10 } },
  requests: {
    // Text goes where a voice would. Each end checks its own voice group and its own list of blocked people.
    say: (me, { text }) => {
      const group = me.voiceGroup;
      if (!group || group.muted) return { result: group ? "muted" : "silent" };
      const { name, team, blocked } = me.state;
      const line = { by: me.id, name, team, text: text.trim() };
      if (!line.text) return { result: "said" };
      me.emit("said", line);
      for (const { id } of me.near("person", group.mode === "room" || group.onStage ? FLOOR_METRES : EARSHOT_METRES)) {
        if (!blocked.includes(id)) me.send(id, "hear", { ...line, group: group.id, onStage: group.onStage });
      }
      return { result: "said" };
    },
  },
  actions: {
    block: (me, { id, on }) => {
      const others = me.state.blocked.filter((other) => other !== id);
      me.state.blocked = on && id ? [...others, id].slice(-MOST_BLOCKED) : others;
    },
    mute: (me, { id, on }) => {
      if (me.state.team === MODERATORS) me.send(id, "setMuted", { on });
    },
  },
  messages: {
    hear: (me, { group, onStage, ...line }) => {
      const own = me.voiceGroup;
      // The stage does not hear its audience.
      const reaches = own?.id === group && (onStage || !own.onStage);
      if (reaches && !me.state.blocked.includes(line.by)) me.emit("said", line);
    },
    setMuted: (me, { on }) => {
      me.state.muted = on;
      if (!on) return;
      me.after(MUTE_MINUTES * 60, "unmute");
      me.emit("told", { text: `A moderator has muted you for ${MUTE_MINUTES} minutes.` });
    },
  },
  timers: {
    unmute: (me) => {
      me.state.muted = false;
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
    me.state.silent = me.voiceGroup === null;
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
    stage: {
      class: "stage",
      enter: (who) => {
        who.state.onStage = true;
      },
      leave: (who) => {
        who.state.onStage = false;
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
