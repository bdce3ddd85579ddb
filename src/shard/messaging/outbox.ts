import { type Id, isServiceId } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { Quota } from "../../base/quota.ts";
import type { Change, Row } from "../../ports/store.ts";
import { type BaseRecord, putEntity } from "../../protocol/rows/entities.ts";
import {
  type DurableRecord,
  indexKeyOf,
  keyOf,
  moveDurable,
  recipientOf,
  removeDurable,
} from "../../protocol/rows/rows.ts";
import { isTaskOutcome } from "../../protocol/rows/task-outcomes.ts";
import type { Shard } from "../shard.ts";
import { answerDurable, insertDurable, outcomeFor, reportDeadLetters, turnBack } from "./returns.ts";

interface Pending {
  readonly message: DurableRecord;
  readonly sinceMs: number;
  nudgedMs: number;
}

/** An entity that has only just been spawned has no row yet, so a missing row must stay missing for this long. */
const ABSENT_MS = 2000;
const RECIPIENTS_AT_ONCE = 512;

/**
 * The durable messages under a shard's `outbox` index key. The outbox nudges each recipient until the row is gone. It puts a
 * message aside if its recipient is offline, and turns it back if its recipient does not exist. Each of those commits is
 * conditional on all the rows that were read for it, so it needs no fence.
 */
export class Outbox {
  /** How many of its messages each originator has. */
  quota = new Quota(LIMITS.durablePerRegion);
  readonly #shard: Shard;
  #pending = new Map<string, Pending>();
  /** How many of its calls to the store are unanswered. */
  #calls = 0;
  readonly #isHeld = (): boolean => this.#shard.ownership.phase !== "closed";

  constructor(shard: Shard) {
    this.#shard = shard;
  }

  get size(): number {
    return this.#pending.size;
  }

  /** For a message whose row has landed. */
  add(message: DurableRecord): void {
    const steadyMs = this.#shard.context.host.steady();
    if (!this.#pending.has(message.key)) this.quota.add(chargedFor(message), 1);
    this.#pending.set(message.key, { message, sinceMs: steadyMs, nudgedMs: steadyMs });
    this.#nudge(message);
  }

  /** Takes all the rows that were there at some moment since `askedMs`. */
  takeRows(rows: readonly Row[], askedMs: number): void {
    if (rows.length + this.#pending.size === 0) return;
    const steadyMs = this.#shard.context.host.steady();
    const earlier = this.#pending;
    const overdue = new Map<Id, Pending[]>();
    const expired: DurableRecord[] = [];
    const checks = new Quota(RECIPIENTS_AT_ONCE);
    this.#pending = new Map([...earlier].filter(([, { sinceMs }]) => sinceMs >= askedMs));
    for (const { key, value: message } of rows as Row<DurableRecord>[]) {
      const pending = earlier.get(key);
      if (!pending || pending.message.version < message.version) {
        this.add(message);
        continue;
      }
      this.#pending.set(key, pending);
      if (steadyMs - pending.nudgedMs < TIMES.pollMs - TIMES.retryMs) continue;
      pending.nudgedMs = steadyMs;
      this.#nudge(pending.message);
      if (pending.message.version !== message.version || message.stage === "orphaned") continue;
      if (isTaskOutcome(message)) {
        if (steadyMs - pending.sinceMs >= TIMES.taskMs) expired.push(message);
        continue;
      }
      // A service always exists, and is never offline.
      if (isServiceId(recipientOf(message))) continue;
      const group = overdue.get(recipientOf(message));
      if (group) group.push(pending);
      else if (checks.admit(chargedFor(message))) overdue.set(recipientOf(message), [pending]);
    }
    this.quota = new Quota(LIMITS.durablePerRegion);
    for (const { message } of this.#pending.values()) this.quota.add(chargedFor(message), 1);
    if (overdue.size > 0 && this.#calls === 0) this.#checkRecipients([...overdue], steadyMs);
    if (expired.length > 0) this.#commit(expired.map(removeDurable));
  }

  #nudge(message: DurableRecord): void {
    if (isTaskOutcome(message)) this.#shard.messages.take(message.result);
    else if (message.stage === "orphaned") this.#shard.durable.orphaned(message.key);
    else this.#shard.messages.nudge(recipientOf(message), message.key, chargedFor(message));
  }

  #checkRecipients(overdue: readonly [Id, Pending[]][], steadyMs: number): void {
    const { context } = this.#shard;
    const check = (rows: (Row | undefined)[]): void => {
      this.#calls--;
      overdue.forEach(([id, group], index) => {
        const row = rows[index];
        if (row?.indexKey === indexKeyOf.offline) this.#putAside(row, group);
        const lost = row || context.lastSeen(id) ? [] : group.filter(({ sinceMs }) => steadyMs - sinceMs >= ABSENT_MS);
        if (lost.length > 0) this.#turnBack(id, lost);
      });
    };
    this.#calls++;
    const keys = overdue.map(([id]) => keyOf.entity(id));
    context.store.read(keys, check, this.#isHeld);
  }

  /** The player's hop goes up, so that a login which has not seen these messages fails and looks again. */
  #putAside({ version, value }: Row, group: readonly Pending[]): void {
    const record = value as BaseRecord;
    const player = putEntity({ ...record, hop: record.hop + 1 }, indexKeyOf.offline, version);
    const aside = (message: DurableRecord): Change => moveDurable(message, indexKeyOf.offlineMessages(record.id));
    const changes = group.flatMap(({ message }) => (message.request ? this.#passBy(message, aside) : aside(message)));
    this.#commit([player, ...changes]);
  }

  #turnBack(id: Id, group: readonly Pending[]): void {
    const shard = this.#shard;
    const changes = group.flatMap(({ message }) => {
      if (message.request) return this.#passBy(message, removeDurable);
      if (message.stage === "sent") return turnBack(shard, message, "its target does not exist");
      return message.stage === "returned"
        ? moveDurable(message, indexKeyOf.outbox(shard.id), "orphaned")
        : removeDurable(message);
    });
    this.#commit([{ key: keyOf.entity(id), expect: null }, ...changes]);
  }

  /**
   * For a request whose recipient is offline or gone. One that has no outcome yet fails. Otherwise the outcome goes straight
   * on to whoever waits behind the recipient, and `dispose` says what becomes of the row.
   */
  #passBy(message: DurableRecord, dispose: (message: DurableRecord) => Change): Change[] {
    const shard = this.#shard;
    const { caller, ...request } = message.request!;
    if (!request.outcome) return [answerDurable(shard, message, { ok: false, error: "gone" })];
    const next = outcomeFor(shard, caller, request.outcome);
    return [dispose({ ...message, request }), ...(next ? [insertDurable(shard, next)] : [])];
  }

  /** Whatever the outcome, the next listing shows what is left to do. */
  #commit(changes: readonly Change[]): void {
    const { context, arrivals } = this.#shard;
    const done = (conflicts: string[], retried: boolean): void => {
      this.#calls--;
      // A retry may have met its own first attempt, and a dead letter is better reported twice than never.
      if (conflicts.length === 0 || retried) reportDeadLetters(context.host, changes);
      arrivals.notify();
    };
    this.#calls++;
    context.store.commit(changes, done, this.#isHeld);
  }
}

function chargedFor({ originator, from }: DurableRecord): Id {
  return originator ?? from;
}
