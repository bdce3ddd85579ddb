import { InputError } from "../../base/errors.ts";
import { type Id, isServiceId } from "../../base/ids.ts";
import { clearanceOf, typeOfEntity } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import type { Migration } from "../../game/setup.ts";
import { type Change, type Row, removeRow, type Store } from "../../ports/store.ts";
import { alarmsFor, putAlarm } from "../../protocol/rows/alarms.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { bodyAt, locationOf, putEntity } from "../../protocol/rows/entities.ts";
import { logKeysOf } from "../../protocol/rows/field-logs.ts";
import { withProgress } from "../../protocol/rows/progress.ts";
import type { CapacityRecord, DurableRecord } from "../../protocol/rows/rows.ts";
import {
  indexKeyOf,
  indexKeysOfInstance,
  keyOf,
  moveDurable,
  nameIn,
  putUnclaimed,
  recipientOf,
  regionOfIndexKey,
  removeDurable,
} from "../../protocol/rows/rows.ts";
import { homeShardOf, type ServiceRecord } from "../../protocol/rows/services.ts";
import type { Location } from "../../space/atlas.ts";
import { spaceOfRegion } from "../../space/grid/grid.ts";
import { readLargeFields } from "../read-entity.ts";
import { Migrator, typeOfStored } from "./migrate.ts";
import { upgradeService } from "./services.ts";
import type { StoredTypes } from "./shape.ts";

/**
 * The changes that convert a stopped world to new rules. They delete the shards' rows, and move every entity and
 * durable message to the shard where it now belongs.
 */
export async function upgrade(
  store: Store,
  rules: Rules,
  before: StoredTypes,
  pending: readonly Migration[],
  mint: (prefix: string) => Id,
): Promise<{ changes: Change[]; warnings: string[] }> {
  const migrator = new Migrator(rules.catalog, before, pending);
  const changes: Change[] = [];
  const indexKeys = new Map<string, string>();
  const entities: Change[] = [];
  const messageRows: Row[] = [];
  const regions = new Map<string, Row>();
  /** By key, the deletions of progress rows, alarms and the logs of large fields. */
  const deletions = new Map<string, Change>();
  /** The keys of the logs that stay, because their services are not written. */
  const keptLogs: string[] = [];
  /** By shard of services, when its first timer is due. */
  const serviceShards = new Map<string, number>();
  /** The regions of instances that have entities, which must be found when the instance closes. */
  const instanceRegions = new Set<string>();
  /**
   * The closed instances whose templates are gone. No region of theirs can wake to delete their rows, so this upgrade
   * does.
   */
  const orphanedInstances = new Set<string>();
  for (const row of await store.list([indexKeyOf.closedInstances])) {
    const { space } = row.value as CapacityRecord;
    if (rules.atlas.has(space)) continue;
    orphanedInstances.add(space);
    changes.push(...[row, ...(await store.list(indexKeysOfInstance(space)))].map(removeRow));
  }
  // Only a region that was never released has a progress row.
  const awake = (await store.list([indexKeyOf.awake])).map(({ key }) => nameIn(key, "region")!);
  const latest = withProgress(await store.list(awake.map(indexKeyOf.progress)));
  for await (const row of store.scan()) {
    if (row.indexKey === indexKeyOf.deadLetters) continue;
    if (nameIn(row.key, "durable") !== null) messageRows.push(row);
    else if ((["progress", "alarm", "field"] as const).some((kind) => nameIn(row.key, kind) !== null))
      deletions.set(row.key, removeRow(row));
    // What a released region kept in its row is either transient, or also has a row of its own.
    else if (nameIn(row.key, "region") !== null) regions.set(row.key, row);
    else if (isServiceId(nameIn(row.key, "entity") ?? "")) {
      const { value } = row as Row<ServiceRecord>;
      const service = await upgradeService(store, rules, migrator, { ...row, value });
      const shard = homeShardOf(value.id)!;
      serviceShards.set(shard, Math.min(service.dueMs, serviceShards.get(shard) ?? Infinity));
      if (service.changes) changes.push(...service.changes);
      else keptLogs.push(...logKeysOf(value));
    } else if (nameIn(row.key, "entity") !== null) {
      // An unmodified generated entity needs no row, since its room will spawn it again.
      const unmodified = (row.value as EntityRecord).whereabouts.origin?.kept === false;
      // Its large fields go into its own row, until its region next stores it.
      const { logs: _, ...whole } = (await readLargeFields(store, row.value as EntityRecord))!;
      const record = unmodified ? null : migrator.entity(latest(whole));
      const relocated =
        record && (record.player || !orphanedInstances.has(record.space)) ? relocate(rules, record) : null;
      if (relocated) indexKeys.set(relocated.record.id, relocated.indexKey);
      if (relocated?.record.space.includes("#") && relocated.indexKey !== indexKeyOf.offline)
        instanceRegions.add(regionOfIndexKey(relocated.indexKey)!);
      entities.push(relocated ? putEntity(relocated.record, relocated.indexKey, row.version) : removeRow(row));
    }
  }
  for (const key of keptLogs) deletions.delete(key);
  for (const [shard, dueMs] of serviceShards) {
    // A claim since the scan makes the upgrade fail, although the shard's services are not all written.
    if (!regions.has(keyOf.region(shard))) changes.push({ key: keyOf.region(shard), expect: null });
    if (dueMs === Infinity) continue;
    const alarm = putAlarm(shard, dueMs, { region: shard, keys: null });
    changes.push({ ...alarm, expect: deletions.get(alarm.key)?.expect ?? null });
    deletions.delete(alarm.key);
  }
  for (const region of instanceRegions) {
    changes.push(putUnclaimed(spaceOfRegion(region), region, regions.get(keyOf.region(region))?.version ?? null));
    regions.delete(keyOf.region(region));
  }
  for (const row of regions.values()) changes.push(removeRow(row));
  for (const row of messageRows) {
    const message = migrator.durableMessage(row.value as DurableRecord);
    changes.push(...(message ? redirect(rules, message, indexKeys, mint) : [removeRow(row)]));
  }
  const warnings = Array.from(
    migrator.removed,
    (path) => `the game no longer has ${path}. Its stored values are kept, until a migration leaves it out`,
  );
  return { changes: [...changes, ...deletions.values(), ...entities, ...alarmsFor(rules, entities, mint)], warnings };
}

function relocate(rules: Rules, stored: EntityRecord): { record: EntityRecord; indexKey: string } {
  const player = stored.player && {
    ...stored.player,
    gateway: null,
    silentMs: 0,
    owesLogout: stored.player.owesLogout || stored.player.gateway !== null,
  };
  const radius = clearanceOf(typeOfEntity(rules.catalog, stored.id));
  const returns = stored.whereabouts.returns.flatMap((point) => nearby(rules, point, radius) ?? []);
  // Players go offline, which ends their rides.
  const isPlayer = (id: string): boolean => typeOfEntity(rules.catalog, id)?.player ?? true;
  const { ride, riders } = stored.whereabouts;
  const mountGroup = {
    ride: player || !ride || isPlayer(ride.on) ? null : ride,
    riders: player ? [] : riders.filter((id) => !isPlayer(id)),
  };
  const whereabouts = { ...stored.whereabouts, journey: null, seats: [], returns, ...mountGroup };
  const record = { ...stored, generation: stored.generation + 1, input: {}, player, whereabouts };
  // An entity in a space that has been removed stays offline, and comes back if the space does.
  if (!player && !rules.atlas.has(record.space)) return { record, indexKey: indexKeyOf.offline };
  const { atlas } = rules;
  const home = atlas.has(record.space) ? atlas.start(radius, record.space) : (returns.at(-1) ?? atlas.start(radius));
  const at = nearby(rules, locationOf(record), radius) ?? home;
  return {
    record: { ...record, space: at.space, body: bodyAt(at) },
    indexKey: player ? indexKeyOf.offline : indexKeyOf.arrivals(rules.atlas.regionOf(at)!),
  };
}

/** The same spot, or a spot nearby if a wall is now there. Null if the spot is no longer in any space. */
function nearby({ atlas }: Rules, was: Location, radius: number): Location | null {
  try {
    return atlas.has(was.space) ? atlas.locate(was, radius, was) : null;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return null;
  }
}

/**
 * Moves a durable message to its recipient's shard, with an alarm that wakes the shard. If the recipient is gone, the
 * start region gets the message, and returns it to the sender.
 */
function redirect(
  rules: Rules,
  message: DurableRecord,
  indexKeys: ReadonlyMap<string, string>,
  mint: (prefix: string) => Id,
): Change[] {
  const recipient = recipientOf(message);
  const indexKey = indexKeys.get(recipient);
  // A request must not wait for a login, and an outbox knows how to end one.
  if (indexKey === indexKeyOf.offline && !message.request)
    return [moveDurable(message, indexKeyOf.offlineMessages(recipient))];
  // Only a receipt can be for a type of service that is gone. One that has returned goes on to be a dead letter.
  const isOrphan = isServiceId(recipient) && !typeOfStored(rules.catalog, recipient);
  if (isOrphan && message.stage === "delivered") return [removeDurable(message)];
  const home = indexKey === undefined ? homeShardOf(recipient) : regionOfIndexKey(indexKey);
  const region = home === null || isOrphan ? rules.atlas.regionOf(rules.atlas.start(0))! : home;
  return [
    moveDurable(message, indexKeyOf.outbox(region), isOrphan ? "orphaned" : message.stage),
    putAlarm(mint("alarm"), 0, { region, keys: [message.key] }),
  ];
}
