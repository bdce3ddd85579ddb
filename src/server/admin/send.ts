import { InputError, messageOf, quote } from "../../base/errors.ts";
import { type Id, isId, isServiceId } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { checkKeys, choices } from "../../base/options.ts";
import type { SendOptions } from "../../game/admin.ts";
import { type Catalog, type EntityType, typeOfEntity } from "../../game/catalog.ts";
import type { Change } from "../../ports/store.ts";
import { AT_ONCE, putAlarm } from "../../protocol/rows/alarms.ts";
import { type BaseRecord, putEntity } from "../../protocol/rows/entities.ts";
import {
  ADMIN_SENDER,
  type DurableRecord,
  indexKeyOf,
  keyOf,
  recipientOf,
  regionOfIndexKey,
} from "../../protocol/rows/rows.ts";
import { homeShardOf, serviceShardFor } from "../../protocol/rows/services.ts";
import { checkWithin } from "../../schema/containers.ts";
import type { Plain } from "../../schema/field.ts";
import { type AdminContext, NotFoundError, OutdatedError } from "./context.ts";

/** The type of the player, persistent entity or service that has this id. */
export function storedTypeOf(catalog: Catalog, id: unknown): EntityType {
  const type = isId(id) && typeOfEntity(catalog, id);
  if (!type || type.isService !== isServiceId(id)) {
    throw new InputError(`${quote(id)} is not the id of one of the game's entities or services`);
  }
  if (!type.stored) throw new InputError(`${type.name} is not persistent, so the admin object cannot reach it`);
  return type;
}

export function adminMessage(key: string, to: Id, name: string, payload: Plain): DurableRecord {
  return { key, stage: "sent", version: 0, from: ADMIN_SENDER, to, name, payload };
}

export function insertMessage(message: DurableRecord, indexKey: string): Change {
  return { key: message.key, expect: null, put: { indexKey, version: "0", value: message } };
}

/** The alarm that has a shard deliver a message in its outbox, even if the shard is asleep and hears nothing on the bus. */
export function alarmFor({ host }: AdminContext, shard: string, { key }: DurableRecord): Change {
  return putAlarm(`admin.${host.secret()}`, AT_ONCE, { region: shard, keys: [key] });
}

export function postTo(context: AdminContext, shard: string, message: DurableRecord): Change[] {
  return [insertMessage(message, indexKeyOf.outbox(shard)), alarmFor(context, shard, message)];
}

/** Saves a message that has been stored the wait for its shard's next poll. */
export function nudge(context: AdminContext, shard: string, message: DurableRecord): void {
  const result = {
    kind: "nudge",
    key: message.key,
    to: recipientOf(message),
    hops: 0,
    originator: ADMIN_SENDER,
  } as const;
  context.tell({ kind: "outcome", region: shard, result });
}

/** Stores durable messages that come from outside the world. */
export class AdminSender {
  readonly #context: AdminContext;
  /** The last send to each entity. Each send to an offline player rewrites its row, so they take turns. */
  readonly #latest = new Map<Id, Promise<unknown>>();

  constructor(context: AdminContext) {
    this.#context = context;
  }

  async send(to: Id | null, name: string, given: unknown = {}, options: SendOptions = {}): Promise<boolean> {
    const { rules, host } = this.#context;
    if (to === null) throw new NotFoundError(`the target of the message ${quote(name)} is null`);
    const payload = checkPayload(storedTypeOf(rules.catalog, to), name, given);
    const once = checkOnce(options);
    const message = adminMessage(keyOf.durable(`admin.${host.secret()}`), to, name, payload);
    // The key is hashed because it may hold the id of a user, and must outlast that user.
    const store = (): Promise<boolean> => this.#store(message, once === undefined ? null : keyOf.once(host.hash(once)));
    if (isServiceId(to)) return store();
    const turn = this.#latest.get(to)?.then(store, store) ?? store();
    this.#latest.set(to, turn);
    return turn.finally(() => this.#latest.get(to) === turn && this.#latest.delete(to));
  }

  async #store(message: DurableRecord, onceKey: string | null): Promise<boolean> {
    try {
      return await this.#insert(message, onceKey, false);
    } catch (error) {
      if (!(error instanceof OutdatedError)) throw error;
      // A task or a route outlasts a deploy, and may already have taken a payment.
      return this.#insert(message, onceKey, true);
    }
  }

  /**
   * An outdated process knows neither the regions nor the target's row, so it leaves the delivery to a shard of services.
   * The message has that process's revision, and is migrated like any other.
   */
  async #insert(message: DurableRecord, onceKey: string | null, isOutdated: boolean): Promise<boolean> {
    const context = this.#context;
    const { to } = message;
    const home = homeShardOf(to);
    const put = { indexKey: indexKeyOf.once(context.host.now() + TIMES.onceKeyMs), version: message.key, value: null };
    const keys = [onceKey ?? message.key, ...(home ? [] : [keyOf.entity(to)])];
    for (;;) {
      const [used, row] = await context[isOutdated ? "readAnyRevision" : "read"](keys);
      // It may have been used by an attempt of this very send that only seemed to fail.
      if (used) return used.version === message.key;
      if (!home && !row) throw new NotFoundError(`there is no entity ${quote(to)}`);
      const shard = home ?? (isOutdated ? serviceShardFor(to) : regionOfIndexKey(row!.indexKey));
      const changes: Change[] = onceKey ? [{ key: onceKey, expect: null, put }] : [];
      if (shard === null) {
        // The player's hop goes up, so that a login which has not seen this message fails and looks again.
        const record = row!.value as BaseRecord;
        changes.push(putEntity({ ...record, hop: record.hop + 1 }, indexKeyOf.offline, row!.version));
        changes.push(insertMessage(message, indexKeyOf.offlineMessages(to)));
      } else changes.push(...postTo(context, shard, message), ...(row ? [{ key: row.key, expect: row.version }] : []));
      // Without a key, a retry could store a message again that has been delivered and deleted meanwhile.
      const conflicts = await context[isOutdated ? "commitAnyRevision" : "commit"](changes, onceKey ? undefined : 0);
      if (conflicts.length > 0) continue;
      if (shard !== null) nudge(context, shard, message);
      return true;
    }
  }
}

function checkPayload(type: EntityType, name: string, given: unknown): Plain {
  const codec = type.durable.get(name)?.codec;
  if (!codec) {
    throw new InputError(`${type.name} has no durable message ${quote(name)}; ${choices(type.durable.keys())}`);
  }
  try {
    return checkWithin(codec, given, name);
  } catch (error) {
    throw new InputError(`the payload does not fit: ${messageOf(error)}`);
  }
}

/** `{ once: order.id }` with a missing id must not pay at every repeat, so an undefined key is an error too. */
function checkOnce(options: SendOptions): string | undefined {
  checkKeys(options, ["once"], "the options of send");
  const { once } = options;
  if (!("once" in options)) return undefined;
  if (typeof once === "string" && once !== "" && once.length <= LIMITS.onceKeyLength && once.isWellFormed())
    return once;
  throw new InputError(`once must be text of 1 to ${LIMITS.onceKeyLength} characters, not ${quote(once)}`);
}
