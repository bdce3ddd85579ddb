import type { Game } from "./game.ts";

/** What a bot gets besides its client. */
export interface BotContext {
  /** 7 for `bot-7`. */
  readonly number: number;
  /** Returns a random number in [0, 1). Unlike `Math.random`, the simulator can replay it. */
  random(): number;
  /** Sends one or more of the player's actions or requests with random valid payloads, and sometimes changes its input. */
  actRandomly(): void;
}

/** A scripted player, as returned by `defineBot`. */
export interface Bot<G extends Game = Game> {
  readonly game: G;
  /** @internal */
  readonly start: (client: unknown, context: BotContext) => () => unknown;
}
