// A leaderboard. Each hero has a small service with an index on `xp`, so the top ten cost the same among a million heroes.
// The task `ranking` in setup.ts reads the index.
import { type Hero, setup } from "./setup.ts";

/** It sends the total, so the next message makes up for one that is lost. */
export function recordScore(me: Hero): void {
  const { name, job, level, xp } = me.state;
  me.send(me.service("score", me.id), "record", { name, job, level, xp });
}

export const score = setup.service("score", {
  messages: {
    record: (me, row) => {
      if (row.xp >= me.state.xp) Object.assign(me.state, row);
    },
  },
});

export const ranking = setup.entity("hero", {
  login: recordScore,
  rates: { ranking: { times: 3, seconds: 3 } },
  requests: { ranking: (me) => me.forwardToTask("ranking", null) },
});
