import { sum } from "../harness/statistics.js";
import { headingTolerance, positionTolerance, turn } from "../walk/views.js";
import { rewardGold, viewRadius, wolfHealth, wolvesPerPlayer } from "./rules.js";

/** Runs differ by chance, and because a wound that is a message takes a tick, in which a wolf may still bite. */
const toleranceOf = (figure) => (figure === "bitesPerSecond" ? 0.3 : 0.2);
const work = ["strikes", "wounds", "chases", "prowls", "bites", "kills", "drops", "expiries"];

export function workPerSecond(before, after, seconds) {
  return Object.fromEntries(work.map((name) => [`${name}PerSecond`, (after[name] - before[name]) / seconds]));
}

/** Throws unless a run did as much of each kind of work as an earlier run did. */
export function checkSameWork(run, earlier) {
  for (const figure of work.map((name) => `${name}PerSecond`)) {
    if (Math.abs(run[figure] / earlier[figure] - 1) <= toleranceOf(figure)) continue;
    throw new Error(`${figure} is ${run[figure].toFixed(1)}, and was ${earlier[figure].toFixed(1)} in the first run`);
  }
}

/** Throws unless the world of a stopped game agrees with what the game has counted. */
export function checkTotals({ truth, gold }, tally, players) {
  const all = (type) => Object.values(truth).filter((entity) => entity.type === type);
  const openWounds = sum(all("wolf").map(({ state }) => wolfHealth - state.health));
  const totals = {
    heroes: [all("hero").length, players],
    wolves: [all("wolf").length, players * wolvesPerPlayer],
    wounds: [tally.wounds, tally.kills * wolfHealth + openWounds],
    gold: [sum(Object.values(gold)), tally.kills * rewardGold],
    "pieces of loot": [all("loot").length, tally.kills - tally.expiries],
  };
  for (const [what, [found, due]] of Object.entries(totals)) {
    if (found !== due) throw new Error(`the game ended with ${found} ${what}, not ${due}`);
  }
}

function faultOf(seen, actual, range) {
  if (!seen) return range < viewRadius - positionTolerance && "is missing";
  if (!actual || range > viewRadius + positionTolerance) return "should have gone";
  if (!(Math.hypot(seen.x - actual.x, seen.y - actual.y) <= positionTolerance)) return "is out of place";
  if (actual.type !== "loot" && !(turn(seen.heading, actual.heading) <= headingTolerance)) return "faces the wrong way";
  return Object.entries(actual.state).some(([name, value]) => seen.state[name] !== value) && "has the wrong state";
}

/** Compares what clients decoded with brute force over the server's entities, and throws if they differ. */
export function checkViews({ truth, gold }, views) {
  const faults = [];
  for (const { id: viewer, gold: ownGold, entities } of views) {
    if (ownGold !== gold[viewer]) faults.push(`${viewer} has ${ownGold} gold, not ${gold[viewer]}`);
    for (const id of new Set([...Object.keys(truth), ...Object.keys(entities)])) {
      const range = Math.hypot(truth[id]?.x - truth[viewer].x, truth[id]?.y - truth[viewer].y);
      const fault = faultOf(entities[id], truth[id], range);
      if (fault) faults.push(`for ${viewer}, ${id} ${fault}`);
    }
  }
  if (faults.length > 0) throw new Error(`views have ${faults.length} faults: ${faults.slice(0, 5).join("; ")}`);
  const othersSeen = sum(views.map(({ entities }) => Object.keys(entities).length - 1)) / views.length;
  return { viewsChecked: views.length, othersSeen };
}
