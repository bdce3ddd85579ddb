import type { Id } from "../base/ids.ts";
import type { ValueOf, Values } from "../schema/field.ts";
import type { Game, ServiceName } from "./game.ts";

type StateFields<G extends Game, K extends ServiceName<G>> = G["services"][K]["state"];
type IndexName<G extends Game, K extends ServiceName<G>> = G["services"][K]["indexes"][number];

interface PageOptions {
  /** Lists the highest value first. */
  readonly descending?: boolean;
  /** The most services to give, from 1 to 1,000. The default is 100. */
  readonly limit?: number;
  /** The `cursor` of a service that was listed with the same `by`. The page begins with the next service. */
  readonly after?: string;
}

interface ValueRange<Value> {
  /** The lowest value to include, also in a descending list. */
  readonly from?: Value extends string ? string : Value;
  /** The highest value to include. */
  readonly to?: Value extends string ? string : Value;
  /** Includes only text that begins with this. */
  readonly prefix?: Value extends number | boolean | null ? never : string;
}

/** Which services of type `K` to list. `by` names the index that orders them. Without it, they are ordered by key. */
export type ListOptions<G extends Game = Game, K extends ServiceName<G> = ServiceName<G>> = PageOptions &
  (
    | ({ readonly by?: undefined } & ValueRange<string>)
    | { [F in IndexName<G, K>]: { readonly by: F } & ValueRange<ValueOf<StateFields<G, K>[F]>> }[IndexName<G, K>]
  );

/** A service as it is stored, with every field of its state. */
export interface ListedService<G extends Game = Game, K extends ServiceName<G> = ServiceName<G>> {
  readonly id: Id<K>;
  readonly key: string;
  readonly state: Values<StateFields<G, K>>;
  /** Its place in this list. Pass it as `after` to get the next page. */
  readonly cursor: string;
}
