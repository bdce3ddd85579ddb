// A service has an entity's row, which no shard lists. It also has an empty *index row* for each of its indexes, and one
// for when its next timer is due. An index row's index key sorts by the value, and then by the service's key.
import { type Id, isServiceId, keyOfService, typeOfId } from "../../base/ids.ts";
import { hashText } from "../../base/random.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { Change } from "../../ports/store.ts";
import type { Plain } from "../../schema/field.ts";
import type { BaseRecord } from "./entities.ts";
import { indexKeyOf, keyOf } from "./rows.ts";

/** It is part of the stored format, since the shards' ids are in index keys. */
const SERVICE_SHARDS = 32;
/** The name of the index row for a service's next timer. No field can have it. */
export const DUE = "@due";
/** It sorts before every character of a value, and `AFTER_KEYS` sorts after it. */
const BEFORE_KEY = "\x01";
const AFTER_KEYS = "\x02";
const ESCAPE = "\x03";

/** By name, the index keys of a service's index rows. */
export type IndexEntries = Readonly<Record<string, string>>;

export interface ServiceRecord extends BaseRecord {
  readonly indexed: IndexEntries;
}

export function newServiceRecord(id: Id, state: Plain): ServiceRecord {
  // What a service spawns and sends keeps its originator. That must not show the key, which may be the id of a user.
  const originator = `${typeOfId(id)}.${hashText(id).toString(36)}` as Id;
  return { id, generation: 0, hop: 0, state, timers: [], tasks: [], started: false, indexed: {}, originator };
}

/** The shard that has a service, or null for the id of any other entity. */
export function homeShardOf(id: string): string | null {
  return isServiceId(id) ? serviceShardFor(id) : null;
}

/** The shard of services that a text hashes to. Unlike a region, it exists under every definition. */
export function serviceShardFor(text: string): string {
  return `services/${(hashText(text) >>> 0) % SERVICE_SHARDS}`;
}

/** The number of a shard of services, or null for a region. */
export function serviceShardNumber(shard: string): number | null {
  const number = /^services\/(\d+)$/.exec(shard)?.[1];
  return number === undefined ? null : Number(number);
}

export function indexKeyOfService(id: string): string {
  return indexKeyOf.service(typeOfId(id), keyOfService(id));
}

/** How the index keys of one index begin. */
export function indexPrefix(type: string, field: string): string {
  return `by/${type}/${field}/`;
}

/** How the index keys of a shard's timers begin. */
export function duePrefix(shard: string): string {
  return `due/${shard}/`;
}

/** The first and the last index key that a service with this value can have. */
export function indexKeysOfValue(prefix: string, value: unknown): { first: string; last: string } {
  const text = prefix + sortable(value);
  return { first: text + BEFORE_KEY, last: text + AFTER_KEYS };
}

/** The index rows that a service should have. `dueMs` is Infinity if it has no timer or task. */
export function indexEntriesOf({ name, indexes }: EntityType, id: Id, state: Plain, dueMs: number): IndexEntries {
  const entry = (prefix: string, value: unknown): string => indexKeysOfValue(prefix, value).first + keyOfService(id);
  const entries = Object.fromEntries(indexes.map((field) => [field, entry(indexPrefix(name, field), state[field])]));
  return dueMs === Infinity ? entries : { ...entries, [DUE]: entry(duePrefix(homeShardOf(id)!), dueMs) };
}

/** The changes that take a service's index rows from one set to another. */
export function changeIndexRows(id: Id, before: IndexEntries, after: IndexEntries): Change[] {
  return Object.keys({ ...before, ...after }).flatMap((name) => {
    const [was, indexKey] = [before[name], after[name]];
    if (was === indexKey) return [];
    const put = indexKey === undefined ? null : { indexKey, version: "", value: null };
    return { key: keyOf.index(id, name), expect: was === undefined ? null : "", put };
  });
}

export function serviceOfIndexRow(key: string): Id {
  return key.slice(key.indexOf("/", "index/".length) + 1) as Id;
}

/** The time in the index key of a timer's row. */
export function dueMsOf(shard: string, indexKey: string): number {
  const start = duePrefix(shard).length;
  bits.setBigUint64(0, BigInt(`0x${indexKey.slice(start, start + 16)}`) ^ SIGN);
  return bits.getFloat64(0);
}

const bits = new DataView(new ArrayBuffer(8));
const SIGN = 1n << 63n;

/** Text whose bytes sort as the value does. The lowest control characters are escaped, since they separate keys. */
export function sortable(value: unknown): string {
  if (typeof value !== "number" && typeof value !== "boolean") {
    const escaped = (character: string): string =>
      character > ESCAPE ? character : ESCAPE + String.fromCharCode(character.charCodeAt(0) + 3);
    return Array.from(String(value ?? ""), escaped).join("");
  }
  // Adding 0 turns -0 into 0.
  bits.setFloat64(0, Number(value) + 0);
  const raw = bits.getBigUint64(0);
  return BigInt.asUintN(64, raw & SIGN ? ~raw : raw | SIGN)
    .toString(16)
    .padStart(16, "0");
}
