import { defineBot } from "../../server/define-bot.ts";
import { game } from "./game.ts";

/** It tries everything, and often signs a new nonce, by which its hero notices an action that is applied twice. */
export const trader = defineBot(game, (client, { random, actRandomly }) => () => {
  actRandomly();
  if (random() < 0.2) client.me.press("jump");
  if (random() < 0.25) client.me.actions.sign({ nonce: random() });
  if (random() < 0.25) client.me.actions.snipe();
});
