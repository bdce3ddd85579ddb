// The three ways in which an entity leaves a shard.

import { AT_ONCE, putAlarm } from "../../protocol/rows/alarms.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import { OWNERSHIP, type ShardEntity } from "../entity.ts";
import { releaseCallers } from "../messaging/requests.ts";
import type { Shard } from "../shard.ts";
import { wakeMsOfEntity } from "../timers/timers.ts";

/**
 * Hands an entity that is not held to another shard, in two ways at once. The offer goes over the link, so that the other
 * shard can run the entity in its next tick. The row goes into this shard's next commit, and is what decides who owns it.
 */
export function handOff(shard: Shard, entity: ShardEntity, to: string, jumped: boolean): void {
  const { context, ownership } = shard;
  shard.persist(entity);
  entity[OWNERSHIP].hop++;
  if (entity.stored) ownership.putRow(entity, indexKeyOf.arrivals(to));
  // The entity runs no more handlers here, so the offer can share its state.
  const record = entity.record();
  const { epoch, serial } = ownership.record;
  const aim = { tick: shard.tick, epoch: context.reach(to)?.epoch ?? 0 };
  shard.links.send(to, { kind: "offer", record, epoch, serial: serial + 1, jumped, aim });
  if (entity.stored) {
    const { changes, landed } = ownership.batch;
    // If this worker dies before the offer has arrived, nothing else would wake the other shard for the entity's timers.
    if (wakeMsOfEntity(entity) < Infinity) {
      changes.push(
        putAlarm(context.mint("alarm"), AT_ONCE, {
          region: to,
          keys: [keyOf.entity(entity.id)],
        }),
      );
    }
    const { id, generation, hop } = record;
    landed.push(() => context.tell({ kind: "fetch", region: to, landed: { id, generation, hop } }));
  }
  leave(shard, entity, to);
  shard.trace("depart", entity, to);
  context.host.count("handoffs");
}

/** Removes an entity for good, with its row. */
export function deleteEntity(shard: Shard, entity: ShardEntity): void {
  releaseCallers(shard, entity);
  const { rowVersion } = entity[OWNERSHIP];
  const { changes } = shard.batchOf(entity);
  if (rowVersion !== null) changes.push({ key: keyOf.entity(entity.id), expect: rowVersion, put: null });
  entity.deleteLargeFields(changes);
  leave(shard, entity, null);
  shard.trace("despawn", entity);
}

/** Stores an entity that is not held as belonging to no shard, until a login gives it to one. */
export function storeOffline(shard: Shard, entity: ShardEntity): void {
  releaseCallers(shard, entity);
  entity[OWNERSHIP].hop++;
  shard.ownership.putRow(entity, indexKeyOf.offline);
  leave(shard, entity, null);
  shard.trace("offline", entity);
}

function leave(shard: Shard, entity: ShardEntity, to: string | null): void {
  shard.remove(entity);
  shard.forwarding.set(entity, to);
}
