import { TIMES } from "../base/limits.ts";
import type { Host } from "../ports/host.ts";
import { byKey, type Row } from "../ports/store.ts";
import { keyOf, type RegionRecord, regionOfShelf } from "../protocol/rows.ts";
import { hasTaken, takeShelved } from "../region/arrivals.ts";
import { abandon } from "../region/commits.ts";
import type { Region } from "../region/region.ts";

type Listing = ReadonlyMap<string, readonly Row[]>;

/** A handoff or a login tells the region of its row. Those of `populate`, and any whose word is lost, may wait this long. */
const ROUND_MS = 3000;

/**
 * Reads what the store has for a worker's regions, all in one call: at once for any that asks, at each poll for those that
 * carry durable messages, and once a round for all.
 */
export class Shelves {
  readonly #host: Host;
  #reading = false;
  #pollMs = -Infinity;
  /** After a read that failed, the next poll is of all. */
  #roundMs = -Infinity;

  constructor(host: Host) {
    this.#host = host;
  }

  pump(held: ReadonlyMap<string, Region>): void {
    if (this.#reading) return;
    const host = this.#host;
    const askedMs = host.steady();
    const poll = askedMs - this.#pollMs >= TIMES.pollMs;
    if (poll) this.#pollMs = askedMs;
    const all = poll && askedMs - this.#roundMs >= ROUND_MS;
    if (all) this.#roundMs = askedMs;
    const regions: Region[] = [];
    for (const region of held.values()) {
      if (all || region.fetching || (poll && region.mail.courier.size > 0)) regions.push(region);
    }
    if (regions.length === 0) return;
    for (const region of regions) region.fetching = false;
    this.#reading = true;
    const shelves = regions.flatMap(({ shelves: { arrivals, post } }) => [arrivals, post]);
    const listed = (rows: Row[] | null): void => {
      if (rows) this.#check(regions, byShelf(rows), askedMs);
      else [this.#reading, this.#roundMs] = [false, -Infinity];
    };
    host.list(shelves, listed, (shelf, key) => hasTaken(held.get(regionOfShelf(shelf)!), key));
  }

  /**
   * A region's own row is read second: if it is still this worker's, it was so when it was listed. That is not asked of
   * one that has nothing to take, and whose commits would show a takeover anyway.
   */
  #check(regions: readonly Region[], shelves: Listing, askedMs: number): void {
    const host = this.#host;
    const doubtful: Region[] = [];
    for (const region of regions) {
      const bare = !shelves.has(region.shelves.arrivals) && !shelves.has(region.shelves.post);
      if (bare && askedMs - region.landedMs < TIMES.pollMs) deliver(region, shelves, askedMs);
      else doubtful.push(region);
    }
    this.#reading = doubtful.length > 0;
    if (!this.#reading) return;
    const keys = doubtful.map(({ id }) => keyOf.region(id));
    host.read(keys, (owners) => {
      this.#reading = false;
      if (!owners || host.steady() - askedMs >= TIMES.staleMs) {
        this.#roundMs = -Infinity;
        return;
      }
      doubtful.forEach((region, index) => {
        const owner = owners[index]?.value as RegionRecord | undefined;
        if (owner?.epoch !== region.record.epoch || owner.worker !== region.site.address) abandon(region);
        deliver(region, shelves, askedMs);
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

function deliver(region: Region, shelves: Listing, askedMs: number): void {
  if (region.phase === "closed") return;
  takeShelved(region, shelves.get(region.shelves.arrivals) ?? [], askedMs);
  region.mail.courier.listed(shelves.get(region.shelves.post) ?? [], askedMs);
}
