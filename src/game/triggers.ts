import type { Id } from "../base/ids.ts";
import type { Plain, Values } from "../schema/field.ts";
import type { Zone } from "../space/map.ts";
import type { Notice } from "./environment.ts";
import type { Game, PlayerName } from "./game.ts";
import type { DeepReadonly, Place, Sync } from "./handlers.ts";

/** `added`: the zone was set or reshaped around the entity. */
export type EnterReason = "walked" | "travelled" | "spawned" | "connected" | "added";
/** `removed`: the zone was removed, or no longer reaches the entity. */
export type LeaveReason = "walked" | "travelled" | "despawned" | "disconnected" | "removed";

/** Game code for the edge of a zone. Each part is a handler of the entity that passes. */
export interface Trigger<Who> {
  /** It also runs for every zone of this class, without being listed there. */
  readonly class?: string;
  readonly enter?: (who: Who, zone: Zone, reason: EnterReason) => Sync;
  readonly leave?: (who: Who, zone: Zone, reason: LeaveReason) => Sync;
}

/** A trigger that `setup.trigger` or `messageTrigger` has made. */
export interface ReadyTrigger {
  readonly types: readonly string[] | null;
  readonly enter?: undefined;
  readonly leave?: undefined;
}

/** What the built-in triggers use of `me`. */
export interface Passer {
  travel(to: Place): void;
  visibleState(toOwner: boolean): Plain;
  notify(notice: Omit<Notice, "player">): void;
}

/** A trigger as the core calls it. Without `types`, it is for players. */
export interface LooseTrigger extends Trigger<Passer> {
  readonly types?: readonly string[] | null;
}

/** A player that wants to come in. */
export type Visitor<G extends Game, K extends PlayerName<G> = PlayerName<G>> = K extends unknown
  ? {
      readonly id: Id<K>;
      readonly type: K;
      readonly userId: string;
      readonly state: DeepReadonly<Values<G["entities"][K]["state"]>>;
    }
  : never;

export interface LooseVisitor {
  readonly id: Id;
  readonly type: string;
  readonly userId: string;
  readonly state: Plain;
}

/** Says whether a player may come in. It gets the zone or door that it guards, or null for a whole space. */
export type Guard<G extends Game> = (who: Visitor<G>, zone: Zone | null) => boolean;

/** Why a player did not get where it was going. */
export interface Refusal {
  readonly reason: "guard" | "full" | "timeout";
  readonly space: string;
  /** The name of the zone or door that stood in the way, if one did. */
  readonly zone: string | null;
  /** The name of the region, if that was full. */
  readonly region?: string;
}
