// For a shard that does not list its entities when it is claimed, but reads each one when it is needed.
import { type BaseRecord, entityVersion } from "../../protocol/rows/entities.ts";
import { OWNERSHIP, type ShardEntity } from "../entity.ts";
import type { Shard } from "../shard.ts";

/**
 * Adds an entity whose row was read since the claim, or that has no row. Loading writes nothing, so the ownership version
 * is made of the epoch and the shard's age. It is then later than any that the entity has had, even before a deletion.
 */
export function loadEntity<E extends ShardEntity>(shard: Shard<E>, record: BaseRecord, hasRow: boolean): E {
  const entity = shard.createEntity({ ...record, generation: shard.ownership.record.epoch, hop: shard.age });
  entity[OWNERSHIP].rowVersion = hasRow ? entityVersion(record) : null;
  shard.add(entity, "adopt");
  return entity;
}

/** Drops an entity from memory. All its changes must have landed. */
export function unloadEntity(shard: Shard, entity: ShardEntity): void {
  shard.unloading(entity);
  shard.remove(entity);
  shard.trace("offline", entity);
}
