import { type Id, typeOfId } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { Rules } from "../game/rules.ts";
import type { Host } from "../ports/host.ts";
import type { Change, Row } from "../ports/store.ts";
import { type EntityRecord, putEntity } from "../protocol/rows/entities.ts";
import {
  type DurableRecord,
  indexKeyOf,
  keyOf,
  moveDurable,
  recipientOf,
  removeDurable,
  toDeadLetter,
} from "../protocol/rows/rows.ts";
import type { Region } from "./region.ts";

interface Carried {
  readonly mail: DurableRecord;
  readonly sinceMs: number;
  nudgedMs: number;
}

/** An entity that has only just been spawned has no row yet, so a missing row must stay missing for this long. */
const ABSENT_MS = 2000;
const RECIPIENTS_AT_ONCE = 256;

export function wantsReceipt({ world }: Rules, mail: DurableRecord, stage: "delivered" | "returned"): boolean {
  return world.behaviours.get(typeOfId(mail.from))?.[stage] !== undefined;
}

/** For a message that could not be taken: it goes back to its sender if that can take it, or else becomes a dead letter. */
export function turnBack({ site, indexKeys, nowMs }: Region, mail: DurableRecord, reason: string): Change {
  if (mail.stage !== "sent") return toDeadLetter(mail, reason, nowMs);
  if (wantsReceipt(site.rules, mail, "returned")) return moveDurable({ ...mail, reason }, indexKeys.post, "returned");
  return toDeadLetter({ ...mail, reason }, "its sender has no returned handler", nowMs);
}

export function reportDeadLetters(host: Host, changes: readonly Change[]): void {
  for (const { put } of changes) {
    if (put?.indexKey !== indexKeyOf.deadLetters) continue;
    const { key, from, to, name, reason } = put.value as DurableRecord;
    host.count("durable_dropped");
    host.log("error", `the durable message ${name} is kept as a dead letter: ${reason}`, { key, from, to });
  }
}

/**
 * Sees the durable messages on a region's shelf to their recipients. It nudges until the row is gone, puts it by for an
 * offline player, or turns it round. Each of its commits is conditional on all that it read, so it needs no epoch.
 */
export class Courier {
  readonly #region: Region;
  #carried = new Map<string, Carried>();
  #checking = false;

  constructor(region: Region) {
    this.#region = region;
  }

  get size(): number {
    return this.#carried.size;
  }

  carry(mail: DurableRecord): void {
    const steadyMs = this.#region.site.host.steady();
    this.#carried.set(mail.key, { mail, sinceMs: steadyMs, nudgedMs: steadyMs });
    this.#nudge(mail);
  }

  /** Takes all that was on the shelf at some moment since `askedMs`. */
  listed(rows: readonly Row[], askedMs: number): void {
    if (rows.length + this.#carried.size === 0) return;
    const steadyMs = this.#region.site.host.steady();
    const earlier = this.#carried;
    const overdue = new Map<Id, Carried[]>();
    this.#carried = new Map([...earlier].filter(([, { sinceMs }]) => sinceMs >= askedMs));
    for (const { key, value } of rows) {
      const mail = value as DurableRecord;
      const carried = earlier.get(key);
      if (!carried || carried.mail.version < mail.version) {
        this.carry(mail);
        continue;
      }
      this.#carried.set(key, carried);
      if (steadyMs - carried.nudgedMs < TIMES.pollMs - TIMES.retryMs) continue;
      carried.nudgedMs = steadyMs;
      this.#nudge(carried.mail);
      if (carried.mail.version !== mail.version || mail.stage === "orphaned") continue;
      const group = overdue.get(recipientOf(mail));
      if (group) group.push(carried);
      else if (overdue.size < RECIPIENTS_AT_ONCE) overdue.set(recipientOf(mail), [carried]);
    }
    if (overdue.size > 0 && !this.#checking) this.#check([...overdue], steadyMs);
  }

  #nudge(mail: DurableRecord): void {
    if (mail.stage === "orphaned") this.#region.mail.orphaned(mail.key);
    else this.#region.letters.take({ kind: "nudge", key: mail.key, to: recipientOf(mail), hops: 0 });
  }

  #check(overdue: readonly [Id, Carried[]][], steadyMs: number): void {
    const { host, replica } = this.#region.site;
    this.#checking = true;
    const keys = overdue.map(([id]) => keyOf.entity(id));
    host.read(keys, (rows) => {
      this.#checking = false;
      if (!rows) return;
      overdue.forEach(([id, group], index) => {
        const row = rows[index];
        if (row?.indexKey === indexKeyOf.offline) this.#keep(row, group);
        const lost =
          row || replica.mirrors.has(id) ? [] : group.filter(({ sinceMs }) => steadyMs - sinceMs >= ABSENT_MS);
        if (lost.length > 0) this.#turnBack(id, lost);
      });
    });
  }

  /** The player's hop goes up, so that a login which has not seen these messages fails and looks again. */
  #keep({ version, value }: Row, group: readonly Carried[]): void {
    const record = value as EntityRecord;
    const player = putEntity({ ...record, hop: record.hop + 1 }, indexKeyOf.offline, version);
    this.#commit([player, ...group.map(({ mail }) => moveDurable(mail, indexKeyOf.kept(record.id)))]);
  }

  #turnBack(id: Id, group: readonly Carried[]): void {
    const region = this.#region;
    const changes = group.map(({ mail }) => {
      if (mail.stage === "sent") return turnBack(region, mail, "its target does not exist");
      return mail.stage === "returned" ? moveDurable(mail, region.indexKeys.post, "orphaned") : removeDurable(mail);
    });
    this.#commit([{ key: keyOf.entity(id), expect: null }, ...changes]);
  }

  /** Whatever the outcome, the next listing shows what is left to do. */
  #commit(changes: readonly Change[]): void {
    const { host } = this.#region.site;
    host.commit(changes, (conflicts) => {
      // One of unknown outcome may have landed, and a dead letter is better reported twice than never.
      if (!conflicts?.length) reportDeadLetters(host, changes);
      this.#region.fetching = true;
    });
  }
}
