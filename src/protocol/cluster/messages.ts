import type { Id, OwnershipVersion } from "../../base/ids.ts";
import type { Profile } from "../../game/profiles.ts";
import type { Vector } from "../../geometry/rotation.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Outcome } from "../../ports/host.ts";
import type { Plain } from "../../schema/field.ts";
import type { Cell } from "../../space/rooms/compass.ts";
import type { EntityRecord } from "../rows/entities.ts";
import type { Command, ControlMessage } from "../wire/constants.ts";
import type { Look, Sight, StandAside } from "./inspection.ts";

/** An address is `g` for a gateway or `w` for a worker, and the member's number. */
export function isGateway(address: string): boolean {
  return address.startsWith("g");
}

export function numberOfMember(address: string): number {
  return Number(address.slice(1));
}

/** All that one member has to say to another at one moment. */
export interface Packet {
  readonly from: string;
  /** Of the sender's rules. A packet with another digest is ignored. */
  readonly digest: string;
  readonly messages: readonly Message[];
}

export type Message =
  | Heartbeat
  | Gone
  | Need
  | Watch
  | Batch
  | ReplayRequest
  | ReplayAnswer
  | Seek
  | ZonesChanged
  | TerrainChanged
  | Listings
  | RegionMessage
  | Look
  | Sight
  | StandAside;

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

export type CellName = readonly [space: string, key: number];

/** Changes a subscription. Number 1 begins a session. */
export interface Watch {
  readonly kind: "watch";
  readonly session: number;
  readonly number: number;
  readonly add: readonly CellName[];
  readonly remove: readonly CellName[];
  /** How far from its cell the watcher can take an entity to be. One of an earlier release does not say, and can take no lag. */
  readonly lagMetres?: number;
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
  readonly reports: readonly OwnerUpdate[];
  readonly shouts: readonly GameEvent[];
}

/** Which players an event is for. */
export type EventAudience =
  /** With `session`, it is for that session of the player and no other. */
  | { readonly kind: "player"; readonly id: Id; readonly session?: number }
  | ({ readonly kind: "near"; readonly space: string; readonly radius: number } & Readonly<Position>)
  | { readonly kind: "zone"; readonly space: string; readonly zone: string }
  | { readonly kind: "space"; readonly space: string }
  | { readonly kind: "world" };

/** An event on its way to the gateways, each of which knows who of its own players should get it. */
export interface GameEvent {
  readonly to: EventAudience;
  /** By entity type: its index and its payload as on the wire, or null if that type has no such event. */
  readonly forms: readonly (Uint8Array | null)[];
  /** In place of an event, one session may be sent a notice, as JSON, or an aside. */
  readonly notice?: string;
  readonly aside?: ControlMessage;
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
  readonly path: readonly PathPoint[] | null;
}

export interface ReplayAnswer {
  readonly kind: "replayed";
  readonly id: Id;
  readonly login: number;
  /** Null if the request had a path. */
  readonly path: readonly PathPoint[] | null;
  readonly shouts: readonly GameEvent[];
  /** False if a limit may have cost the client some events. */
  readonly complete: boolean;
}

/** What only a player's own gateway hears. */
export interface OwnerUpdate extends OwnershipVersion {
  readonly id: Id;
  readonly login: number;
  /** Where commands should go, and where in the world that is. */
  readonly region: string;
  readonly x: number;
  readonly y: number;
  readonly applied: number;
  readonly earlyTicks: number;
  /** Private fields, as `writeFields` gives them. */
  readonly fields: Uint8Array | null;
  /** The fields are all of them. */
  readonly full: boolean;
  /** For a movement that keeps one. */
  readonly velocity: Vector | null;
  /** It rides on something. */
  readonly carried: boolean;
  /** The reason for which game code has thrown the player out. */
  readonly kicked: string | null;
  readonly end: "left" | "replaced" | "despawned" | null;
}

/** Asks every worker where an entity is. */
export interface Seek {
  readonly kind: "seek";
  readonly id: Id;
  readonly asker: string;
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

/** Where an entity was, as of a stamp. */
export interface Hint extends OwnershipVersion {
  readonly region: string;
}

export type RegionMessage = { readonly region: string } & (
  | PlayerInput
  | Items
  | Taken
  | { readonly kind: "found"; readonly id: Id; readonly hint: Hint }
  | { readonly kind: "outcome"; readonly letter: EntityMessage }
  /** There is something new on its shelves. With `landed`, it is the row of that handoff. */
  | { readonly kind: "fetch"; readonly landed?: OwnershipVersion & { readonly id: Id } }
  /** Somebody is in this cell, so the rooms within its reach should be live. */
  | { readonly kind: "rooms"; readonly cell: Cell; readonly reach: number }
  /** An entity waits for its commit. */
  | { readonly kind: "hurry" }
);

export interface Greeting {
  readonly profile: Profile;
  /** What `auth` gave, encoded. Null if there is no `login` handler to give it to. */
  readonly user: Uint8Array | null;
}

/** A gateway's word on one player. Repeats do no harm. */
export interface PlayerInput {
  readonly kind: "drive";
  readonly gateway: string;
  readonly id: Id;
  readonly login: number;
  readonly session: number;
  /** What a login needs. It comes with `full`, and so until the region has answered. */
  readonly greeting: Greeting | null;
  /** No command up to this number will come again. */
  readonly floor: number;
  /** The number of the first of `commands`. */
  readonly first: number;
  readonly commands: readonly Command[];
  readonly link: "up" | "dropped" | "left";
  /** Asks for all private fields. */
  readonly full: boolean;
}

/** A stretch of the numbered link from one life of a region to one life of another. */
export interface Items {
  readonly kind: "items";
  readonly from: string;
  readonly life: number;
  readonly yours: number;
  /** Nothing up to this number will come again. */
  readonly floor: number;
  readonly first: number;
  readonly items: readonly LinkItem[];
}

/** How many of a link's items its destination has taken. */
export interface Taken {
  readonly kind: "taken";
  readonly by: string;
  readonly life: number;
  readonly yours: number;
  readonly count: number;
}

export type LinkItem = Offer | EntityMessage;

export interface Offer {
  readonly kind: "offer";
  readonly record: EntityRecord;
  /** The source's commit that gives the entity's row to the destination. */
  readonly epoch: number;
  readonly serial: number;
  readonly jumped: boolean;
  /** When it left, and the destination's epoch as the source then knew it. An older release does not say. */
  readonly aim?: { readonly tick: number; readonly epoch: number };
}

/** Anything that must find an entity. */
export type EntityMessage = { readonly key: string; readonly to: Id; readonly hops: number } & (
  | { readonly kind: "message"; readonly name: string; readonly payload: Plain }
  /** The key is that of the task. */
  | { readonly kind: "result"; readonly outcome: Outcome }
  /** The key is that of a durable message's row. */
  | { readonly kind: "nudge" }
);
