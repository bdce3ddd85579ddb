import type { Id, OwnershipVersion } from "../../base/ids.ts";
import type { Profile } from "../../game/profiles.ts";

/** Every member sends this to everyone four times a second, and also when its regions change. */
export interface Heartbeat {
  readonly kind: "heartbeat";
  /** Counts all the sender's heartbeats, so that a receiver can ignore one that was overtaken. */
  readonly sequence: number;
  /** Counts only the periodic heartbeats. */
  readonly period: number;
  /** The sender's wall clock. */
  readonly ms: number;
  /** In cores. */
  readonly load: number;
  readonly draining: boolean;
  /** All the regions that the sender holds. The list is sent when it has changed and once a second, and is otherwise null. */
  readonly regions: readonly (readonly [id: string, epoch: number, incarnation: number])[] | null;
  readonly gatewayStatus: GatewayStatus | null;
}

/** What a gateway that has a public URL tells the other gateways, so that they can redirect clients to it. */
export interface GatewayStatus {
  readonly url: string;
  readonly clients: number;
  /** How many more clients it can take. */
  readonly room: number;
  /** The regions that it watches. The list is sent once a second, and is otherwise null. */
  readonly watches: readonly string[] | null;
}

/** One player's presence. Of two updates for one id, the higher ownership version wins, and then the later time. */
export interface PresenceUpdate extends OwnershipVersion {
  readonly id: Id;
  readonly ms: number;
  /** Null for a player of another world. */
  readonly space: string | null;
  /** Null once the player has left. */
  readonly profile: Profile | null;
}

/** Updates go to everyone. A member that may have missed some requests a snapshot from the oldest worker. */
export type PresenceMessage =
  | { readonly kind: "presence"; readonly updates: readonly PresenceUpdate[] }
  | { readonly kind: "presenceRequest" }
  | {
      readonly kind: "presenceSnapshot";
      readonly entries: readonly (readonly [update: PresenceUpdate, ageMs: number])[];
    };

/** Tells everyone that a member has certainly ended, so that nobody waits for its heartbeats to time out. */
export interface Gone {
  readonly kind: "gone";
  readonly member: string;
}

/** Asks a worker to hold these regions, unless another worker does. */
export interface Need {
  readonly kind: "need";
  readonly regions: readonly string[];
  /** A player is near, so the regions should run their ticks, and not only take messages. */
  readonly near: boolean;
  /** Another worker passed this request on, so it is not passed on again. */
  readonly forwarded: boolean;
}

/** Tells everyone to read a space's zone edits again. */
export interface ZonesChanged {
  readonly kind: "zones";
  readonly space: string;
}

/** Tells everyone that a player's stored row no longer has its reservation in a capacity. */
export interface Vacancy {
  readonly kind: "vacancy";
  readonly capacity: string;
  readonly id: Id;
}

/** Tells everyone to read the rows of these new terrain edits. */
export interface TerrainChanged {
  readonly kind: "terrain";
  readonly space: string;
  readonly edits: readonly (readonly [chunk: string, key: string])[];
}
