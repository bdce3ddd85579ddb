// Imported by each contender's game, so that the runner can ask what the game has done, and stop it to check the views.

import { answer } from "../harness/questions.js";

export const referee = {
  tally: { strikes: 0, wounds: 0, chases: 0, prowls: 0, bites: 0, kills: 0, drops: 0, expiries: 0 },
  /** Once the game is over, wolves stand still, strikes miss and loot stays. */
  over: false,
  /** The pose and public state of each entity, by id. Loot is always here, and the others once the game is over. */
  truth: new Map(),
  /** The private gold of each hero, by id. */
  gold: new Map(),
};

answer({
  tally: () => referee.tally,
  stop() {
    referee.over = true;
  },
  truth: () => ({ truth: Object.fromEntries(referee.truth), gold: Object.fromEntries(referee.gold) }),
});
