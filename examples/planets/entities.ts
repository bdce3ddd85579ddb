import { berthOf, planetBelow } from "./orbit.ts";
import { setup } from "./setup.ts";
import { ROOM_METRES } from "./surface.ts";

/** Covers a room from corner to corner. */
const EARSHOT_METRES = 1.5 * ROOM_METRES;

const roomAt = (metres: number): number => Math.floor(metres / ROOM_METRES);

export const explorer = setup.entity("explorer", {
  login: (me, guest) => {
    if (guest.hasChosenName) me.state.name = guest.name;
  },
  actions: {
    step: (me, { direction }) => {
      const room = me.room!;
      const space = me.space.name;
      if (!room.exits.includes(direction)) {
        me.emit("told", { text: "You cannot go that way." });
      } else if (direction === "up" && room.biome === "launch pad" && space !== "orbit") {
        me.travel({ space: "orbit", room: berthOf(space) });
      } else if (direction === "down" && space === "orbit") {
        me.travel({ space: planetBelow(room), room: { x: 0, y: 0 } });
      } else {
        me.step(direction);
      }
    },
    take: (me) => {
      const room = me.room!;
      const found = me
        .near("resource", EARSHOT_METRES)
        .find(({ x, y }) => roomAt(x) === room.x && roomAt(y) === room.y);
      if (!found) return me.emit("told", { text: "There is nothing here to take." });
      me.send(found.id, "claim", { by: me.id });
      // A resource that has just run out gives no answer.
      me.after(3, "missed");
    },
    drop: (me) => {
      const { bag } = me.state;
      const [name, count] = [...bag].at(-1) ?? [];
      if (!name || !count) return me.emit("told", { text: "Your bag is empty." });
      if (count > 1) bag.set(name, count - 1);
      else bag.delete(name);
      me.spawn("resource", { state: { name } });
      me.emit("told", { text: `You drop the ${name}.` });
    },
    say: (me, { text }) => {
      for (const { id } of me.near("explorer", EARSHOT_METRES)) me.send(id, "hear", { name: me.state.name, text });
      me.emit("told", { text: `You say, "${text}"` });
    },
  },
  messages: {
    hear: (me, { name, text }) => me.emit("told", { text: `${name} says, "${text}"` }),
    receive: (me, { name }) => {
      const { bag } = me.state;
      const count = (bag.get(name) ?? 0) + 1;
      // The newest goes last, where `drop` looks.
      bag.delete(name);
      bag.set(name, count);
      me.cancel("missed");
      me.emit("told", { text: `You take the ${name}. You have ${count}.` });
    },
  },
  timers: { missed: (me) => me.emit("told", { text: "Somebody else got there first." }) },
});

export const resource = setup.entity("resource", {
  messages: {
    // The reduced count and the durable message are stored atomically, so nothing is ever taken twice.
    claim: (me, { by }) => {
      me.send(by, "receive", { name: me.state.name });
      if (--me.state.count === 0) me.despawn();
    },
  },
  returned: (me, { payload }) => me.spawn("resource", { state: { name: payload.name } }),
});

// A creature stays in its room, so it never needs to be stored.
export const creature = setup.entity("creature", {
  start: (me) => me.after(3 * me.random(), "roam"),
  timers: {
    roam: (me) => {
      const towards = (from: number): number => (roomAt(from) + 0.2 + 0.6 * me.random()) * ROOM_METRES - from;
      const [x, y] = [towards(me.x), towards(me.y)];
      me.move({ x, y });
      me.after(Math.hypot(x, y) / 2, "rest");
    },
    rest: (me) => {
      me.move({ x: 0, y: 0 });
      me.after(2 + 6 * me.random(), "roam");
    },
  },
});
