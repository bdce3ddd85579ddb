import type { Id } from "../base/ids.ts";
import type { Values } from "../schema/field.ts";
import type { DefinitionOf, EventName, EventPayload, Game, PayloadArgument, PlayerName, ServiceName } from "./game.ts";

/** The part of a player's `me` that decides what its client has in `client.watched`. */
export interface WatchMethods {
  /**
   * Sends this player's client the public fields of an entity or a service, wherever that is, as they change. The watch
   * is stored with the player, and lasts until `unwatch`, or until its target is gone.
   */
  watch(id: Id | null): void;
  /** Ends a watch, if the player has it. */
  unwatch(id: Id | null): void;
}

type EventsOf<G extends Game, K extends string> = DefinitionOf<G, K>["events"];

/** The part of a service's `me` that sends events. */
export interface ServiceEventMethods<G extends Game, K extends string> {
  /** Sends one of this service's events to the players who watch it. */
  emit<Name extends keyof EventsOf<G, K> & string>(
    event: Name,
    ...payload: PayloadArgument<Values<EventsOf<G, K>[Name]>>
  ): void;
  /** Sends one of this service's events, or else one of the players' own, whether or not they watch this service. */
  emitTo<Name extends (keyof EventsOf<G, K> & string) | EventName<G>>(
    audience: Id<PlayerName<G>> | "world" | null,
    event: Name,
    ...payload: PayloadArgument<
      Name extends keyof EventsOf<G, K> ? Values<EventsOf<G, K>[Name]> : EventPayload<G, Name>
    >
  ): void;
}

export type ServiceEventName<G extends Game> = {
  [K in ServiceName<G>]: keyof G["services"][K]["events"] & string;
}[ServiceName<G>];

export type ServiceEventPayload<G extends Game, Name extends string> = {
  [K in ServiceName<G>]: Name extends keyof G["services"][K]["events"]
    ? Values<G["services"][K]["events"][Name]>
    : never;
}[ServiceName<G>];

/** The service that sent an event. A player's own event may come from any service, or from none. */
export type EventSender<G extends Game, Name extends string> =
  Name extends EventName<G>
    ? Id<ServiceName<G>> | undefined
    : { [K in ServiceName<G>]: Name extends keyof G["services"][K]["events"] ? Id<K> : never }[ServiceName<G>];
