import { InputError, quote } from "../base/errors.ts";
import type { Client } from "../client/types.ts";
import type { Bot, BotContext } from "../game/bots.ts";
import type { Game } from "../game/game.ts";
import type { Sync } from "../game/handlers/handlers.ts";

/**
 * Defines a scripted player for `marchland simulate` and `marchland bots`. `start` runs at each login, and returns the
 * function that plays one turn, which is called about four times a second. Pass the result to `world`, in `bots`.
 */
export function defineBot<G extends Game>(
  game: G,
  start: (client: Client<G>, context: BotContext) => () => Sync,
): Bot<G> {
  if (!game?.catalog) throw new InputError(`defineBot takes what defineGame gave, not ${quote(game)}`);
  if (typeof start !== "function") throw new InputError(`defineBot takes a function, not ${quote(start)}`);
  return { game, start: start as Bot["start"] };
}
