import { InputError } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { clearanceOf, typeOfEntity } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import type { Migration } from "../../game/setup.ts";
import { type Change, type Row, removeRow, type Store } from "../../ports/store.ts";
import { alarmsFor, putAlarm } from "../../protocol/rows/alarms.ts";
import { bodyAt, type EntityRecord, locationOf, putEntity } from "../../protocol/rows/entities.ts";
import { withProgress } from "../../protocol/rows/progress.ts";
import {
  type CapacityRecord,
  type DurableRecord,
  indexKeyOf,
  indexKeysOfInstance,
  keyOf,
  moveDurable,
  nameIn,
  putUnclaimed,
  recipientOf,
  regionOfIndexKey,
} from "../../protocol/rows/rows.ts";
import type { Location } from "../../space/atlas.ts";
import { Migrator } from "./migrate.ts";
import type { StoredTypes } from "./shape.ts";

/** The changes that take a stopped world to new rules: every region forgotten, and all else put where it now belongs. */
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
  const post: Row[] = [];
  const regions = new Map<string, Row>();
  /** The regions of instances that have entities, which must be found when the instance closes. */
  const furnished = new Set<string>();
  /** The closed instances whose templates are gone, so that no region can wake to clear them away. */
  const doomed = new Set<string>();
  for (const row of await store.list([indexKeyOf.ruins])) {
    const { space } = row.value as CapacityRecord;
    if (rules.atlas.has(space)) continue;
    doomed.add(space);
    changes.push(...[row, ...(await store.list(indexKeysOfInstance(space)))].map(removeRow));
  }
  // Only a region that was never released has a row of progress.
  const awake = (await store.list([indexKeyOf.awake])).map(({ key }) => nameIn(key, "region")!);
  const latest = withProgress(await store.list(awake.map(indexKeyOf.progress)));
  for await (const row of store.scan()) {
    if (row.indexKey === indexKeyOf.deadLetters) continue;
    if (nameIn(row.key, "mail") !== null) post.push(row);
    else if (nameIn(row.key, "progress") !== null || nameIn(row.key, "alarm") !== null) changes.push(removeRow(row));
    // What a region had parked is either transient, or has a row of its own as well.
    else if (nameIn(row.key, "region") !== null) regions.set(row.key, row);
    else if (nameIn(row.key, "entity") !== null) {
      // A pristine native was only parked, and its room will spawn it again.
      const pristine = (row.value as EntityRecord).whereabouts.origin?.kept === false;
      const record = pristine ? null : migrator.entity(latest(row.value as EntityRecord));
      const settled = record && (record.player || !doomed.has(record.space)) ? settle(rules, record) : null;
      if (settled) indexKeys.set(settled.record.id, settled.indexKey);
      if (settled?.record.space.includes("#") && settled.indexKey !== indexKeyOf.offline)
        furnished.add(regionOfIndexKey(settled.indexKey)!);
      entities.push(settled ? putEntity(settled.record, settled.indexKey, row.version) : removeRow(row));
    }
  }
  for (const region of furnished) {
    changes.push(putUnclaimed(region, regions.get(keyOf.region(region))?.version ?? null));
    regions.delete(keyOf.region(region));
  }
  for (const row of regions.values()) changes.push(removeRow(row));
  for (const row of post) {
    const mail = migrator.mail(row.value as DurableRecord);
    changes.push(...(mail ? redirect(rules, mail, indexKeys, mint) : [removeRow(row)]));
  }
  const warnings = Array.from(
    migrator.removed,
    (path) => `the game no longer has ${path}. Its stored values are kept, until a migration leaves it out`,
  );
  return { changes: [...changes, ...entities, ...alarmsFor(rules, entities, mint)], warnings };
}

function settle(rules: Rules, stored: EntityRecord): { record: EntityRecord; indexKey: string } {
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
  const party = {
    ride: player || !ride || isPlayer(ride.on) ? null : ride,
    riders: player ? [] : riders.filter((id) => !isPlayer(id)),
  };
  const whereabouts = { ...stored.whereabouts, journey: null, seats: [], returns, ...party };
  const record = { ...stored, generation: stored.generation + 1, input: {}, player, whereabouts };
  // What stood in a space that is gone stays out of play, and comes back if the space does.
  if (!player && !rules.atlas.has(record.space)) return { record, indexKey: indexKeyOf.offline };
  const { atlas } = rules;
  const home = atlas.has(record.space) ? atlas.start(radius, record.space) : (returns.at(-1) ?? atlas.start(radius));
  const at = nearby(rules, locationOf(record), radius) ?? home;
  return {
    record: { ...record, space: at.space, body: bodyAt(at) },
    indexKey: player ? indexKeyOf.offline : indexKeyOf.arrivals(rules.atlas.regionOf(at)!),
  };
}

/** The spot itself, or one near it if a wall has come. Null if the ground has gone. */
function nearby({ atlas }: Rules, was: Location, radius: number): Location | null {
  try {
    return atlas.has(was.space) ? atlas.locate(was, radius, was) : null;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return null;
  }
}

/** Puts a durable message where its recipient now is. Without one, any region can return it, and an alarm has one do so. */
function redirect(
  rules: Rules,
  mail: DurableRecord,
  indexKeys: ReadonlyMap<string, string>,
  mint: (prefix: string) => Id,
): Change[] {
  const recipient = recipientOf(mail);
  const indexKey = indexKeys.get(recipient);
  if (indexKey === indexKeyOf.offline) return [moveDurable(mail, indexKeyOf.kept(recipient))];
  const region = indexKey === undefined ? rules.atlas.regionOf(rules.atlas.start(0))! : regionOfIndexKey(indexKey)!;
  return [moveDurable(mail, indexKeyOf.post(region)), putAlarm(mint("alarm"), 0, { region, keys: [mail.key] })];
}
