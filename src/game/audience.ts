import type { Id } from "../base/ids.ts";
import { checkKeys, checkRange } from "../base/options.ts";
import type { Values } from "../schema/field.ts";
import type { Game, PlayerName } from "./game.ts";
import type { DeepReadonly } from "./handlers/scope.ts";

/**
 * Who receives an event from `me.emitTo`: one player, the players within a radius of the sender, the players in the
 * zones of a given name, or all players in the sender's space or in the world.
 */
export type Audience<Player extends string> =
  Id<Player> | { readonly radius: number } | { readonly zone: string } | "space" | "world";

/** A player who may see an entity. `state` has the fields that the player's own client has: public and private. */
export type Viewer<G extends Game, K extends PlayerName<G> = PlayerName<G>> = K extends unknown
  ? {
      readonly id: Id<K>;
      readonly type: K;
      readonly state: DeepReadonly<Values<G["entities"][K]["state"], "public" | "private">>;
    }
  : never;

/**
 * A rate limit: an action may be sent `times` times in a burst, and on average `times` times every `seconds` seconds.
 */
export interface Rate {
  readonly times: number;
  readonly seconds: number;
}

export function checkRate(rate: Rate, what: string): void {
  checkKeys(rate, ["times", "seconds"], what);
  checkRange(rate.times, 1, 1e6, `times of ${what}`);
  checkRange(rate.seconds, 0, 1e8, `seconds of ${what}`);
}
