// A dungeon queue. A group goes into an instance of its own when it is full, or when its first hero has waited long enough.
import { DONE, isBeside, refuse } from "./common.ts";
import { type Hero, type Service, setup } from "./setup.ts";
import { PARTY_SIZE } from "./tables.ts";

export const WAIT_SECONDS = 8;

const queueOf = (me: Hero) => me.service("queue", "dungeon");
const askToJoin = (me: Hero): void => me.send(queueOf(me), "join", { by: me.id });

function leave(me: Hero): void {
  if (!me.state.queued) return;
  me.state.queued = false;
  me.cancel("requeue");
  me.unwatch(queueOf(me));
  me.send(queueOf(me), "leave", { by: me.id });
}

export const queueing = setup.entity("hero", {
  logout: leave,
  rates: { joinQueue: { times: 3, seconds: 6 } },
  requests: {
    joinQueue: (me) => {
      if (!isBeside(me, "dungeonKeeper")) return refuse("The keeper is too far away.");
      me.state.queued = true;
      me.watch(queueOf(me));
      askToJoin(me);
      // Nothing of value travels, so ordinary messages will do. Asking again makes up for one that a crash has lost.
      me.every(3, "requeue");
      return DONE;
    },
    leaveQueue: (me) => {
      leave(me);
      return DONE;
    },
  },
  messages: {
    enterDungeon: (me, { instance }) => {
      if (!me.state.queued) return;
      leave(me);
      me.travel("dungeon#start", { instance });
    },
  },
  timers: { requeue: askToJoin },
});

function depart(me: Service<"queue">): void {
  const instance = `${me.time} ${me.random()}`;
  for (const id of me.state.waiting) me.send(id, "enterDungeon", { instance });
  me.state.waiting = [];
}

export const queue = setup.service("queue", {
  messages: {
    join: (me, { by }) => {
      const { waiting } = me.state;
      if (waiting.includes(by)) return;
      waiting.push(by);
      if (waiting.length === PARTY_SIZE) return depart(me);
      if (waiting.length > 1) return;
      me.state.startsAt = me.time + WAIT_SECONDS;
      me.after(WAIT_SECONDS, "depart");
    },
    leave: (me, { by }) => {
      me.state.waiting = me.state.waiting.filter((id) => id !== by);
    },
  },
  timers: { depart },
});
