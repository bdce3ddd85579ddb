import type { Id } from "../../base/ids.ts";
import { type EntityType, typeOfEntity } from "../../game/catalog.ts";
import type { Behaviour } from "../../game/handlers/behaviour.ts";
import type { Rules } from "../../game/rules.ts";
import type { Change, IndexRange } from "../../ports/store.ts";
import { type BaseRecord, type EntityRecord, isStored } from "./entities.ts";
import { indexKeyOf, keyOf, regionOfIndexKey } from "./rows.ts";

/** A request to wake a region at a time. The time is in the row's index key, so one range of index keys has all the alarms that are due. */
export interface AlarmRecord {
  readonly region: string;
  /**
   * The rows that somebody else has put under the region's index keys. The alarm stays until the region has taken them. It is
   * null for the alarm that a region sets as it goes to sleep, which its next claim deletes.
   */
  readonly keys: readonly string[] | null;
}

/** The time of an alarm that is due now. The writer's own clock may be ahead, and would then delay the alarm by as much. */
export const AT_ONCE = 0;

export function putAlarm(key: string, dueMs: number, value: AlarmRecord): Change {
  return { key: keyOf.alarm(key), expect: null, put: { indexKey: indexKeyOf.alarm(dueMs), version: "", value } };
}

export function alarmsDueBy(ms: number, limit: number): IndexRange {
  return { first: indexKeyOf.alarm(0), last: indexKeyOf.alarm(ms), limit };
}

/** When an entity that has a row next has code to run, even with no player near. Infinity unless its type is persistent. */
export function wakeMsFor(
  type: EntityType,
  { start, lazyTimers }: Behaviour,
  { started, timers, tasks }: Pick<BaseRecord, "started" | "timers" | "tasks">,
): number {
  if (!type.stored || type.player) return Infinity;
  let wakeMs = start && !started ? 0 : Infinity;
  for (const { name, dueMs } of timers) if (!lazyTimers?.includes(name)) wakeMs = Math.min(wakeMs, dueMs);
  for (const { dueMs } of tasks) wakeMs = Math.min(wakeMs, dueMs);
  return wakeMs;
}

function wakeMsOf({ world, catalog }: Rules, record: EntityRecord): number {
  const type = typeOfEntity(catalog, record.id);
  return type && isStored(catalog, record) ? wakeMsFor(type, world.behaviours.get(type.name) ?? {}, record) : Infinity;
}

type EntityRows = readonly Pick<Change, "key" | "put">[];

/** By region: when the first of these entities needs it awake, and the keys of all that will. */
export function wakeTimesOf(rules: Rules, entities: EntityRows): Map<string, { dueMs: number; keys: string[] }> {
  const times = new Map<string, { dueMs: number; keys: string[] }>();
  for (const { key, put } of entities) {
    const region = put && regionOfIndexKey(put.indexKey);
    const dueMs = region ? wakeMsOf(rules, put.value as EntityRecord) : Infinity;
    if (!region || dueMs === Infinity) continue;
    const time = times.get(region) ?? { dueMs, keys: [] };
    time.dueMs = Math.min(time.dueMs, dueMs);
    time.keys.push(key);
    times.set(region, time);
  }
  return times;
}

/** The alarms that must go with these rows of arriving entities, since their regions may be asleep. */
export function alarmsFor(rules: Rules, entities: EntityRows, mint: (prefix: string) => Id): Change[] {
  return Array.from(wakeTimesOf(rules, entities), ([region, { dueMs, keys }]) =>
    putAlarm(mint("alarm"), dueMs, { region, keys }),
  );
}
