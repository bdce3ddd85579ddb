import type { Id, OwnershipVersion } from "../../base/ids.ts";
import type { Profile } from "../../game/profiles.ts";

/** To everyone. */
export interface Heartbeat {
  readonly kind: "beat";
  readonly number: number;
  /** Counts only the beats that the clock called for. */
  readonly pulse: number;
  /** By the sender's clock. An older release leaves it out. */
  readonly ms?: number;
  readonly load: number;
  readonly draining: boolean;
  /** All that the sender holds, when that has changed and once a second. */
  readonly regions: readonly (readonly [id: string, epoch: number, life: number])[] | null;
  readonly gate: Gate | null;
}

/** What a gateway that has an address of its own says, for redirects. */
export interface Gate {
  readonly url: string;
  readonly clients: number;
  readonly room: number;
  /** The regions that it watches. Like a worker's, they come once a second. */
  readonly watches: readonly string[] | null;
}

/** One entry of the directory. Of two for one id, the higher stamp counts, and then the later. */
export interface ListingNews extends OwnershipVersion {
  readonly id: Id;
  readonly ms: number;
  /** Null in another world. */
  readonly space: string | null;
  /** Null once the player has left. */
  readonly profile: Profile | null;
}

/** Changes go to everyone. A member that may have missed some asks another for the whole directory. */
export interface Listings {
  readonly kind: "listings";
  readonly as: "news" | "request" | "whole";
  readonly listings: readonly ListingNews[];
  /** With the whole, how long ago each was heard. An earlier release does not say. */
  readonly agesMs?: readonly number[];
}

export interface Gone {
  readonly kind: "gone";
  readonly member: string;
}

/** Asks a worker to hold these regions, unless another does. */
export interface Need {
  readonly kind: "need";
  readonly regions: readonly string[];
  /** A player is near, so they should run and not only take messages. */
  readonly near: boolean;
  readonly forwarded: boolean;
}

/** To everyone. */
export interface ZonesChanged {
  readonly kind: "zones";
  readonly space: string;
}

/** To everyone. */
export interface TerrainChanged {
  readonly kind: "terrain";
  readonly space: string;
  readonly plots: readonly string[];
}
