import { hasPassed } from "../base/deadlines.ts";
import { RAISE } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import { byKey, type Change, type Row, removeRow } from "../ports/store.ts";
import { type EntityRecord, entityVersion, isStored, putEntity } from "../protocol/rows/entities.ts";
import { withProgress } from "../protocol/rows/progress.ts";
import {
  type CapacityRecord,
  EPOCHS_KEY,
  indexKeyOf,
  keyOf,
  OUTDATED,
  putRegion,
  type RegionRecord,
  WORLD_KEY,
} from "../protocol/rows/rows.ts";
import { capacityNameOfSpace } from "../space/zones/access.ts";
import { RegionEntity } from "./entity.ts";
import { commitFenced } from "./fence.ts";
import { Region, reachOf } from "./region.ts";
import type { Site } from "./site.ts";

/** The region, or the live worker that has it, or null if the attempt failed. */
export type Claimed = Region | string | null;

/** Takes a region from the store, unless its row names another worker for which `isAlive` holds. */
export function claim(
  site: Site,
  id: string,
  isAlive: (worker: string) => boolean,
  done: (got: Claimed) => void,
): void {
  const { host, rules } = site;
  const { name, template, key } = rules.atlas.region(id).space;
  const venue = key === null ? [] : [keyOf.venue(capacityNameOfSpace(template, key))];
  host.read([keyOf.region(id), EPOCHS_KEY, keyOf.alarm(id), ...venue], (rows) => {
    const record = rows?.[0]?.value as RegionRecord | undefined;
    const heir = record?.parked?.heir;
    const worker = heir && !hasPassed(heir.untilMs, TIMES.pollMs, host.now()) ? heir.worker : record?.worker;
    if (!rows) return done(null);
    if (worker && worker !== site.address && isAlive(worker)) return done(worker);
    const condemned = key !== null && (rows[3]?.value as CapacityRecord | undefined)?.space !== name;
    survey(site, id, (known) => {
      if (!known) return done(null);
      // Listed after the region's row was read, so any commit in between makes the claim fail.
      host.list([indexKeyOf.residents(id), indexKeyOf.arrivals(id), indexKeyOf.progress(id)], (listed) => {
        if (listed) take(site, id, rows, listed, condemned, done);
        else done(null);
      });
    });
  });
}

/** Learns how the region's grid, zones and terrain have changed from the map's. */
function survey({ rules, grids, zoneSets, terrains }: Site, id: string, done: (known: boolean) => void): void {
  const { space, square } = rules.atlas.region(id);
  grids.refresh(() => zoneSets.load(space.name, () => terrains.load(space, reachOf(space, square), () => done(true))));
}

function take(
  site: Site,
  id: string,
  [row, epochs, alarm]: readonly (Row | undefined)[],
  listed: readonly Row[],
  condemned: boolean,
  done: (got: Claimed) => void,
): void {
  const { host, rules } = site;
  const before = row?.value as RegionRecord | undefined;
  // It may have had a row before, and its neighbours must still see this life as a later one. The time
  // covers rows that were deleted without being counted: by an upgrade, a closed instance or an earlier release.
  const epoch = (before?.epoch ?? Math.max(Number(epochs?.version ?? 0), Math.floor(host.now()))) + 1;
  const parked = before?.parked;
  const record = { worker: site.address, epoch, serial: 0, life: parked ? before.life : epoch, parked: null };
  const progress = listed.filter(({ indexKey }) => indexKey === indexKeyOf.progress(id));
  const latest = withProgress(progress);
  const changes: Change[] = [
    putRegion(id, record, indexKeyOf.awake, row?.version ?? null),
    { key: WORLD_KEY, expect: rules.digest },
    ...progress.map(removeRow),
    ...(alarm ? [removeRow(alarm)] : []),
  ];
  // Or it could have had a whole life since it was listed, and have no row once more.
  if (!row) changes.push({ key: EPOCHS_KEY, expect: epochs?.version ?? null });
  const rows = listed.filter((each) => !progress.includes(each));
  const entities = rows.sort(byKey).map(({ key, version, value }) => {
    const next = { ...latest(value as EntityRecord), generation: (value as EntityRecord).generation + RAISE.claimed };
    const stored = isStored(rules.catalog, next);
    changes.push(stored ? putEntity(next, indexKeyOf.residents(id), version) : removeRow({ key, version }));
    return new RegionEntity(rules, next, stored ? entityVersion(next) : null);
  });

  commitFenced(site, changes, (conflicts) => {
    if (conflicts.includes(WORLD_KEY)) host.fail(OUTDATED);
    if (conflicts.length > 0) {
      done(null);
      return;
    }
    const region = new Region(site, id, record, condemned);
    region.trace("claim", null, before?.worker ? "recovered" : "woken");
    if (before?.worker) {
      host.count("takeovers");
      host.log("info", "recovered a region", { region: id, from: before.worker, epoch });
    }
    for (const entity of entities) region.add(entity, "adopt");
    if (parked) region.links.unpark(parked);
    for (const letter of parked?.letters ?? []) region.letters.take(letter);
    done(region);
  });
}
