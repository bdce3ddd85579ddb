// Character creation. Marchland reserves each name in the commit that stores its character, so names are unique.
import type { Join } from "marchland/server";
import { makeGold, makeItem } from "./ledger.ts";
import { updateStats } from "./levels.ts";
import { setup } from "./setup.ts";
import { JOBS, type Job, NAME_PATTERN, STARTING_GOLD } from "./tables.ts";

export const join: Join<typeof setup> = (_user, enter) => {
  const { name, options } = enter.request;
  const { job = "knight" } = options;
  if (name !== "" && !NAME_PATTERN.test(name)) {
    return enter.refuse("A name has 3 to 16 letters or digits, and begins with a letter.");
  }
  if (typeof job !== "string" || !Object.hasOwn(JOBS, job)) return enter.refuse("There is no such job.");
  return enter("hero", { at: "realm#start", state: { name, job: job as Job } });
};

export const characters = setup.entity("hero", {
  spacing: 1.2,
  start: (me) => {
    // A bot asks for no name. No chosen name has a space, so this one cannot pass for another player's.
    me.state.name ||= `Wanderer ${me.id.slice(-4)}`;
    makeGold(me, STARTING_GOLD);
    makeItem(me, "potion");
    makeItem(me, "potion");
    updateStats(me);
    me.state.health = me.state.maxHealth;
  },
});
