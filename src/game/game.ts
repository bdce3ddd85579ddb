import type { Field, Fields, PlainFields, Values } from "../schema/field.ts";
import type { Movement } from "../space/movement/movement.ts";
import { type Catalog, compileCatalog } from "./catalog.ts";

/** Payload types by name. */
export type Payloads = Readonly<Record<string, PlainFields>>;
type None = Record<never, never>;

/** One type of entity, as `entity()` gives it. */
export interface EntityDefinition<
  Player extends boolean = boolean,
  State extends Fields = Fields,
  Input extends PlainFields = PlainFields,
  Actions extends Payloads = Payloads,
  Events extends Payloads = Payloads,
  Messages extends Payloads = Payloads,
  Durable extends Payloads = Payloads,
  Timers extends Payloads = Payloads,
> {
  /** A client controls it. Players are always stored. */
  readonly player: Player;
  /** It has a row in the store, so it survives a crash. */
  readonly persistent: boolean;
  /** As a player does, it keeps the rooms around it live, and makes them as it moves. */
  readonly wakesRooms: boolean;
  readonly state: State;
  readonly movement: Movement<Input> | null;
  /** Its size to rays and projectiles, if it has no movement to give it one. */
  readonly radius: number;
  /** From its client. */
  readonly actions: Actions;
  /** To its client. */
  readonly events: Events;
  /** From other entities: at most once. */
  readonly messages: Messages;
  /** From other entities: exactly once, whatever fails. */
  readonly durable: Durable;
  readonly timers: Timers;
}

export type Entities = Readonly<Record<string, EntityDefinition>>;

/** The types of a game's own zone features. */
export type FeatureFields = Readonly<Record<string, Field<string | number | boolean, "public">>>;

export interface Game<E extends Entities = Entities, F extends PlainFields = PlainFields> {
  readonly entities: E;
  readonly features: F;
  readonly tickRate: number;
  /** @internal */
  readonly catalog: Catalog;
}

export type TypeName<G extends Game> = keyof G["entities"] & string;

export type PlayerName<G extends Game> = {
  [K in TypeName<G>]: true extends G["entities"][K]["player"] ? K : never;
}[TypeName<G>];

export type EventName<G extends Game> = {
  [K in PlayerName<G>]: keyof G["entities"][K]["events"] & string;
}[PlayerName<G>];
export type EventPayload<G extends Game, Name extends string> = {
  [K in PlayerName<G>]: Name extends keyof G["entities"][K]["events"]
    ? Values<G["entities"][K]["events"][Name]>
    : never;
}[PlayerName<G>];

export type InputOf<D extends EntityDefinition> = NonNullable<D["movement"]>["input"];

/** A payload with no fields may be left out. */
export type PayloadArgument<P> = keyof P extends never ? [payload?: Record<string, never>] : [payload: P];

export function entity<
  const Player extends boolean = false,
  State extends Fields = None,
  Input extends PlainFields = None,
  Actions extends Payloads = None,
  Events extends Payloads = None,
  Messages extends Payloads = None,
  Durable extends Payloads = None,
  Timers extends Payloads = None,
>(
  definition: Partial<EntityDefinition<Player, State, Input, Actions, Events, Messages, Durable, Timers>>,
): NoInfer<EntityDefinition<Player, State, Input, Actions, Events, Messages, Durable, Timers>> {
  const empty = { state: {}, actions: {}, events: {}, messages: {}, durable: {}, timers: {} };
  return {
    player: false,
    persistent: false,
    wakesRooms: false,
    movement: null,
    radius: 0,
    ...empty,
    ...definition,
  } as never;
}

/** Everything that the server and its clients must agree on. `tickRate` is ticks a second, 20 unless given. */
export function defineGame<E extends Entities, F extends FeatureFields = None>({
  entities,
  features = {} as F,
  tickRate = 20,
}: {
  entities: E;
  /** What zones can say of a place besides fog, light and sound. A field's initial value applies where none does. */
  features?: F;
  tickRate?: number;
}): Game<E, NoInfer<F>> {
  return { entities, features, tickRate, catalog: compileCatalog(entities, features, tickRate) };
}
