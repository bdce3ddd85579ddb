import type { Id } from "../base/ids.ts";
import type { Values } from "../schema/field.ts";
import type { DefinitionOf, Game, ServiceName, TypeName } from "./game.ts";
import type { DeepReadonly } from "./handlers/scope.ts";
import type { RequestName, SavedRequest } from "./requests.ts";

type Target<G extends Game> = TypeName<G> | ServiceName<G>;
type Durable<G extends Game, K extends string> = DefinitionOf<G, K>["durable"];
type DurableName<G extends Game> = { [K in Target<G>]: keyof Durable<G, K> & string }[Target<G>];

/** An entity as the store has it, with every field. */
export interface SavedEntity<G extends Game = Game, K extends TypeName<G> = TypeName<G>> {
  readonly id: Id<K>;
  readonly type: K;
  /** In an instance, this is `template#key#serial`. */
  readonly space: string;
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly state: DeepReadonly<Values<G["entities"][K]["state"]>>;
  /** False until its `start` handler has run. */
  readonly started: boolean;
  /** True for a player who has logged out, or has yet to enter the world. */
  readonly offline: boolean;
}

/** A service as the store has it, with every field. */
export interface SavedService<G extends Game = Game, K extends ServiceName<G> = ServiceName<G>> {
  readonly id: Id<K>;
  readonly type: K;
  readonly key: string;
  readonly state: DeepReadonly<Values<G["services"][K]["state"]>>;
}

/** A durable message that has been sent, and that neither its target nor a `returned` handler has taken yet. */
export type SavedMessage<G extends Game = Game, Name extends string = DurableName<G>> = {
  [To in Target<G>]: Name extends keyof Durable<G, To>
    ? {
        readonly from: Id;
        /** Null if the message was sent to a null ref. */
        readonly to: Id<To> | null;
        readonly payload: DeepReadonly<Values<Durable<G, To>[Name]>>;
      }
    : never;
}[Target<G>];

/** The store between two commits, which is the world as it would be if every process crashed at that moment. */
export interface SavedWorld<G extends Game = Game> {
  /** Every entity of a player or persistent type, also those that are offline or in sleeping regions. */
  entities<K extends TypeName<G>>(type: K): readonly SavedEntity<G, K>[];
  /** Every service of a type, whether or not it is in memory. */
  services<K extends ServiceName<G>>(type: K): readonly SavedService<G, K>[];
  /** The durable messages of this name that are in flight, whatever the type of their target. */
  messages<Name extends DurableName<G>>(name: Name): readonly SavedMessage<G, Name>[];
  /** The requests of this name between stored entities, whose askers have yet to get the outcome. */
  requests<Name extends RequestName<G>>(name: Name): readonly SavedRequest<G, Name>[];
}

/** A rule that every saved state of the world must keep. It is broken if the function returns false or throws. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function that only asserts returns void
export type Invariant<G extends Game = Game> = (saved: SavedWorld<G>) => boolean | void;
