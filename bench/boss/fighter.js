import { tickRate } from "../walk/plaza.js";
import { actionSeconds, isRogue } from "./rules.js";
import { join as joinWalker } from "./walker.js";

/** A walker who also uses each action at its rate, for as long as it walks. */
export async function join(options) {
  const { index, name } = options;
  const walker = await joinWalker(options);
  const actions = Object.keys(actionSeconds).filter((action) => action !== "sneak" || isRogue(index));
  const sent = Object.fromEntries(actions.map((action) => [action, 0]));
  // Spreads the players evenly over each action's period.
  const phase = (index * 0.618034) % 1;
  let ticks = 0;
  const fight = () => {
    for (const action of actions) {
      const period = actionSeconds[action] * tickRate;
      if (ticks % period !== Math.floor(phase * period)) continue;
      walker.act(action, action === "chat" ? { text: "Stay out of the fire, and heal the tank" } : {});
      sent[action]++;
    }
    ticks++;
  };
  return {
    ...walker,
    move(direction) {
      if (direction.x !== 0 || direction.y !== 0) fight();
      walker.move(direction);
    },
    report: () => walker.act("report", {}),
    record: () => ({ name, sent, seconds: ticks / tickRate, decoded: walker.record?.() }),
  };
}
