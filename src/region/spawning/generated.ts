// A *generated* entity is one that a room has spawned. It is *unmodified* until it differs from what the room's generator
// would give, and until then it is not stored, whatever its type. A modified one has a row like any stored entity, and its
// *slot* has a row too, which stops the room from spawning it again. Both go into one commit. Only the room's own region
// inserts a slot's row, and only the entity's owner changes it. In a record, `origin.kept` says that it is modified.

import type { SlotRecord } from "../../protocol/rows/rows.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import type { RegionEntity } from "../entity.ts";
import type { Region } from "../region.ts";

export function markModified(region: Region, entity: RegionEntity): void {
  const { origin } = entity.where;
  if (!origin || origin.kept || !entity.present) return;
  entity.update({ origin: { ...origin, kept: true } });
  takeSlot(region, entity, null);
}

/** For a generated entity that is despawning. If it only `fades`, because nobody is near, it is there when its room next wakes. */
export function vacateSlot(region: Region, entity: RegionEntity, fades: boolean): void {
  const { origin } = entity.where;
  if (!origin?.slot || region.instanceClosed) return;
  const untilMs = origin.regrowMs === null ? null : region.nowMs + origin.regrowMs;
  if (!origin.kept && !fades) takeSlot(region, entity, untilMs);
  if (!origin.kept || !(fades || untilMs !== null)) return;
  const put = fades ? null : rowOf(region, untilMs);
  region.batchOf(entity).amend({ key: keyOf.slot(origin.slot), expect: "", put });
}

/** For a generated entity that leaves its space, which may be an instance that closes. Its slot stays taken. */
export function leaveHomeSpace(region: Region, entity: RegionEntity): void {
  markModified(region, entity);
  const { origin } = entity.where;
  vacateSlot(region, entity, false);
  if (origin) entity.update({ origin: { ...origin, slot: null } });
}

function takeSlot(region: Region, entity: RegionEntity, untilMs: number | null): void {
  const slot = entity.where.origin!.slot!;
  region.ownership.batch.amend({ key: keyOf.slot(slot), expect: null, put: rowOf(region, untilMs) });
  region.rooms!.awaitCommit(slot);
}

function rowOf({ space }: Region, untilMs: number | null): { indexKey: string; version: string; value: SlotRecord } {
  return { indexKey: indexKeyOf.slots(space.name), version: "", value: { untilMs } };
}
