import { compareVersions, type Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { Directory, Listing } from "../game/profiles.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Host } from "../ports/host.ts";
import type { ListingNews, Listings as Message } from "../protocol/cluster/membership.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import { sameValue } from "../schema/field.ts";
import type { Membership } from "./membership.ts";

/** A change is announced again this much later, in case it was lost. */
const REPEATS_MS = [1000, 4000];

interface Entry {
  readonly news: ListingNews;
  /** By this member's steady clock. The time in the news is another's, and only puts news in order. */
  readonly heardMs: number;
}

/** One member's copy of the directory. Whoever has a player announces it, so the store is not in the way of an answer. */
export class Presence {
  onChange: (id: Id) => void = () => {};
  readonly directory: Directory = {
    get: (id) => listingOf(this.#all.get(id ?? "")?.news),
    named: (name) => this.directory.get([...(this.#byName.get(String(name).toLowerCase()) ?? [])].sort()[0] ?? null),
    online: () => [...this.#all.values()].flatMap(({ news }) => (news.space === null ? [] : (listingOf(news) ?? []))),
  };
  readonly #host: Host;
  readonly #packets: PacketWriter;
  readonly #membership: Membership;
  readonly #address: string;
  /** In the order in which they were last announced. One that has left stays a while, to outrank late news. */
  readonly #all = new Map<string, Entry>();
  readonly #byName = new Map<string, Set<string>>();
  #due: ListingNews[] = [];
  readonly #repeats: Entry[][] = REPEATS_MS.map(() => []);
  #askAtMs = 0;

  constructor(host: Host, packets: PacketWriter, membership: Membership, address: string) {
    this.#host = host;
    this.#packets = packets;
    this.#membership = membership;
    this.#address = address;
  }

  /** Announces it, unless the same has been announced lately. */
  assert(claim: Omit<ListingNews, "ms">): void {
    const known = this.#all.get(claim.id);
    const heardMs = this.#host.steady();
    const same = known !== undefined && isSame(known.news, claim);
    if (same && heardMs - known.heardMs < TIMES.relistMs) return;
    const news = { ms: Math.max(this.#host.now(), (known?.news.ms ?? 0) + 1), ...claim };
    this.#take(news, heardMs);
    this.#due.push(news);
    for (const queue of same ? [] : this.#repeats) queue.push({ news, heardMs });
  }

  hear(from: string, { as, listings, agesMs }: Message): void {
    const steadyMs = this.#host.steady();
    if (as === "request") {
      const all = [...this.#all.values()];
      const whole = { listings: all.map(({ news }) => news), agesMs: all.map(({ heardMs }) => steadyMs - heardMs) };
      this.#packets.post(from, { kind: "listings", as: "whole", ...whole });
    }
    if (as === "whole") this.#askAtMs = Infinity;
    for (const [index, news] of listings.entries()) this.#take(news, steadyMs - (agesMs?.[index] ?? 0));
  }

  pump(steadyMs: number): void {
    this.#repeats.forEach((queue, index) => {
      const waiting = queue.findIndex(({ heardMs }) => steadyMs - heardMs < REPEATS_MS[index]!);
      for (const { news } of queue.splice(0, waiting < 0 ? queue.length : waiting)) this.#due.push(news);
    });
    if (this.#due.length > 0)
      this.#packets.post(EVERYONE, { kind: "listings", as: "news", listings: this.#due.splice(0) });
    for (const { news, heardMs } of this.#all.values()) {
      if (steadyMs - heardMs < TIMES.listingMs) break;
      this.#drop(news);
      if (news.profile) this.onChange(news.id);
    }
    this.#catchUp(steadyMs);
  }

  #catchUp(steadyMs: number): void {
    if (!this.#membership.hearsBus) this.#askAtMs = 0;
    if (!this.#membership.hearsBus || steadyMs < this.#askAtMs) return;
    const eldest = this.#membership.workers.find((worker) => worker !== this.#address);
    if (!eldest) return;
    this.#askAtMs = steadyMs + TIMES.pollMs;
    this.#packets.post(eldest, { kind: "listings", as: "request", listings: [] });
  }

  #take(news: ListingNews, heardMs: number): void {
    const known = this.#all.get(news.id)?.news;
    if (known && (compareVersions(news, known) || news.ms - known.ms) <= 0) return;
    if (known) this.#drop(known);
    this.#all.set(news.id, { news, heardMs });
    const name = nameOf(news);
    if (name !== null) this.#byName.set(name, (this.#byName.get(name) ?? new Set<string>()).add(news.id));
    if (!sameValue(news.profile, known?.profile ?? null)) this.onChange(news.id);
  }

  #drop(news: ListingNews): void {
    const name = nameOf(news);
    this.#all.delete(news.id);
    if (name === null) return;
    const ids = this.#byName.get(name)!;
    ids.delete(news.id);
    if (ids.size === 0) this.#byName.delete(name);
  }
}

function isSame(a: ListingNews, b: Omit<ListingNews, "ms">): boolean {
  return a.generation === b.generation && a.space === b.space && sameValue(a.profile, b.profile);
}

/** Another world's players cannot pass for this one's. */
function nameOf({ profile, space }: ListingNews): string | null {
  return profile && space !== null ? profile.name.toLowerCase() : null;
}

function listingOf(news: ListingNews | undefined): Listing | undefined {
  return news?.profile ? { id: news.id, ...news.profile, space: news.space } : undefined;
}
