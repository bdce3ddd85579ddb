import type { Id, OwnershipVersion } from "../../base/ids.ts";
import type { WatchRecord } from "../rows/watches.ts";

/** A change to the entities that a gateway's players watch. It travels with the gateway's subscription to each feed. */
export interface TargetChanges {
  readonly add: readonly Id[];
  readonly remove: readonly Id[];
}

/** A service is `blank` until it has started, and `stored` while its row is certainly there. All else is `live`. */
export type TargetStatus = "blank" | "live" | "stored";

/** What a feed says of a watched entity. `fields` are public ones, as `writeFields` gives them. */
export type TargetUpdate = { readonly id: Id } & (
  | {
      /** The worker has the entity, and these are all its fields. */
      readonly kind: "whole";
      readonly version: OwnershipVersion;
      readonly status: TargetStatus;
      readonly fields: Uint8Array;
    }
  | { readonly kind: "patch"; readonly status: TargetStatus; readonly fields: Uint8Array }
  /** No more patches will come. If it is `final`, the entity has despawned or gone offline, and the store says so. */
  | { readonly kind: "left"; readonly final: boolean }
);

/** What a gateway has found out about a player's watches. It is repeated until the player's list shows it. */
export interface WatchReport {
  readonly kind: "watchReport";
  readonly region: string;
  readonly id: Id;
  /** The watches whose service has a row, and those whose target is gone. */
  readonly existed: readonly WatchRecord[];
  readonly ended: readonly WatchRecord[];
}
