// What `marchland simulate` needs to test this game: a bot that plays it, and a rule that must always hold.
import { defineBot, type Invariant } from "marchland/server";
import { feeFor } from "./archery.ts";
import { game, STARTING_GOLD } from "./game.ts";
import { FOREST } from "./places.ts";

/** It walks to the forest, shoots wolves and picks up what they drop. Now and then it tries something at random. */
export const hunter = defineBot(game, (client, { random, actRandomly }) => () => {
  if (random() < 0.2) return actRandomly();
  const { me } = client;
  const metresTo = ({ x, y }: { x: number; y: number }): number => Math.hypot(x - me.x, y - me.y);
  const targets = [...client.entities.values()].filter(({ type }) => type === "wolf" || type === "loot");
  const [target] = targets.sort((a, b) => metresTo(a) - metresTo(b));
  const { x, y } = target ?? FOREST;
  me.move({ x: x - me.x, y: y - me.y });
  if (target?.type === "loot") me.actions.take();
  else if (target && metresTo(target) < 25) me.actions.shoot({ heading: Math.atan2(y - me.y, x - me.x) });
});

/** Gold comes only from new heroes and slain wolves. There may be less than that, since loot rots. */
export const noGoldFromNowhere: Invariant<typeof game> = (saved) => {
  let surplus = 0;
  for (const { state } of saved.entities("hero")) {
    surplus += state.bag.gold - STARTING_GOLD - state.bounty;
    for (let bow = 0; bow < state.bow; bow++) surplus += feeFor(bow);
  }
  for (const { state } of saved.entities("loot")) if (state.name === "gold") surplus += state.count;
  for (const { payload } of saved.messages("receive")) if (payload.item === "gold") surplus += payload.count;
  for (const { payload } of saved.messages("order")) surplus += payload.price;
  for (const { payload } of saved.messages("slew")) surplus -= payload.gold;
  return surplus <= 0;
};
