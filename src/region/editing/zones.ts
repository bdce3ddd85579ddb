import { InputError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { ZoneEdit } from "../../protocol/rows/rows.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import type { Zone } from "../../space/map.ts";
import { compileZone, keyOfZone } from "../../space/zones/area.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";
import { checkRoomForEdit, nextEditMs } from "./edits.ts";

/** Throws if the change cannot be made, and otherwise gives the function that makes it. */
export function planZoneEdit(region: Region, entity: RegionEntity, name: string, zone: Zone | null): () => void {
  const { context, zoneSet, space } = region;
  const originator = region.messages.originatorFor(entity);
  checkRoomForEdit(region, entity);
  if (zone) {
    compileZone(context.rules, "", zone, (problem) => {
      throw new InputError(problem);
    });
    if (!zoneSet.names.hasRoom(originator) && !zoneSet.snapshot.area(keyOfZone(name))) {
      throw new RangeError(
        `there is no room for another zone: only ${LIMITS.zoneEditsPerSpace} can be set in one space, and half of them by one originator`,
      );
    }
  }
  return () => {
    const value: ZoneEdit = { name, ms: nextEditMs(region), zone, originator };
    const put = { indexKey: indexKeyOf.zoneEdits(space.name), version: "", value };
    region.write(entity, [{ key: keyOf.zoneEdit(context.mint("zone")), expect: null, put }], () =>
      context.zoneSets.announce(space.name),
    );
    region.ownership.hurry();
  };
}
