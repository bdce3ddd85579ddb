import { isServiceId, typeOfId } from "../../base/ids.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { RequestOutcome } from "../../game/requests.ts";
import type { Host } from "../../ports/host.ts";
import type { Change } from "../../ports/store.ts";
import { type RequestCaller, withOutcome } from "../../protocol/rows/requests.ts";
import { type DurableRecord, indexKeyOf, keyOf, moveDurable, toDeadLetter } from "../../protocol/rows/rows.ts";
import type { Shard } from "../shard.ts";

export function wantsReceipt({ context }: Shard, message: DurableRecord, stage: "delivered" | "returned"): boolean {
  const [{ catalog, world }, name] = [context.rules, typeOfId(message.from)];
  // Since the message was sent, an upgrade may have given the name of an entity type to a service, or the reverse.
  if (catalog.byName.get(name)?.isService !== isServiceId(message.from)) return false;
  return world.behaviours.get(name)?.[stage] !== undefined;
}

/** For a durable message that could not be taken. It goes back to its sender if that can take it, or else becomes a dead letter. */
export function turnBack(shard: Shard, message: DurableRecord, reason: string): Change {
  if (message.stage !== "sent") return toDeadLetter(message, reason, shard.nowMs);
  const returned = { ...message, reason };
  if (wantsReceipt(shard, message, "returned")) return moveDurable(returned, indexKeyOf.outbox(shard.id), "returned");
  return toDeadLetter(returned, "its sender has no returned handler", shard.nowMs);
}

/** The change that inserts the row of a durable message into the shard's outbox. */
export function insertDurable(shard: Shard, message: DurableRecord): Change {
  return {
    key: message.key,
    expect: null,
    put: { indexKey: indexKeyOf.outbox(shard.id), version: "0", value: message },
  };
}

/** The change that sends the row of a request back to its asker. */
export function answerDurable(shard: Shard, message: DurableRecord, outcome: RequestOutcome): Change {
  return moveDurable(withOutcome(message, outcome), indexKeyOf.outbox(shard.id));
}

/** The row of a request is deleted when the request is forwarded, so its outcome needs a new one. Null for a caller that had no row. */
export function outcomeFor(
  shard: Shard,
  caller: RequestCaller | undefined,
  outcome: RequestOutcome,
): DurableRecord | null {
  const { context } = shard;
  // The game may have lost the asker's type since.
  if (caller?.kind !== "durable" || !typeOfEntity(context.rules.catalog, caller.message.from)) return null;
  return { ...withOutcome(caller.message, outcome), key: keyOf.durable(context.mint("mail")), version: 0 };
}

export function reportDeadLetters(host: Host, changes: readonly Change[]): void {
  for (const { put } of changes) {
    if (put?.indexKey !== indexKeyOf.deadLetters) continue;
    const { key, from, to, name, reason } = put.value as DurableRecord;
    host.count("durable_dropped");
    host.log("error", `the durable message ${name} is kept as a dead letter: ${reason}`, { key, from, to });
  }
}
