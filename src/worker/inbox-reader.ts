import { TIMES } from "../base/limits.ts";
import type { Host } from "../ports/host.ts";
import { byKey, type Row } from "../ports/store.ts";
import { keyOf, type RegionRecord, regionOfIndexKey } from "../protocol/rows/rows.ts";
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
    const indexKeys = regions.flatMap(({ indexKeys: { arrivals, post } }) => [arrivals, post]);
    const listed = (rows: Row[] | null): void => {
      if (rows) this.#check(regions, byShelf(rows), askedMs);
      else [this.#reading, this.#roundMs] = [false, -Infinity];
    };
    host.list(indexKeys, (rows) =>
      listed(rows?.filter(({ indexKey, key }) => !hasTaken(held.get(regionOfIndexKey(indexKey)!), key)) ?? null),
    );
  }

  /**
   * A region's own row is read second: if it is still this worker's, it was so when it was listed. That is not asked of
   * one that has nothing to take, and whose commits would show a takeover anyway.
   */
  #check(regions: readonly Region[], indexKeys: Listing, askedMs: number): void {
    const host = this.#host;
    const doubtful: Region[] = [];
    for (const region of regions) {
      const bare = !indexKeys.has(region.indexKeys.arrivals) && !indexKeys.has(region.indexKeys.post);
      if (bare && askedMs - region.landedMs < TIMES.pollMs) deliver(region, indexKeys, askedMs);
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
        deliver(region, indexKeys, askedMs);
      });
    });
  }
}

function byShelf(rows: Row[]): Listing {
  const indexKeys = new Map<string, Row[]>();
  for (const row of rows.sort(byKey)) {
    if (!indexKeys.has(row.indexKey)) indexKeys.set(row.indexKey, []);
    indexKeys.get(row.indexKey)!.push(row);
  }
  return indexKeys;
}

function deliver(region: Region, indexKeys: Listing, askedMs: number): void {
  if (region.phase === "closed") return;
  takeShelved(region, indexKeys.get(region.indexKeys.arrivals) ?? [], askedMs);
  region.mail.courier.listed(indexKeys.get(region.indexKeys.post) ?? [], askedMs);
}
