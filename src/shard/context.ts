import type { Id } from "../base/ids.ts";
import type { TimerQueue } from "../base/timer-queue.ts";
import type { Rules } from "../game/rules.ts";
import type { Host, Work } from "../ports/host.ts";
import type { StoreClient } from "../ports/store-client.ts";
import type { Hint, RegionMessage } from "../protocol/cluster/shard.ts";
import type { RunningTask } from "../protocol/rows/entities.ts";
import type { HandlerMonitor } from "./handlers/monitor.ts";

/** What a shard may use of the worker that holds it. */
export interface ShardContext {
  /** The worker's address on the bus. */
  readonly address: string;
  readonly rules: Pick<Rules, "catalog" | "world" | "digest">;
  readonly host: Host;
  readonly store: StoreClient;
  readonly timers: TimerQueue;
  readonly monitor: HandlerMonitor;
  mint(prefix: string): Id;
  /** The incarnation and epoch of a shard that a live worker holds. If none does, this asks for the shard to be claimed. */
  reach(shard: string): { readonly life: number; readonly epoch: number } | undefined;
  /** When the last heartbeat came from the worker that holds a shard at this epoch, if one is known to. */
  heardMs(shard: string, epoch: number): number | undefined;
  /** Sends a message to another shard. It is lost if no worker holds that shard. */
  tell(message: RegionMessage): void;
  /** Where the worker has last seen an entity, without asking anybody. */
  lastSeen(id: Id): Hint | undefined;
  /** Asks every worker where an entity is. The worker that has it answers with `found`. */
  seek(id: Id, asker: string): void;
  startTask(shard: string, id: Id, task: RunningTask & { readonly originator: Id }, work: Work): void;
  /** Counts and logs an error that game code threw. */
  reportError(where: string, id: Id, error: unknown): void;
  /** Logs a warning, unless the same one was logged within the last second. */
  warn(message: string, details: Readonly<Record<string, unknown>>): void;
}
