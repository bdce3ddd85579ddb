import { typeOfEntity } from "../game/catalog.ts";
import type { Rules } from "../game/rules.ts";
import { type EntityRecord, newRecord } from "../protocol/rows/entities.ts";
import type { DurableRecord } from "../protocol/rows/rows.ts";

/** The region where a message's sender was when it despawned, and a stand-in for the sender. Null if that place is gone. */
export function findDespawned(
  { atlas, catalog }: Rules,
  { from, sender }: DurableRecord,
): { shard: string; standIn: EntityRecord } | null {
  const type = typeOfEntity(catalog, from);
  if (!sender || !type || !atlas.has(sender.at.space)) return null;
  const at = atlas.regionOf(sender.at) === undefined ? atlas.start(0, sender.at.space) : sender.at;
  const shard = atlas.regionOf(at);
  if (shard === undefined) return null;
  return { shard, standIn: newRecord(from, at, sender.state ?? type.state.initial(), null) };
}
