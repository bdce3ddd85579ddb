import type { Id } from "../base/ids.ts";
import { checkKeys, checkRange } from "../base/options.ts";
import type { Values } from "../schema/field.ts";
import type { Game, PlayerName } from "./game.ts";
import type { DeepReadonly } from "./handlers.ts";

/** One player, those within a radius of the sender, those in the zones of that name, or all in its space or the world. */
export type Audience<Player extends string> =
  Id<Player> | { readonly radius: number } | { readonly zone: string } | "space" | "world";

/** A player, with the fields that its own client has. */
export type Viewer<G extends Game, K extends PlayerName<G> = PlayerName<G>> = K extends unknown
  ? {
      readonly id: Id<K>;
      readonly type: K;
      readonly state: DeepReadonly<Values<G["entities"][K]["state"], "public" | "private">>;
    }
  : never;

/** An action may come this many times at once, and in the long run this many times in these seconds. */
export interface Rate {
  readonly times: number;
  readonly seconds: number;
}

export function checkRate(rate: Rate, what: string): void {
  checkKeys(rate, ["times", "seconds"], what);
  checkRange(rate.times, 1, 1e6, `times of ${what}`);
  checkRange(rate.seconds, 0, 1e8, `seconds of ${what}`);
}
