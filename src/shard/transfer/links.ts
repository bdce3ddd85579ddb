import type { Id } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { Quota } from "../../base/quota.ts";
import { hashText } from "../../base/random.ts";
import type { Items, LinkItem, Taken } from "../../protocol/cluster/shard.ts";
import type { Parked } from "../../protocol/rows/rows.ts";
import type { ShardContext } from "../context.ts";

type LinkContext = Pick<ShardContext, "host" | "reach" | "tell">;

interface Outgoing {
  /** The incarnation of the other shard that the items are for. */
  life: number | null;
  /** The number of the first of `items`. */
  first: number;
  items: LinkItem[];
  readonly quota: Quota;
  /** How many of them may have been taken. */
  sent: number;
  sentMs: number;
  /** The epoch of the shard when they were last sent. After a move, they are sent again at once. */
  epoch: number;
}

const ITEMS_PER_RESEND = 1024;

/**
 * Carries offers and messages to other shards, once each and in order. A link joins two incarnations of shards, so it ends
 * when either shard is recovered after a crash.
 */
export class Links {
  readonly #context: LinkContext;
  readonly #shard: string;
  readonly #life: number;
  readonly #outgoing = new Map<string, Outgoing>();
  readonly #incoming = new Map<string, { life: number; taken: number }>();
  /** The links that have unacknowledged items, and the shards that are owed an acknowledgement. */
  readonly #busy = new Map<string, Outgoing>();
  readonly #owed = new Set<string>();
  /** Counts all items ever sent, so that a link which was forgotten begins again above every number that it had. */
  #issued = 0;

  constructor(context: LinkContext, shard: string, life: number) {
    this.#context = context;
    this.#shard = shard;
    this.#life = life;
  }

  get idle(): boolean {
    return this.#busy.size + this.#owed.size === 0;
  }

  get queued(): number {
    return [...this.#busy.values()].reduce((sum, { items }) => sum + items.length, 0);
  }

  /** Whether the originator has used up its share of the link. */
  isFull(to: string, originator: string): boolean {
    return this.#busy.get(to)?.quota.hasRoom(originator) === false;
  }

  send(to: string, item: LinkItem): void {
    const link = this.#outgoing.get(to) ?? {
      life: null,
      first: this.#issued + 1,
      items: [],
      quota: new Quota(LIMITS.itemsPerLink),
      sent: 0,
      sentMs: 0,
      epoch: 0,
    };
    this.#issued++;
    link.items.push(item);
    link.quota.add(originatorOf(item), 1);
    this.#busy.set(to, link);
    remember(this.#outgoing, to, link, this.#busy);
  }

  /** Gives the items that are new. */
  receive({ from, life, yours, floor, first, items }: Items): readonly LinkItem[] {
    let link = this.#incoming.get(from) ?? this.#incoming.get(aliasOf(from));
    if (yours !== this.#life || life < (link?.life ?? 0)) return [];
    if (link?.life !== life) link = { life, taken: 0 };
    link.taken = Math.max(link.taken, floor);
    this.#owed.add(from);
    remember(this.#incoming, from, link, this.#owed);
    const fresh = first > link.taken + 1 ? [] : items.slice(link.taken + 1 - first);
    link.taken += fresh.length;
    return fresh;
  }

  taken({ by, life, yours, count }: Taken): void {
    const link = this.#busy.get(by);
    if (link?.life !== life || yours !== this.#life || count < link.first) return;
    const done = count + 1 - link.first;
    link.sentMs = this.#context.host.steady();
    this.#dropFirst(by, link, done);
  }

  flush(steadyMs: number): void {
    if (this.idle) return;
    for (const from of this.#owed) {
      const { life, taken } = this.#incoming.get(from)!;
      this.#context.tell({ kind: "taken", region: from, by: this.#shard, life: this.#life, yours: life, count: taken });
    }
    if (this.#owed.size > 0) this.#owed.clear();
    for (const [to, link] of this.#busy) {
      const holder = this.#context.reach(to);
      if (!holder || holder.life < (link.life ?? 0)) continue;
      const { life, epoch } = holder;
      if (life !== link.life) this.#renew(to, link, life);
      if (link.sent === 0) link.sentMs = steadyMs;
      else if (epoch !== link.epoch || steadyMs - link.sentMs >= TIMES.retryMs) {
        link.sentMs = steadyMs;
        this.#transmit(to, link, 0, Math.min(link.sent, ITEMS_PER_RESEND));
      }
      this.#transmit(to, link, link.sent, link.items.length);
      link.sent = link.items.length;
      link.epoch = epoch;
    }
  }

  /** A stored link outlasts the shard at its other end, whose id may hold the id of a user. So an idle link has no name. */
  park(): Omit<Parked, "letters" | "heir"> {
    return {
      issued: this.#issued,
      outgoing: Array.from(this.#busy, ([to, { life, first, items, sent }]) => ({ to, life, first, items, sent })),
      incoming: Array.from(this.#incoming, ([from, { life, taken }]) => ({ from: aliasOf(from), life, taken })),
    };
  }

  unpark({ issued, outgoing, incoming }: Parked): void {
    this.#issued = issued;
    for (const { to, items, ...rest } of outgoing) {
      const link = { ...rest, items: [...items], quota: new Quota(LIMITS.itemsPerLink), sentMs: 0, epoch: 0 };
      for (const item of items) link.quota.add(originatorOf(item), 1);
      this.#outgoing.set(to, link);
      if (items.length > 0) this.#busy.set(to, link);
    }
    for (const { from, life, taken } of incoming) this.#incoming.set(from, { life, taken });
  }

  /** Items that an earlier incarnation may have taken are never sent again. A stored entity among them arrives by its row. */
  #renew(to: string, link: Outgoing, life: number): void {
    link.life = life;
    this.#dropFirst(to, link, link.sent);
  }

  #dropFirst(to: string, link: Outgoing, count: number): void {
    for (const item of link.items.splice(0, count)) link.quota.add(originatorOf(item), -1);
    link.first += count;
    link.sent -= count;
    if (link.items.length === 0) this.#busy.delete(to);
  }

  #transmit(to: string, { life, first, items }: Outgoing, start: number, end: number): void {
    if (start === end) return;
    this.#context.tell({
      kind: "items",
      region: to,
      from: this.#shard,
      life: this.#life,
      yours: life!,
      floor: first - 1,
      first: first + start,
      items: items.slice(start, end),
    });
  }
}

export function aliasOf(shard: string): string {
  return shard.startsWith("~") ? shard : `~${hashText(shard).toString(36)}.${hashText(shard, 1).toString(36)}`;
}

/** Whose share of a link or an inbox the item uses. */
export function originatorOf(item: LinkItem): Id {
  return item.kind === "offer" ? (item.record.originator ?? item.record.id) : (item.originator ?? item.to);
}

/** Forgets the links that have been idle longest, or a region beside which instances come and go would remember them all. */
function remember<T>(links: Map<string, T>, region: string, link: T, inUse: { has(region: string): boolean }): void {
  links.delete(region);
  links.set(region, link);
  for (const oldest of links.keys()) {
    if (links.size <= LIMITS.idleLinks) return;
    if (!inUse.has(oldest)) links.delete(oldest);
  }
}
