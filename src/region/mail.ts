import { type Id, nobodyOf, typeOfId } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { typeOfEntity } from "../game/catalog.ts";
import type { Rules } from "../game/rules.ts";
import type { Change } from "../ports/store.ts";
import { putAlarm } from "../protocol/rows/alarms.ts";
import {
  type DurableRecord,
  indexKeyOf,
  keyOf,
  moveDurable,
  recipientOf,
  removeDurable,
  toDeadLetter,
} from "../protocol/rows/rows.ts";
import type { Plain } from "../schema/field.ts";
import { hurry } from "./arrivals.ts";
import { Courier, reportDeadLetters, turnBack, wantsReceipt } from "./courier.ts";
import type { RegionEntity } from "./entity.ts";
import { keep } from "./natives.ts";
import { homeOfOrphan, returnToDespawned } from "./orphans.ts";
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
  /** By key: the entities that have been nudged, with null for an orphaned message, and the rows that have been read for the next tick. */
  readonly #nudged = new Map<string, RegionEntity | null>();
  #ready: { mail: DurableRecord; entity: RegionEntity | null }[] = [];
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

  hasRoom(sender: RegionEntity): boolean {
    return this.#region.ledgerOf(sender).size + this.courier.size < LIMITS.durablePerRegion;
  }

  send(sender: RegionEntity, to: Id, name: string, payload: Plain, despawning: boolean): void {
    const region = this.#region;
    const key = keyOf.mail(region.site.mint("mail"));
    const { x, y, z, heading } = sender.body;
    const origin = { at: { space: sender.space, x, y, z, heading }, state: despawning ? sender.state : null };
    const mail: DurableRecord = {
      key,
      stage: "sent",
      version: 0,
      from: sender.id,
      to,
      name,
      payload,
      ...(sender.behaviour.returned && { sender: origin }),
    };
    const ledger = region.ledgerOf(sender);
    ledger.changes.push({
      key,
      expect: null,
      put: { indexKey: indexKeyOf.post(region.id), version: "0", value: mail },
    });
    ledger.afterwards.push(() => this.courier.carry(mail));
    region.touch(sender);
  }

  nudged(entity: RegionEntity, key: string): void {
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

  /** For a message on this region's shelf whose sender has despawned. */
  orphaned(key: string): void {
    this.#nudged.set(key, null);
    this.#region.corresponding = true;
  }

  deliver(): void {
    for (const { mail, entity } of this.#ready.splice(0)) {
      if (entity) this.#open(entity, mail);
      else this.#openOrphan(mail);
    }
    if (this.#nudged.size > 0 && !this.#reading) this.#read();
  }

  /** One read at a time, and none of a handled row, so that no answer is older than the commit that settled it. */
  #read(): void {
    const region = this.#region;
    const asked: [string, RegionEntity | null][] = [];
    for (const [key, entity] of this.#nudged) {
      if (entity?.present && entity.hold) hurry(region, entity.hold);
      else if (asked.length < READS_AT_ONCE) {
        this.#nudged.delete(key);
        if (entity && !entity.present) region.letters.take({ kind: "nudge", key, to: entity.id, hops: 0 });
        else if (!this.#handled.has(key)) asked.push([key, entity]);
      }
    }
    if (asked.length === 0) return;
    this.#reading = true;
    const keys = asked.flatMap(([key, entity]) => [key, keyOf.entity(entity?.id ?? "")]);
    region.site.host.read(keys, (rows) => {
      this.#reading = false;
      asked.forEach(([, entity], index) => {
        const row = rows?.[2 * index];
        const mail = row?.value as DurableRecord | undefined;
        if (!mail || mail.stage === "dead") return;
        // Until the entity has a row, a courier may be returning the message.
        const isDue = entity
          ? rows?.[2 * index + 1] && recipientOf(mail) === entity.id && mail.stage !== "orphaned"
          : row?.indexKey === region.indexKeys.post && mail.stage === "orphaned";
        if (isDue) this.#ready.push({ mail, entity });
      });
    });
  }

  #open(entity: RegionEntity, mail: DurableRecord): void {
    const region = this.#region;
    const { key, stage, name } = mail;
    if (!entity.present) {
      region.letters.take({ kind: "nudge", key, to: entity.id, hops: 0 });
      return;
    }
    const { rules } = region.site;
    const receipt = receiptOf(rules, mail);
    region.trace("mail", entity, `${key} ${stage}`);
    region.touch(entity);
    const [handler, where, argument] =
      stage === "sent"
        ? [entity.behaviour.messages?.[name], `messages.${name}`, receipt.payload]
        : [entity.behaviour[stage as "delivered" | "returned"], stage, receipt];
    const done = runHandler(region, entity, handler, where, argument);
    const failure = `${entity.type.name}.${where} ${handler ? "failed" : "has no handler"}`;
    if (done && stage === "sent" && wantsReceipt(rules, mail, "delivered")) {
      this.#settle(moveDurable(mail, region.indexKeys.post, "delivered"));
    } else this.#settle(done || stage === "delivered" ? removeDurable(mail) : turnBack(region, mail, failure));
  }

  #openOrphan(mail: DurableRecord): void {
    const region = this.#region;
    const { site, nowMs } = region;
    const home = homeOfOrphan(site.rules, mail);
    if (home && home.region !== region.id) {
      const alarm = putAlarm(site.mint("alarm"), nowMs, { region: home.region, keys: [mail.key] });
      this.#settle(moveDurable(mail, indexKeyOf.post(home.region)), alarm);
      return;
    }
    const failure =
      home && !region.condemned
        ? returnToDespawned(region, mail, home.at, receiptOf(site.rules, mail))
        : "its sender has despawned, and its place is gone";
    this.#settle(failure === null ? removeDurable(mail) : toDeadLetter(mail, failure, nowMs));
  }

  /** Puts what has become of a message into the commit that has the effects of its handler. */
  #settle(change: Change, ...more: Change[]): void {
    const region = this.#region;
    this.#handled.add(change.key);
    region.ledger.changes.push(change, ...more);
    region.ledger.afterwards.push(() => {
      this.#handled.delete(change.key);
      reportDeadLetters(region.site.host, [change]);
      if (change.put?.indexKey === region.indexKeys.post) this.courier.carry(change.put.value as DurableRecord);
    });
  }
}

function receiptOf(
  { catalog }: Rules,
  { to, name, payload }: DurableRecord,
): { to: Id | null; name: string; payload: Plain } {
  const copy = typeOfEntity(catalog, to)?.durable.get(name)?.codec.check(payload) ?? payload;
  return { to: to === nobodyOf(typeOfId(to)) ? null : to, name, payload: copy };
}
