import type { Id } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { keyOf, type MailRecord, moveMail, recipientOf, removeMail, shelfOf } from "../protocol/rows.ts";
import type { Plain } from "../schema/field.ts";
import { typeOfEntity } from "../world/catalog.ts";
import { hurry } from "./arrivals.ts";
import { Courier, wantsReceipt } from "./courier.ts";
import type { Entity } from "./entity.ts";
import { keep } from "./natives.ts";
import type { Region } from "./region.ts";
import { runHandler } from "./run.ts";

const READS_AT_ONCE = 1024;

/**
 * Durable messages, at their two ends. A sender's commit inserts the row, and its recipient's commit changes or
 * deletes it. A nudge is only a reason to read that row: what the row says decides.
 */
export class Mail {
  readonly courier: Courier;
  readonly #region: Region;
  /** By key: the entities that have been nudged, and the rows that have been read for the next tick. */
  readonly #nudged = new Map<string, Entity>();
  #ready: { mail: MailRecord; entity: Entity }[] = [];
  #reading = false;
  /** Handled, though the store may not say so yet. */
  readonly #handled = new Set<string>();

  constructor(region: Region) {
    this.#region = region;
    this.courier = new Courier(region);
  }

  /** Whether it has rows to read or handle. */
  get busy(): boolean {
    return this.#nudged.size + this.#ready.length > 0 || this.#reading;
  }

  hasRoom(sender: Entity): boolean {
    return this.#region.ledgerOf(sender).size + this.courier.size < LIMITS.durablePerRegion;
  }

  send(sender: Entity, to: Id, name: string, payload: Plain): void {
    const region = this.#region;
    const key = keyOf.mail(region.site.mint("mail"));
    const mail: MailRecord = { key, stage: "sent", version: 0, from: sender.id, to, name, payload };
    const ledger = region.ledgerOf(sender);
    ledger.changes.push({ key, expect: null, put: { shelf: shelfOf.post(region.id), tag: "0", value: mail } });
    ledger.afterwards.push(() => this.courier.carry(mail));
    region.touch(sender);
  }

  nudged(entity: Entity, key: string): void {
    const region = this.#region;
    if (entity.stored) {
      this.#nudged.set(key, entity);
      return;
    }
    // Only an entity with a row can take it.
    keep(region, entity);
    region.hurried = true;
    region.ledger.afterwards.push(() => region.letters.take({ kind: "nudge", key, to: entity.id, hops: 0 }));
  }

  deliver(): void {
    if (this.#ready.length > 0) for (const { mail, entity } of this.#ready.splice(0)) this.#open(entity, mail);
    if (this.#nudged.size > 0 && !this.#reading) this.#read();
  }

  /** One read at a time, and none of a handled row, so that no answer is older than the commit that settled it. */
  #read(): void {
    const region = this.#region;
    const asked: [string, Entity][] = [];
    for (const [key, entity] of this.#nudged) {
      if (entity.present && entity.hold) hurry(region, entity.hold);
      else if (asked.length < READS_AT_ONCE) {
        this.#nudged.delete(key);
        if (!entity.present) region.letters.take({ kind: "nudge", key, to: entity.id, hops: 0 });
        else if (!this.#handled.has(key)) asked.push([key, entity]);
      }
    }
    if (asked.length === 0) return;
    this.#reading = true;
    const keys = asked.flatMap(([key, { id }]) => [key, keyOf.entity(id)]);
    region.site.host.read(keys, (rows) => {
      this.#reading = false;
      asked.forEach(([, entity], index) => {
        const mail = rows?.[2 * index]?.value as MailRecord | undefined;
        // Until the entity has a row, a courier may be returning the message.
        if (mail && rows?.[2 * index + 1] && recipientOf(mail) === entity.id) this.#ready.push({ mail, entity });
      });
    });
  }

  #open(entity: Entity, mail: MailRecord): void {
    const region = this.#region;
    const { key, stage, to, name } = mail;
    if (!entity.present) {
      region.letters.take({ kind: "nudge", key, to: entity.id, hops: 0 });
      return;
    }
    const { rules, host } = region.site;
    const payload = typeOfEntity(rules.catalog, to)?.durable.get(name)?.codec.check(mail.payload) ?? mail.payload;
    region.trace("mail", entity, `${key} ${stage}`);
    region.touch(entity);
    const done =
      stage === "sent"
        ? runHandler(region, entity, entity.behaviour.messages?.[name], `messages.${name}`, payload)
        : runHandler(region, entity, entity.behaviour[stage], stage, { to, name, payload });
    const next = done ? "delivered" : "returned";
    const goesBack = stage === "sent" && wantsReceipt(rules, mail, next);
    const change = goesBack ? moveMail(mail, shelfOf.post(region.id), next) : removeMail(mail);
    if (!done && !goesBack && stage !== "delivered") host.count("durable_dropped");
    this.#handled.add(key);
    region.ledger.changes.push(change);
    region.ledger.afterwards.push(() => {
      this.#handled.delete(key);
      if (change.put) this.courier.carry(change.put.value as MailRecord);
    });
  }
}
