import { type Id, isServiceId, nobodyOf, typeOfId } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { isWithinShare } from "../../base/quota.ts";
import { type Catalog, typeOfEntity } from "../../game/catalog.ts";
import { START_MESSAGE } from "../../game/services.ts";
import type { Change, Row } from "../../ports/store.ts";
import { AT_ONCE, putAlarm } from "../../protocol/rows/alarms.ts";
import type { DurableRequest } from "../../protocol/rows/requests.ts";
import { isUnmigrated } from "../../protocol/rows/revisions.ts";
import {
  type DurableRecord,
  indexKeyOf,
  keyOf,
  moveDurable,
  recipientOf,
  removeDurable,
  toDeadLetter,
} from "../../protocol/rows/rows.ts";
import type { Plain } from "../../schema/field.ts";
import { copyValue } from "../../schema/patch.ts";
import type { ShardEntity } from "../entity.ts";
import { Call } from "../handlers/call.ts";
import { awaitsRelease, isQuarantined, runCall } from "../handlers/run.ts";
import type { Shard } from "../shard.ts";
import { runRequest, takeOutcome } from "./requests.ts";
import { answerDurable, insertDurable, reportDeadLetters, turnBack, wantsReceipt } from "./returns.ts";

const READS_AT_ONCE = 1024;

/** Null for an orphaned message, which has returned to a sender that has despawned. */
type Recipient = ShardEntity | null;

/**
 * The two ends of a durable message. The sender's commit inserts its row, and the recipient's commit changes or deletes
 * that row. A nudge is only a reason to read the row: what the row says decides.
 */
export class DurableMessages {
  readonly #shard: Shard;
  /** By key: the rows to read. */
  readonly #nudged = new Map<string, Recipient>();
  /** The rows that have been read, for the next tick. */
  readonly #ready: { message: DurableRecord; entity: Recipient }[] = [];
  #reading = false;
  /** The keys of the messages that have been handled in commits which have yet to land. */
  readonly #handled = new Set<string>();

  constructor(shard: Shard) {
    this.#shard = shard;
  }

  get busy(): boolean {
    return this.#nudged.size + this.#ready.length > 0 || this.#reading;
  }

  /** Whether the entity may add more rows to those that are waiting for the store. */
  hasRoom(sender: ShardEntity): boolean {
    const { outbox, messages } = this.#shard;
    const [{ changes, quota }, originator] = [this.#shard.batchOf(sender), messages.originatorFor(sender)];
    const held = quota.heldBy(originator) + outbox.quota.heldBy(originator);
    return isWithinShare(LIMITS.durablePerRegion, changes.length + outbox.size, held);
  }

  /** `withState` is for a sender that is despawning, whose `returned` handler may still want its state. */
  send(sender: ShardEntity, to: Id, name: string, payload: Plain, withState: boolean): void {
    const shard = this.#shard;
    const at = sender.behaviour.returned && shard.placeOf(sender);
    const origin = at && { sender: { at, state: withState ? copyValue(sender.state) : null } };
    this.insert(sender, { ...this.#envelopeOf(sender), to, name, payload, ...origin });
  }

  ask(asker: ShardEntity, to: Id, name: string, payload: Plain, request: DurableRequest): void {
    this.insert(asker, { ...this.#envelopeOf(asker), to, name, payload, request });
  }

  /** Stores a new row together with the entity. */
  insert(entity: ShardEntity, message: DurableRecord): void {
    const shard = this.#shard;
    shard.write(entity, [insertDurable(shard, message)], () => shard.outbox.add(message));
    // A player waits for a request or a service, as in a shop or a bank, so these do not wait for the next commit.
    if (message.request || isServiceId(message.to) || entity.type.isService) shard.messages.hurryCommit(entity);
  }

  #envelopeOf(sender: ShardEntity): Omit<DurableRecord, "to" | "name" | "payload"> {
    const { context, messages } = this.#shard;
    const originator = messages.originatorFor(sender);
    const key = keyOf.durable(context.mint("mail"));
    return { key, stage: "sent", version: 0, from: sender.id, ...(originator !== sender.id && { originator }) };
  }

  nudged(entity: ShardEntity, key: string): void {
    const shard = this.#shard;
    if (entity.stored) {
      this.#nudged.set(key, entity);
      return;
    }
    // Only an entity that has a row can take a durable message.
    shard.persist(entity);
    shard.ownership.hurry();
    shard.ownership.batch.landed.push(() => shard.messages.nudge(entity.id, key));
  }

  /** For a message in this shard's outbox whose sender has despawned. */
  orphaned(key: string): void {
    this.#nudged.set(key, null);
  }

  deliver(): void {
    if (!this.busy) return;
    for (const ready of this.#ready.splice(0)) {
      if (!this.#shard.budget.allows()) this.#ready.push(ready);
      else if (ready.entity) this.#open(ready.entity, ready.message);
      else this.#openOrphan(ready.message);
    }
    // A row that is still waiting here would be read, and handled, a second time.
    if (this.#nudged.size > 0 && !this.#reading && this.#ready.length === 0) this.#read();
  }

  /** One read at a time, and none of a handled row, so that no answer is older than the commit that settled a message. */
  #read(): void {
    const shard = this.#shard;
    const asked: [string, Recipient][] = [];
    for (const [key, entity] of this.#nudged) {
      if (entity?.present && entity.hold) shard.arrivals.hurry(entity.hold);
      else if (asked.length < READS_AT_ONCE) {
        this.#nudged.delete(key);
        if (entity && !entity.present) shard.messages.nudge(entity.id, key);
        else if (!this.#handled.has(key)) asked.push([key, entity]);
      }
    }
    if (asked.length === 0) return;
    this.#reading = true;
    const take = (rows: (Row | undefined)[]): void => {
      this.#reading = false;
      asked.forEach(([, entity], index) => {
        const row = rows[2 * index] as Row<DurableRecord> | undefined;
        if (row && !isUnmigrated(row) && this.#isFor(row, entity, rows[2 * index + 1]))
          this.#ready.push({ message: row.value, entity });
      });
    };
    const keys = asked.flatMap(([key, entity]) => [
      key,
      keyOf.entity(entity && !entity.type.isService ? entity.id : ""),
    ]);
    shard.context.store.read(keys, take, () => shard.ownership.phase !== "closed");
  }

  #isFor({ indexKey, value }: Row<DurableRecord>, entity: Recipient, entityRow: Row | undefined): boolean {
    if (value.stage === "orphaned") return entity === null && indexKey === indexKeyOf.outbox(this.#shard.id);
    if (value.stage === "dead" || recipientOf(value) !== entity?.id) return false;
    // Until the entity has a row, an outbox may be turning the message back. A service always exists.
    return entityRow !== undefined || entity.type.isService;
  }

  #open(entity: ShardEntity, message: DurableRecord): void {
    const shard = this.#shard;
    const { key, stage, name } = message;
    if (!entity.present) {
      shard.messages.nudge(entity.id, key);
      return;
    }
    if (message.request) {
      this.#openRequest(entity, message, message.request);
      return;
    }
    const receipt = receiptOf(shard.context.rules.catalog, message);
    const [handler, where, argument] =
      stage === "sent"
        ? [entity.behaviour.messages?.[name], `messages.${name}`, receipt.payload]
        : [entity.behaviour[stage as "delivered" | "returned"], stage, receipt];
    // A receipt alone does not bring back a service that has deleted itself.
    if (stage === "delivered" && !entity.started) {
      this.#settle(removeDurable(message));
      return;
    }
    // The row stays, and its outbox goes on nudging until it has been released.
    if (isQuarantined(shard, entity, where, key) || awaitsRelease(shard, entity)) return;
    shard.trace("durable", entity, `${key} ${stage}`);
    entity.requireRow();
    if (name === START_MESSAGE) {
      shard.beforeHandler(entity);
      this.#settle(removeDurable(message));
      return;
    }
    const call = new Call(shard, entity);
    call.message = key;
    call.mayRefuse = stage === "sent";
    const succeeded = handler !== undefined && runCall(call, handler, where, argument) === null;
    if (succeeded && stage === "sent" && wantsReceipt(shard, message, "delivered")) {
      this.#settle(moveDurable(message, indexKeyOf.outbox(shard.id), "delivered"));
    } else if (succeeded || stage === "delivered") this.#settle(removeDurable(message));
    else {
      const cause = call.refused ? "refused it" : handler ? "failed" : "has no handler";
      this.#settle(turnBack(shard, message, `${entity.type.name}.${where} ${cause}`));
    }
  }

  /** Each handler's commit also changes the row, so each runs once, and a failure is never told of a handler that has counted. */
  #openRequest(entity: ShardEntity, message: DurableRecord, request: DurableRequest): void {
    const shard = this.#shard;
    const { key, stage, to, name, payload } = message;
    if (request.outcome && isQuarantined(shard, entity, `answers.${name}`, key)) return;
    shard.trace("durable", entity, `${key} ${stage}`);
    const call = new Call(shard, entity);
    call.message = key;
    if (request.outcome) {
      takeOutcome(call, { ...request, to, name }, request.outcome);
      this.#settle(removeDurable(message));
      return;
    }
    const outcome = runRequest(call, { ...request, name, payload, caller: { kind: "durable", message } });
    this.#settle(outcome ? answerDurable(shard, message, outcome) : removeDurable(message));
    shard.messages.hurryCommit(entity);
  }

  #openOrphan(message: DurableRecord): void {
    const shard = this.#shard;
    const { context, nowMs } = shard;
    const home = shard.findDespawned(message);
    if (home && home.shard !== shard.id) {
      const alarm = putAlarm(context.mint("alarm"), AT_ONCE, { region: home.shard, keys: [message.key] });
      this.#settle(moveDurable(message, indexKeyOf.outbox(home.shard)), alarm);
      return;
    }
    const standIn = home && shard.createEntity(home.standIn);
    if (standIn && isQuarantined(shard, standIn, "returned", message.key)) return;
    const failure = standIn ? this.#returnTo(standIn, message) : "its sender has despawned, and its place is gone";
    this.#settle(failure === null ? removeDurable(message) : toDeadLetter(message, failure, nowMs));
  }

  /** Runs `returned` for a sender that has despawned. Gives why that failed, or null if it succeeded. */
  #returnTo(entity: ShardEntity, message: DurableRecord): string | null {
    const shard = this.#shard;
    const { returned } = entity.behaviour;
    if (!returned) return "its sender has no returned handler";
    const call = new Call(shard, entity);
    // It has started long ago, whatever its stand-in says.
    entity.setStarted();
    call.standIn = { hasState: Boolean(message.sender?.state) };
    call.message = message.key;
    const error = runCall(call, returned, "returned", receiptOf(shard.context.rules.catalog, message));
    return error === null ? null : `the returned handler of its sender failed: ${error}`;
  }

  /** Puts what has become of a message into the commit that has the effects of its handler. */
  #settle(change: Change, ...more: Change[]): void {
    const shard = this.#shard;
    const { changes, landed } = shard.ownership.batch;
    this.#handled.add(change.key);
    changes.push(change, ...more);
    landed.push(() => {
      this.#handled.delete(change.key);
      reportDeadLetters(shard.context.host, [change]);
      if (change.put?.indexKey === indexKeyOf.outbox(shard.id)) shard.outbox.add(change.put.value as DurableRecord);
    });
  }
}

function receiptOf(
  catalog: Catalog,
  { to, name, payload }: DurableRecord,
): { to: Id | null; name: string; payload: Plain } {
  const copy = typeOfEntity(catalog, to)?.durable.get(name)?.codec.check(payload) ?? payload;
  return { to: to === nobodyOf(typeOfId(to)) ? null : to, name, payload: copy };
}
