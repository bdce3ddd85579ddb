import { TIMES } from "../base/limits.ts";
import type { Host } from "../ports/host.ts";
import { byKey, type Row } from "../ports/store.ts";
import { keyOf, type RegionRecord, shelfOf } from "../protocol/rows.ts";
import { takeShelved } from "../region/arrivals.ts";
import { abandon } from "../region/commits.ts";
import type { Region } from "../region/region.ts";

/** An answer that took longer could be older than the trails that guard against it. */
const STALE_MS = TIMES.trailMs / 4;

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
    const askedMs = host.now();
    const all = Math.abs(askedMs - this.#pollMs) >= TIMES.pollMs;
    if (all) this.#pollMs = askedMs;
    const regions: Region[] = [];
    for (const region of held.values()) if (all || region.fetching) regions.push(region);
    if (regions.length === 0) return;
    for (const region of regions) region.fetching = false;
    this.#reading = true;
    const shelves = regions.flatMap(({ id }) => [shelfOf.arrivals(id), shelfOf.post(id)]);
    host.list(shelves, (rows) => {
      // The regions' own rows are read second: one that is still this worker's was so when it was listed.
      const keys = regions.map(({ id }) => keyOf.region(id));
      if (!rows) this.#reading = false;
      else {
        host.read(keys, (owners) => {
          this.#reading = false;
          if (owners && host.now() - askedMs < STALE_MS) share(regions, owners, rows, askedMs);
        });
      }
    });
  }
}

function share(regions: readonly Region[], owners: readonly (Row | undefined)[], rows: Row[], askedMs: number): void {
  const shelves = new Map<string, Row[]>();
  for (const row of rows.sort(byKey)) {
    if (!shelves.has(row.shelf)) shelves.set(row.shelf, []);
    shelves.get(row.shelf)!.push(row);
  }
  regions.forEach((region, index) => {
    const owner = owners[index]?.value as RegionRecord | undefined;
    if (owner?.epoch !== region.record.epoch || owner.worker !== region.site.address) abandon(region);
    if (region.phase === "closed") return;
    region.listedMs = askedMs;
    takeShelved(region, shelves.get(shelfOf.arrivals(region.id)) ?? []);
    region.mail.courier.listed(shelves.get(shelfOf.post(region.id)) ?? [], askedMs);
  });
}
