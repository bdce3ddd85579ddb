import type { Id } from "../base/ids.ts";
import { checkKeys } from "../base/options.ts";
import type { Field, Fields, PlainFields, Values } from "../schema/field.ts";
import type { Movement } from "../space/movement/movement.ts";
import type { Blockable, Solid } from "../space/solids/solid.ts";
import { type Catalog, compileCatalog } from "./catalog.ts";

/** The payload types of an entity's actions, events, messages or timers, by name. */
export type Payloads = Readonly<Record<string, PlainFields>>;
const SERVICE_KEYS = ["state", "events", "messages", "durable", "timers", "requests", "asks", "indexes"] as const;

type None = Record<never, never>;

/** One request, as returned by `request()`. */
export interface RequestDefinition<
  Payload extends PlainFields = PlainFields,
  Answer extends PlainFields = PlainFields,
  ForClient extends boolean = boolean,
> {
  readonly payload: Payload;
  readonly answer: Answer;
  /** Whether a player's own client may make it. */
  readonly forClient: ForClient;
  /** Makes a player's request one that only other entities and services can make. */
  server(): RequestDefinition<Payload, Answer, false>;
}

export type RequestDefinitions = Readonly<Record<string, RequestDefinition>>;

/** One type of entity, as returned by `entity()`. */
export interface EntityDefinition<
  Player extends boolean = boolean,
  State extends Fields = Fields,
  Input extends PlainFields = PlainFields,
  Actions extends Payloads = Payloads,
  Events extends Payloads = Payloads,
  Messages extends Payloads = Payloads,
  Durable extends Payloads = Payloads,
  Timers extends Payloads = Payloads,
  Requests extends RequestDefinitions = RequestDefinitions,
  Asks extends Payloads = Payloads,
  Blocker extends string = string,
> {
  /** Whether a client controls the entity. Players are always stored. */
  readonly player: Player;
  /** Whether the entity is saved in the store, so that it survives a crash or a restart. */
  readonly persistent: boolean;
  /** Whether the entity generates the rooms around it and keeps them live, as a player does. */
  readonly wakesRooms: boolean;
  /** The fields of the entity's state, made with `t`. A field is public unless marked `.private()` or `.server()`. */
  readonly state: State;
  /** How the entity moves: `walk()`, `fly()`, `projectile()` or a custom `movement()`. */
  readonly movement: (Movement<Input> & Blockable<Blocker>) | null;
  /**
   * The radius in metres that rays and projectiles hit. Only for an entity without a movement, which has its own
   * radius.
   */
  readonly radius: number;
  /** Makes the entity a wall for rays, projectiles, and the movements that have its type in `blockedBy`. */
  readonly solid?: Solid;
  /** What the player's client can send to the entity. */
  readonly actions: Actions;
  /** What the server can send to the player's client. */
  readonly events: Events;
  /** Messages that other entities can send to this entity. Each is delivered at most once. */
  readonly messages: Messages;
  /**
   * Durable messages that other entities can send to this entity. Each is delivered exactly once, even across crashes.
   */
  readonly durable: Durable;
  /** The timers that the entity can set with `me.after`, `me.every` and `me.daily`. */
  readonly timers: Timers;
  /** What the entity answers, each made with `request()`. Other entities can ask these, and so can a player's client. */
  readonly requests: Requests;
  /** By the name of another's request: the context that this entity gets back together with the answer. */
  readonly asks: Asks;
}

export type Entities = Readonly<Record<string, EntityDefinition>>;

/** One type of service, as returned by `service()`. A service is an entity that has a key and no position. */
export interface ServiceDefinition<
  State extends Fields = Fields,
  Events extends Payloads = Payloads,
  Messages extends Payloads = Payloads,
  Durable extends Payloads = Payloads,
  Timers extends Payloads = Payloads,
  Index extends string = string,
  Requests extends RequestDefinitions = RequestDefinitions,
  Asks extends Payloads = Payloads,
> extends EntityDefinition<false, State, None, None, Events, Messages, Durable, Timers, Requests, Asks> {
  /** The fields by which services of this type can be listed in order. */
  readonly indexes: readonly Index[];
}

export type ServiceDefinitions = Readonly<Record<string, ServiceDefinition>>;

/** The types of the zone features that a game defines. */
export type FeatureFields = Readonly<Record<string, Field<string | number | boolean, "public">>>;

/** What the server and its clients share, as returned by `defineGame()`. */
export interface Game<
  E extends Entities = Entities,
  F extends PlainFields = PlainFields,
  V extends ServiceDefinitions = ServiceDefinitions,
> {
  readonly entities: E;
  readonly services: V;
  readonly features: F;
  readonly tickRate: number;
  /** @internal */
  readonly catalog: Catalog;
}

export type TypeName<G extends Game> = keyof G["entities"] & string;

export type ServiceName<G extends Game> = keyof G["services"] & string;

/** The definition of an entity type or a service type. */
export type DefinitionOf<G extends Game, K extends string> = (G["entities"] & G["services"])[K];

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

/** The boolean fields of an entity's input, which can be pressed. */
export type ButtonOf<D extends EntityDefinition> = {
  [K in keyof InputOf<D> & string]: InputOf<D>[K] extends Field<boolean> ? K : never;
}[keyof InputOf<D> & string];

/** The keys of the fields that `t.optional` has made. A ref can be null too, but must be given. */
type OptionalKey<P> = {
  [K in keyof P]: null extends P[K] ? (P[K] extends Id | null ? never : K) : never;
}[keyof P];

/** A payload as its sender writes it. */
type Sent<P> = P extends unknown
  ? [OptionalKey<P>] extends [never]
    ? P
    : Omit<P, OptionalKey<P>> & Partial<P>
  : never;

/** The payload argument of a call. It is optional if the payload has no fields. */
export type PayloadArgument<P> = keyof P extends never ? [payload?: Record<string, never>] : [payload: Sent<P>];

/** Defines a request by the fields of its payload and of its answer. */
export function request<Payload extends PlainFields, Answer extends PlainFields = None>(
  payload: Payload,
  answer: Answer = {} as Answer,
): NoInfer<RequestDefinition<Payload, Answer, true>> {
  const server = (): RequestDefinition<Payload, Answer, false> => ({ payload, answer, forClient: false, server });
  return { payload, answer, forClient: true, server };
}

/** The names of the public boolean fields of a state. */
type PublicFlag<State> = {
  [K in keyof State & string]: State[K] extends Field<boolean, "public"> ? K : never;
}[keyof State & string];

/** Holds each `blockedBy` to the game's type names. Names that are only known to be strings are checked at start-up. */
type KnownBlockers<E extends Entities> = {
  [K in keyof E]: string extends NonNullable<NonNullable<E[K]["movement"]>["blockedBy"]>[number]
    ? unknown
    : { readonly movement: Blockable<keyof E & string> | null };
};

/** Defines a type of entity: its state, its movement, and what it sends and receives. Every key is optional. */
export function entity<
  const Player extends boolean = false,
  State extends Fields = None,
  Input extends PlainFields = None,
  Actions extends Payloads = None,
  Events extends Payloads = None,
  Messages extends Payloads = None,
  Durable extends Payloads = None,
  Timers extends Payloads = None,
  Requests extends RequestDefinitions = None,
  Asks extends Payloads = None,
  Blocker extends string = never,
>(
  definition: Partial<
    EntityDefinition<Player, State, Input, Actions, Events, Messages, Durable, Timers, Requests, Asks, Blocker>
  > & { readonly solid?: NoInfer<Solid<PublicFlag<State>>> },
): NoInfer<
  EntityDefinition<Player, State, Input, Actions, Events, Messages, Durable, Timers, Requests, Asks, Blocker>
> {
  const empty = { state: {}, actions: {}, events: {}, messages: {}, durable: {}, timers: {}, requests: {}, asks: {} };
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

/** Defines a type of service: its state, and what it receives. Every key is optional. */
export function service<
  State extends Fields = None,
  Events extends Payloads = None,
  Messages extends Payloads = None,
  Durable extends Payloads = None,
  Timers extends Payloads = None,
  const Index extends keyof State & string = never,
  Requests extends RequestDefinitions = None,
  Asks extends Payloads = None,
>(
  definition: Partial<
    Pick<
      ServiceDefinition<State, Events, Messages, Durable, Timers, Index, Requests, Asks>,
      (typeof SERVICE_KEYS)[number]
    >
  >,
): NoInfer<ServiceDefinition<State, Events, Messages, Durable, Timers, Index, Requests, Asks>> {
  checkKeys(definition, SERVICE_KEYS, "a service");
  return { ...entity({ persistent: true }), indexes: [], ...definition } as never;
}

/** Defines everything that the server and its clients must agree on. `tickRate` is in ticks per second. Default: 20. */
export function defineGame<E extends Entities, F extends FeatureFields = None, V extends ServiceDefinitions = None>({
  entities,
  services = {} as V,
  features = {} as F,
  tickRate = 20,
}: {
  entities: E & NoInfer<KnownBlockers<E>>;
  /** The entities that have a key and no position, such as guilds. */
  services?: V;
  /**
   * Custom zone features, in addition to fog, light and sound. Where no zone sets a feature, it has its field's initial
   * value.
   */
  features?: F;
  tickRate?: number;
}): Game<E, NoInfer<F>, NoInfer<V>> {
  return { entities, services, features, tickRate, catalog: compileCatalog(entities, services, features, tickRate) };
}
