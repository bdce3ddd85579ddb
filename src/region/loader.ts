import { inParallel } from "../base/parallel.ts";
import type { Row } from "../ports/store.ts";
import type { BaseRecord, EntityRecord } from "../protocol/rows/entities.ts";
import { isStored } from "../protocol/rows/entities.ts";
import { withProgress } from "../protocol/rows/progress.ts";
import type { CapacityRecord } from "../protocol/rows/rows.ts";
import { indexKeyOf, keyOf } from "../protocol/rows/rows.ts";
import type { ShardLoader } from "../shard/ownership/claim.ts";
import type { Space } from "../space/space.ts";
import { capacityNameOfSpace } from "../space/zones/access.ts";
import type { RegionContext } from "./context.ts";
import { reachOf } from "./extent.ts";
import { Region } from "./region.ts";

/** How a claim loads a region. It must know how the grid, the zones and the terrain have changed from the map's. */
export function regionLoader(context: RegionContext, id: string): ShardLoader<Region> {
  const { rules, store, grids, zoneSets, terrains } = context;
  let instanceClosed = false;
  const checkInstance = (space: Space, done: () => void): void =>
    store.read([instanceKeyOf(space)], ([row]) => {
      instanceClosed = hasClosed(space, row);
      done();
    });
  return {
    prepare(done): void {
      const { space, square } = rules.atlas.region(id);
      inParallel(
        [
          (finish) => (space.key === null ? finish() : checkInstance(space, finish)),
          (finish) => grids.refresh(finish),
          (finish) => zoneSets.load(space.name, finish),
          (finish) => terrains.load(space, reachOf(space, square), finish),
        ],
        done,
      );
    },
    progressIndexKeys: [indexKeyOf.progress(id)],
    withProgress(rows): (record: BaseRecord) => BaseRecord {
      const latest = withProgress(rows);
      return (record) => latest(record as EntityRecord);
    },
    isStored: (record) => isStored(rules.catalog, record as EntityRecord),
    create: (record) => new Region(context, id, record, instanceClosed),
  };
}

/** The key of the row that says which instance is open for this instance's template and key. */
export function instanceKeyOf({ template, key }: Space): string {
  return keyOf.capacity(capacityNameOfSpace(template, key));
}

export function hasClosed(instance: Space, row: Row | undefined): boolean {
  return (row?.value as CapacityRecord | undefined)?.space !== instance.name;
}
