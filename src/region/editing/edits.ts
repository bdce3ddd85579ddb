import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";

/** Keeps the order of the changes that one tick makes. */
const EDIT_STEP_MS = 0.001;

const lastEditMs = new WeakMap<Region, number>();

/** The time of a new change to the zones or the terrain. It is later than that of any change that the region knows of. */
export function nextEditMs(region: Region): number {
  const ms = Math.max(region.nowMs, region.zoneSet.asOfMs, lastEditMs.get(region) ?? 0) + EDIT_STEP_MS;
  lastEditMs.set(region, ms);
  return ms;
}

export function checkRoomForEdit({ durable }: Region, entity: RegionEntity): void {
  if (!durable.hasRoom(entity)) throw new RangeError("too many rows are waiting for the store");
}
