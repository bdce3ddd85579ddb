import type { Id } from "../../base/ids.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { ControlMessage } from "../wire/constants.ts";
import type { OwnerUpdate } from "./players.ts";
import type { TargetChanges, TargetUpdate } from "./watching.ts";

export type CellName = readonly [space: string, key: number];

/** Changes a subscription. Number 1 begins a session. */
export interface Watch {
  readonly kind: "watch";
  readonly session: number;
  readonly number: number;
  readonly add: readonly CellName[];
  readonly remove: readonly CellName[];
  readonly targets?: TargetChanges;
}

/** One tick of one worker's feed, for one subscriber. */
export interface Batch {
  readonly kind: "batch";
  readonly session: number;
  readonly number: number;
  /** The number of the last watch that it follows. */
  readonly watched: number;
  readonly tick: number;
  readonly bytes: Uint8Array;
  readonly ownerUpdates: readonly OwnerUpdate[];
  readonly events: readonly GameEvent[];
  readonly targets?: readonly TargetUpdate[];
  /** Only for workers, in a game with solids. */
  readonly regions?: readonly RegionNews[];
}

/** A feed now has every solid of a region, which its worker holds at this epoch. With null, it no longer does. */
export type RegionNews = readonly [region: string, epoch: number | null];

/** An entity's recent poses. */
export interface PoseHistory {
  readonly id: Id;
  /** The tick in which it last jumped, or 0. */
  readonly jumpTick: number;
  /** A tick, x, y, z and heading for each pose, the latest first. */
  readonly samples: readonly number[];
}

/** What a worker that gives a region away knows of the entities near that region's players. */
export interface PoseHistories {
  readonly kind: "poses";
  readonly histories: readonly PoseHistory[];
}

/** Which players an event is for. */
export type EventAudience =
  /** With `session`, it is for that session of the player and no other. */
  | { readonly kind: "player"; readonly id: Id; readonly session?: number }
  | ({ readonly kind: "near"; readonly space: string; readonly radius: number } & Readonly<Position>)
  | { readonly kind: "zone"; readonly space: string; readonly zone: string }
  | { readonly kind: "space"; readonly space: string }
  | { readonly kind: "world" }
  /** Those who watch a service. */
  | { readonly kind: "watchers"; readonly id: Id };

/** An event on its way to the gateways, each of which knows who of its own players should get it. */
export interface GameEvent {
  readonly to: EventAudience;
  /** By entity type: its index and its payload as on the wire, or null if that type has no such event. */
  readonly forms: readonly (Uint8Array | null)[];
  /** In place of an event, one session may be sent a notice, as JSON, or a control message. */
  readonly notice?: string;
  readonly control?: ControlMessage;
  readonly tick: number;
  /** Counts its worker's events, from 1. */
  readonly serial: number;
}

export interface SpacePosition extends Readonly<Position> {
  readonly space: string;
}

/** Where a player was at the end of a tick. */
export interface PathPoint extends SpacePosition {
  readonly tick: number;
  readonly hop: number;
  /** It came here without passing the ground between. */
  readonly jumped: boolean;
}

/** For a resumed session. Without a `path` it asks where the player has been, and with one for the events along it. */
export interface ReplayRequest {
  readonly kind: "replay";
  readonly id: Id;
  readonly login: number;
  readonly session: number;
  /** The index of the player's type. */
  readonly type: number;
  /** The serial of the last of this worker's events that the client has. */
  readonly after: number;
  /** What the player watches, each with the tick in which that watch began. */
  readonly watches?: readonly (readonly [id: Id, tick: number])[];
  readonly path: readonly PathPoint[] | null;
}

export interface ReplayAnswer {
  readonly kind: "replayed";
  readonly id: Id;
  readonly login: number;
  /** Null if the request had a path. */
  readonly path: readonly PathPoint[] | null;
  readonly events: readonly GameEvent[];
  /** False if a limit may have cost the client some events. */
  readonly complete: boolean;
}
