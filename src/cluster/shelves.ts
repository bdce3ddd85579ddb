import { TIMES } from "../base/limits.ts";
import type { Host } from "../ports/host.ts";
import { byKey, type Row } from "../ports/store.ts";
import { keyOf, type RegionRecord, regionOfShelf } from "../protocol/rows.ts";
import { hasTaken, takeShelved } from "../region/arrivals.ts";
import { abandon } from "../region/commits.ts";
import type { Region } from "../region/region.ts";

type Listing = ReadonlyMap<string, readonly Row[]>;

/** What a listing had for one region. */
interface Delivery {
  readonly region: Region;
  readonly arrivals: readonly Row[];
  readonly post: readonly Row[];
}

/** Reads what the store has for a worker's regions, all in one call: each second, and at once for any that asks. */
export class Shelves {
  readonly #host: Host;
  #reading = false;
  #pollMs = -Infinity;

  constructor(host: Host) {
    this.#host = host;
  }

  pump(held: ReadonlyMap<string, Region>): void {
    if (this.#reading) return;
    const host = this.#host;
    const askedMs = host.steady();
    const all = askedMs - this.#pollMs >= TIMES.pollMs;
    if (all) this.#pollMs = askedMs;
    const regions: Region[] = [];
    for (const region of held.values()) if (all || region.fetching) regions.push(region);
    if (regions.length === 0) return;
    for (const region of regions) region.fetching = false;
    this.#reading = true;
    const shelves = regions.flatMap(({ shelves: { arrivals, post } }) => [arrivals, post]);
    const listed = (rows: Row[] | null): void => {
      if (rows) this.#check(regions, byShelf(rows), askedMs);
      else this.#reading = false;
    };
    host.list(shelves, listed, (shelf, key) => hasTaken(held.get(regionOfShelf(shelf)!), shelf, key));
  }

  /**
   * A region's own row is read second: if it is still this worker's, it was so when it was listed. That is not asked of
   * one that has nothing to take, and whose commits would show a takeover anyway.
   */
  #check(regions: readonly Region[], shelves: Listing, askedMs: number): void {
    const host = this.#host;
    const doubtful: Delivery[] = [];
    for (const region of regions) {
      const arrivals = shelves.get(region.shelves.arrivals) ?? [];
      const post = shelves.get(region.shelves.post) ?? [];
      const bare = arrivals.length + post.length === 0;
      if (bare && askedMs - region.landedMs < TIMES.pollMs) deliver({ region, arrivals, post }, askedMs);
      else doubtful.push({ region, arrivals, post });
    }
    this.#reading = doubtful.length > 0;
    if (!this.#reading) return;
    const keys = doubtful.map(({ region }) => keyOf.region(region.id));
    host.read(keys, (owners) => {
      this.#reading = false;
      if (!owners || host.steady() - askedMs >= TIMES.staleMs) return;
      doubtful.forEach((delivery, index) => {
        const { region } = delivery;
        const owner = owners[index]?.value as RegionRecord | undefined;
        if (owner?.epoch !== region.record.epoch || owner.worker !== region.site.address) abandon(region);
        deliver(delivery, askedMs);
      });
    });
  }
}

function byShelf(rows: Row[]): Listing {
  const shelves = new Map<string, Row[]>();
  for (const row of rows.sort(byKey)) {
    if (!shelves.has(row.shelf)) shelves.set(row.shelf, []);
    shelves.get(row.shelf)!.push(row);
  }
  return shelves;
}

function deliver({ region, arrivals, post }: Delivery, askedMs: number): void {
  if (region.phase === "closed") return;
  takeShelved(region, arrivals, askedMs);
  region.mail.courier.listed(post, askedMs);
}
