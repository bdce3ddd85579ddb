import type { Id } from "../../base/ids.ts";
import type { Change } from "../../ports/store.ts";
import type { EntityMessage } from "../cluster/shard.ts";
import { AT_ONCE, putAlarm } from "./alarms.ts";
import { type DurableRecord, indexKeyOf, keyOf } from "./rows.ts";
import { serviceShardFor } from "./services.ts";

export type TaskResult = Extract<EntityMessage, { kind: "result" }>;

/**
 * The outcome of a task whose worker could not pass it on, as when a deploy has replaced that worker. It is a row in an
 * outbox, which sends the result until the task's deadline has passed. An entity takes each task's result only once.
 */
export interface TaskOutcomeRecord extends DurableRecord {
  readonly result: TaskResult;
}

export function isTaskOutcome(message: DurableRecord): message is TaskOutcomeRecord {
  return "result" in message;
}

/** It goes to a shard of services, because a deploy may have changed the regions. */
export function putTaskOutcome(result: TaskResult, mint: (prefix: string) => Id): Change[] {
  const { to, originator } = result;
  const [key, shard] = [keyOf.durable(result.key), serviceShardFor(result.key)];
  const envelope = { key, stage: "delivered", version: 0, from: to, to, originator } as const;
  const value: TaskOutcomeRecord = { ...envelope, name: "", payload: {}, result };
  return [
    { key, expect: null, put: { indexKey: indexKeyOf.outbox(shard), version: "0", value } },
    putAlarm(mint("alarm"), AT_ONCE, { region: shard, keys: [key] }),
  ];
}
