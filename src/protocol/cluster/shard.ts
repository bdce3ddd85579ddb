import type { Id, OwnershipVersion } from "../../base/ids.ts";
import type { RequestOutcome } from "../../game/requests.ts";
import type { Outcome } from "../../ports/host.ts";
import type { Plain } from "../../schema/field.ts";
import type { Cell } from "../../space/rooms/compass.ts";
import type { BaseRecord } from "../rows/entities.ts";
import type { ClientCaller, RequestBounds } from "../rows/requests.ts";
import type { Dismissal, PlayerInput } from "./players.ts";

/** Asks every worker where an entity is. */
export interface Seek {
  readonly kind: "seek";
  readonly id: Id;
  readonly asker: string;
}

/** Asks for a shard to be claimed. It comes from the admin object, which knows no members, so it goes to everyone. */
export interface Wake {
  readonly kind: "wake";
  readonly shard: string;
}

/** Where an entity was, as of an ownership version. */
export interface Hint extends OwnershipVersion {
  readonly region: string;
}

/** What the kernel of a shard takes. */
export type ShardMessage =
  | Items
  | Taken
  /** The answer to a `Seek`. */
  | { readonly kind: "found"; readonly id: Id; readonly hint: Hint }
  /** The outcome of a task that was started in this shard, or a nudge from the admin object. */
  | { readonly kind: "outcome"; readonly result: EntityMessage }
  /** The store has a new row for the shard. With `landed`, it is the row of that handoff. */
  | { readonly kind: "fetch"; readonly landed?: OwnershipVersion & { readonly id: Id } }
  /** An entity that the shard has handed off is waiting for its commit. */
  | { readonly kind: "hurry" };

/** A message with the id of the shard that it is for. */
export type RegionMessage = { readonly region: string } & (
  | ShardMessage
  | PlayerInput
  | Dismissal
  /** Somebody is in this cell, so the rooms within its reach should be live. */
  | { readonly kind: "rooms"; readonly cell: Cell; readonly reach: number }
);

/** Some items of a link. `life` is the incarnation of the sending shard, and `yours` that of the receiving one. */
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
  readonly record: BaseRecord;
  /** The source's commit that gives the entity's row to the destination. */
  readonly epoch: number;
  readonly serial: number;
  readonly jumped: boolean;
  /** When it left, and the destination's epoch as the source then knew it. */
  readonly aim: { readonly tick: number; readonly epoch: number };
}

/** Anything that must find an entity. A released shard stores these, so their keys are part of the stored format. */
export type EntityMessage = {
  readonly key: string;
  readonly to: Id;
  readonly hops: number;
  /** Whose share of each queue it uses. Without one, it uses that of its target. */
  readonly originator?: Id;
} & (
  | { readonly kind: "message"; readonly name: string; readonly payload: Plain }
  /** The key is that of the task. */
  | { readonly kind: "result"; readonly outcome: Outcome }
  /** The key is that of the asker's task, and the outcome comes back as a `result`. */
  | ({ readonly kind: "request"; readonly from: Id; readonly name: string; readonly payload: Plain } & RequestBounds)
  /** An outcome that has waited for a commit, for the client of the player that it finds. */
  | { readonly kind: "answer"; readonly caller: ClientCaller; readonly outcome: RequestOutcome }
  /** The key is that of a durable message's row. */
  | { readonly kind: "nudge" }
);
