// A gate with a lever. The gate is a solid, so the server stops a hero at any speed, and the client predicts that.
import type { Populating } from "marchland/server";
import { tell } from "./common.ts";
import { advanceQuest } from "./quests.ts";
import { type Self, setup } from "./setup.ts";
import { REACH } from "./tables.ts";

export const OPEN_SECONDS = 12;

export function placeGate(realm: Populating<typeof setup>): void {
  const gate = realm.spawn("gate", { at: "realm#gate", heading: 0 });
  realm.spawn("lever", { at: "realm#lever", state: { gate } });
}

export const pulling = setup.entity("hero", {
  rates: { pull: { times: 3, seconds: 3 } },
  actions: {
    pull: (me) => {
      const lever = me.nearest("lever", REACH + 1);
      if (!lever) return tell(me, "There is no lever within reach.");
      me.send(lever.id, "pull");
      advanceQuest(me, "lever");
    },
  },
});

export const lever = setup.entity("lever", {
  messages: {
    pull: (me) => {
      me.state.pulled = true;
      me.after(OPEN_SECONDS, "reset");
      me.send(me.state.gate, "open");
    },
  },
  timers: { reset: (me) => (me.state.pulled = false) },
});

function open(me: Self<"gate">): void {
  me.state.shut = false;
  me.after(OPEN_SECONDS, "shut");
}

export const gate = setup.entity("gate", {
  // Nobody is shut in. North is towards smaller y.
  tick: (me) => {
    if (me.state.shut && me.near("hero", 2.5).some(({ y }) => y < me.y)) open(me);
  },
  messages: { open },
  timers: { shut: (me) => (me.state.shut = true) },
});
