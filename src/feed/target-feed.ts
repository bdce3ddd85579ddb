// Besides cells, a gateway subscribes to the entities that its players watch, by id. As with cells, it asks every worker.
import type { Id } from "../base/ids.ts";
import type { TargetChanges, TargetUpdate } from "../protocol/cluster/watching.ts";

/** A worker's end. */
export interface TargetPublisher {
  subscribe(member: string, changes: TargetChanges): void;
  forget(member: string): void;
  /** An entity has entered one of a region's cells, so it may be new to the worker. */
  entered(region: string, id: string): void;
  /** The updates for a member's next batch. */
  take(member: string): TargetUpdate[] | undefined;
}

/** A gateway's end. */
export interface TargetSubscriber {
  /** How the set of targets has changed since the last call. */
  takeChanges(): TargetChanges | undefined;
  /** All the targets, for a new subscription. */
  all(): Id[];
  /** A worker's feed has ended, and some of its updates may be lost. */
  feedEnded(worker: string): void;
}
