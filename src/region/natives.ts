import { indexKeyOf, keyOf, type SlotRecord } from "../protocol/rows/rows.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

/**
 * A *native* is an entity that a room spawned. It is *pristine* until it differs from what the generator would give, and
 * until then it is not stored, whatever its type. From then on it is *kept*: it has a row like any stored entity, and
 * its *slot* has a row, which stops the room from spawning it again. Both go into one commit. Only the room's own region
 * inserts a slot's row, and only the entity's owner changes it.
 */
export function keep(region: Region, entity: RegionEntity): void {
  const { origin } = entity.where;
  if (!origin || origin.kept || !entity.present) return;
  entity.update({ origin: { ...origin, kept: true } });
  region.touch(entity);
  takeSlot(region, entity, null);
}

/** For a native that is despawning. One that only `fades`, because nobody is near, is there when its room next wakes. */
export function vacateSlot(region: Region, entity: RegionEntity, fades: boolean): void {
  const { origin } = entity.where;
  if (!origin?.slot || region.condemned) return;
  const untilMs = origin.regrowMs === null ? null : region.nowMs + origin.regrowMs;
  if (!origin.kept && !fades) takeSlot(region, entity, untilMs);
  if (!origin.kept || !(fades || untilMs !== null)) return;
  const put = fades ? null : rowOf(region, untilMs);
  region.ledgerOf(entity).amend({ key: keyOf.slot(origin.slot), expect: "", put });
}

/** For a native that leaves its space, which may be an instance that closes. Its slot stays taken. */
export function emigrate(region: Region, entity: RegionEntity): void {
  keep(region, entity);
  const { origin } = entity.where;
  vacateSlot(region, entity, false);
  if (origin) entity.update({ origin: { ...origin, slot: null } });
}

function takeSlot(region: Region, entity: RegionEntity, untilMs: number | null): void {
  const slot = entity.where.origin!.slot!;
  const { ledger, rooms } = region;
  ledger.amend({ key: keyOf.slot(slot), expect: null, put: rowOf(region, untilMs) });
  rooms!.awaitCommit(slot);
}

function rowOf({ space }: Region, untilMs: number | null): { indexKey: string; version: string; value: SlotRecord } {
  return { indexKey: indexKeyOf.slots(space.name), version: "", value: { untilMs } };
}
