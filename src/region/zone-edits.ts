import { InputError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { indexKeyOf, keyOf, type ZoneEdit } from "../protocol/rows/rows.ts";
import type { Zone } from "../space/map.ts";
import { compileZone, keyOfZone } from "../space/zones/area.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

/** Keeps the order of the changes that one tick makes. */
const EDIT_STEP_MS = 0.001;

/** The time of a new change to the zones or the terrain: later than any that the region knows of. */
export function nextEditMs(region: Region): number {
  region.editMs = Math.max(region.nowMs, region.zoneSet.asOfMs, region.editMs) + EDIT_STEP_MS;
  return region.editMs;
}

/** Throws if the change cannot be made, and otherwise gives the function that makes it. */
export function planZoneEdit(region: Region, entity: RegionEntity, name: string, zone: Zone | null): () => void {
  const { site, zoneSet, space } = region;
  if (zone) {
    compileZone(site.rules, "", zone, (problem) => {
      throw new InputError(problem);
    });
    if (zoneSet.editCount >= LIMITS.zoneEditsPerSpace && !zoneSet.plan.area(keyOfZone(name))) {
      throw new RangeError(`only ${LIMITS.zoneEditsPerSpace} zones can be set in one space`);
    }
  }
  return () => {
    const value: ZoneEdit = { name, ms: nextEditMs(region), zone };
    const ledger = region.ledgerOf(entity);
    const put = { indexKey: indexKeyOf.zoneEdits(space.name), version: "", value };
    ledger.changes.push({ key: keyOf.zoneEdit(site.mint("zone")), expect: null, put });
    ledger.afterwards.push(() => site.zoneSets.announce(space.name));
    region.touch(entity);
    region.hurried = true;
  };
}
