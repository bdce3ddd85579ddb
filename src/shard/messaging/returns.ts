import { typeOfId } from "../../base/ids.ts";
import type { Host } from "../../ports/host.ts";
import type { Change } from "../../ports/store.ts";
import { type DurableRecord, indexKeyOf, moveDurable, toDeadLetter } from "../../protocol/rows/rows.ts";
import type { Shard } from "../shard.ts";

export function wantsReceipt({ context }: Shard, message: DurableRecord, stage: "delivered" | "returned"): boolean {
  return context.rules.world.behaviours.get(typeOfId(message.from))?.[stage] !== undefined;
}

/** For a durable message that could not be taken. It goes back to its sender if that can take it, or else becomes a dead letter. */
export function turnBack(shard: Shard, message: DurableRecord, reason: string): Change {
  if (message.stage !== "sent") return toDeadLetter(message, reason, shard.nowMs);
  const returned = { ...message, reason };
  if (wantsReceipt(shard, message, "returned")) return moveDurable(returned, indexKeyOf.outbox(shard.id), "returned");
  return toDeadLetter(returned, "its sender has no returned handler", shard.nowMs);
}

export function reportDeadLetters(host: Host, changes: readonly Change[]): void {
  for (const { put } of changes) {
    if (put?.indexKey !== indexKeyOf.deadLetters) continue;
    const { key, from, to, name, reason } = put.value as DurableRecord;
    host.count("durable_dropped");
    host.log("error", `the durable message ${name} is kept as a dead letter: ${reason}`, { key, from, to });
  }
}
