import type { Id } from "../base/ids.ts";
import type { Plain, Values } from "../schema/field.ts";
import type { Zone } from "../space/map.ts";
import type { Notice } from "./environment.ts";
import type { Game, PlayerName } from "./game.ts";
import type { Sync } from "./handlers/handlers.ts";
import type { Place } from "./handlers/me.ts";
import type { DeepReadonly } from "./handlers/scope.ts";

/** Why an entity entered a zone. `added` means that the zone was created or reshaped around the entity. */
export type EnterReason = "walked" | "travelled" | "spawned" | "connected" | "added";
/** Why an entity left a zone. `removed` means that the zone was removed, or reshaped to exclude the entity. */
export type LeaveReason = "walked" | "travelled" | "despawned" | "disconnected" | "removed";

/** Game code that runs when an entity enters or leaves a zone. `enter` and `leave` run as handlers of that entity. */
export interface Trigger<Who> {
  /** The trigger also runs for every zone of this class, even if the zone does not list it. */
  readonly class?: string;
  readonly enter?: (who: Who, zone: Zone, reason: EnterReason) => Sync;
  readonly leave?: (who: Who, zone: Zone, reason: LeaveReason) => Sync;
}

/** A trigger made by `setup.trigger` or `messageTrigger`. */
export interface ReadyTrigger {
  readonly types: readonly string[] | null;
  readonly enter?: undefined;
  readonly leave?: undefined;
}

/** The part of `me` that the built-in triggers use. */
export interface TriggerSubject {
  travel(to: Place): void;
  visibleState(toOwner: boolean): Plain;
  notify(notice: Omit<Notice, "player">): void;
}

/** A trigger as the engine calls it, without the game's types. Without `types`, it runs only for players. */
export interface UntypedTrigger extends Trigger<TriggerSubject> {
  readonly types?: readonly string[] | null;
}

/** A player who is trying to enter a guarded place or an instance. */
export type Visitor<G extends Game, K extends PlayerName<G> = PlayerName<G>> = K extends unknown
  ? {
      readonly id: Id<K>;
      readonly type: K;
      readonly userId: string;
      readonly state: DeepReadonly<Values<G["entities"][K]["state"]>>;
    }
  : never;

/** A `Visitor` without the game's types. */
export interface UntypedVisitor {
  readonly id: Id;
  readonly type: string;
  readonly userId: string;
  readonly state: Plain;
}

/** Returns whether a player may enter. `zone` is the guarded zone or door, or null if a whole space is guarded. */
export type Guard<G extends Game> = (who: Visitor<G>, zone: Zone | null) => boolean;

/** Why a player could not enter a place. */
export interface Refusal {
  readonly reason: "guard" | "full" | "timeout";
  readonly space: string;
  /** The name of the zone or door that refused the player, if any. */
  readonly zone: string | null;
  /** The name of the region, if the region was full. */
  readonly region?: string;
}
