// A world boss on a schedule. A service's timer fires on time through crashes and restarts, with nobody near or online.
// For a fixed hour, use `me.daily("18:00", "wake")`.
import { type Self, type Service, setup } from "./setup.ts";

export const SCHEDULE = { everySeconds: 120, staySeconds: 90 };

const announce = (me: Service<"schedule">, text: string): void => me.emitTo("world", "told", { text, tone: "news" });

export const reportGone = (me: Self<"boss">, slain: boolean): void =>
  me.send(me.service("schedule", "golem"), "gone", { slain });

export const schedule = setup.service("schedule", {
  start: (me) => {
    me.every(SCHEDULE.everySeconds, "wake");
    me.state.wakesAt = me.time + SCHEDULE.everySeconds;
  },
  timers: {
    wake: (me) => {
      me.state.wakesAt = me.time + SCHEDULE.everySeconds;
      if (me.state.awake) return;
      me.state.awake = true;
      me.spawn("boss", { at: "realm#boss", state: { kind: "golem" } });
      announce(me, "The Stone King wakes in the ruins!");
    },
  },
  messages: {
    gone: (me, { slain }) => {
      me.state.awake = false;
      if (slain) announce(me, "The Stone King has fallen!");
    },
  },
});

export const worldBoss = setup.entity("boss", {
  start: (me) => {
    if (me.state.kind === "golem") me.after(SCHEDULE.staySeconds, "leave");
  },
  timers: {
    leave: (me) => {
      // He never walks out of a fight.
      if (me.time < me.state.angryUntil) return me.after(10, "leave");
      reportGone(me, false);
      me.despawn();
    },
  },
});

export const countdown = setup.entity("hero", {
  login: (me) => me.watch(me.service("schedule", "golem")),
});
