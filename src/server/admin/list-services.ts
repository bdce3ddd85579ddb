import { InputError, quote } from "../../base/errors.ts";
import { type Id, keyOfService } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkKeys, choices } from "../../base/options.ts";
import { type EntityType, typeNamed } from "../../game/catalog.ts";
import type { ListedService, ListOptions } from "../../game/listing.ts";
import type { Rules } from "../../game/rules.ts";
import { stepsOf } from "../../member/migration/migrator.ts";
import { compareKeys, type IndexRange, lastKeyWithPrefix, MAX_INDEX_KEY_BYTES } from "../../ports/store.ts";
import { isUnmigrated, SWEEP_KEY, type SweepRecord } from "../../protocol/rows/revisions.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import {
  indexKeyOfService,
  indexKeysOfValue,
  indexPrefix,
  type ServiceRecord,
  serviceOfIndexRow,
  sortable,
} from "../../protocol/rows/services.ts";
import type { MigratedStore } from "../migrate/migrated-store.ts";
import { pagesByKey } from "../migrate/pages.ts";
import { readLargeFields } from "../read-entity.ts";
import { UnavailableError } from "./context.ts";

const DEFAULT_LIMIT = 100;
/** The most services that a listing migrates in order to complete an index. */
const MOST_MIGRATED = 1000;

type ServiceStore = Pick<MigratedStore, "read" | "range" | "history">;

interface Query extends IndexRange {
  readonly index: string | undefined;
  /** The index key of the last service of the previous page. The range includes it, but the page does not. */
  readonly after: string | null;
}

/**
 * One page of the stored services of a type. The cost depends only on the size of the page.
 *
 * A service may change between the read of its index row and the read of its own row. So the index only finds
 * candidates, and each takes the place that its own row gives it.
 */
export async function listServices(
  store: ServiceStore,
  rules: Rules,
  type: string,
  options: ListOptions,
): Promise<ListedService[]> {
  const { index, after, first, last, limit, descending } = parseQuery(
    typeNamed(rules.catalog, type, "service"),
    options,
  );
  if (index !== undefined) await completeIndex(store, rules, type, index);
  const order = (a: string, b: string): number => (descending ? compareKeys(b, a) : compareKeys(a, b));
  const placeOf = ({ id, indexed }: ServiceRecord): string | undefined =>
    index === undefined ? indexKeyOfService(id) : indexed[index];
  const [start, end] = descending ? [last, first] : [first, last];
  const found = new Map<Id, { place: string; record: ServiceRecord }>();
  for (let reached = start; ; ) {
    const ends = descending ? { first, last: reached } : { first: reached, last };
    // The first row may be one that has been seen already.
    const rows = await store.range({ ...ends, descending, limit: limit + 1 });
    const own =
      index === undefined ? rows : await store.read(rows.map(({ key }) => keyOf.entity(serviceOfIndexRow(key))));
    const records = own.map((row) =>
      row && !isUnmigrated(row) ? readLargeFields(store, row.value as ServiceRecord) : null,
    );
    for (const record of await Promise.all(records)) {
      const place = record && placeOf(record);
      if (place && place !== after && order(start, place) <= 0) found.set(record.id, { place, record });
    }
    const isExhausted = rows.length <= limit;
    reached = isExhausted ? end : rows.at(-1)!.indexKey;
    const page = [...found.values()].filter(({ place }) => order(place, reached) <= 0);
    if (page.length < limit && !isExhausted) continue;
    return page
      .sort((a, b) => order(a.place, b.place))
      .slice(0, limit)
      .map(({ place, record: { id, state } }) => ({ id, key: keyOfService(id), state, cursor: cursorOf(place) }));
  }
}

/**
 * After a deploy, a service has its new index rows only once it has been migrated. A few services are migrated here. If
 * there are more, a new index cannot be used yet, and an index whose values a migration may change is used as it is.
 */
async function completeIndex(store: ServiceStore, { world }: Rules, type: string, index: string): Promise<void> {
  const { revisions, current } = await store.history();
  if (current === 0) return;
  const sweep = (await store.read([SWEEP_KEY]))[0]?.value as SweepRecord | undefined;
  const since = revisions.slice(sweep?.finished ?? 0);
  const isNew = since.some(({ indexes }) => !indexes.includes(`${type}.${index}`));
  const pending = world.options.migrations?.slice(since[0]?.migrations) ?? [];
  if (since.length <= 1 || !(isNew || stepsOf(pending, type).length > 0)) return;
  const prefix = keyOf.entity(`${type}.`);
  const reached = (sweep?.revision === current && sweep.after) || prefix;
  if (compareKeys(reached, lastKeyWithPrefix(prefix)) > 0) return;
  let count = 0;
  for await (const { length } of pagesByKey(store, prefix, compareKeys(reached, prefix) > 0 ? reached : prefix)) {
    count += length;
    if (count <= MOST_MIGRATED) continue;
    if (isNew) throw new UnavailableError(`the index ${type}.${index} is still being built. Try again later`);
    return;
  }
}

function parseQuery(type: EntityType, options: ListOptions): Query {
  checkKeys(options, ["by", "descending", "limit", "from", "to", "prefix", "after"], "the options of list");
  const { by: index, descending = false, limit = DEFAULT_LIMIT, from, to, prefix } = options;
  if (index !== undefined && !type.indexes.includes(index)) {
    throw new InputError(`${type.name} has no index ${quote(index)}; ${choices(type.indexes)}`);
  }
  if (typeof descending !== "boolean") throw badOption("descending", "true or false", descending);
  if (!Number.isInteger(limit) || limit < 1 || limit > LIMITS.servicesPerPage) {
    throw badOption("limit", `a whole number from 1 to ${LIMITS.servicesPerPage}`, limit);
  }
  const base = index === undefined ? indexKeyOf.service(type.name, "") : indexPrefix(type.name, index);
  const kind = kindOf(type, index);
  const endsOf = (option: string, given: unknown): { first: string; last: string } => {
    const value = checkValue(option, kind, given);
    const key = base + sortable(value);
    return index === undefined ? { first: key, last: key } : indexKeysOfValue(base, value);
  };
  if (prefix !== undefined && !isText(kind)) {
    throw new InputError(`the option prefix is only for text, and ${type.name}.${index} is a ${kind}`);
  }
  const stem = base + sortable(checkValue("prefix", "string", prefix === undefined ? "" : prefix));
  const [lower, upper] = [[stem], [lastKeyWithPrefix(stem)]];
  if (from !== undefined) lower.push(endsOf("from", from).first);
  if (to !== undefined) upper.push(endsOf("to", to).last);
  const after = options.after === undefined ? null : parseCursor(options.after, base);
  if (after !== null) (descending ? upper : lower).push(after);
  return { index, after, first: lower.sort(compareKeys).at(-1)!, last: upper.sort(compareKeys)[0]!, limit, descending };
}

/** Whether the values of an index, or the keys if there is none, can be searched by a prefix. */
export function isTextIndex(type: EntityType, index: string | undefined): boolean {
  return isText(kindOf(type, index));
}

function kindOf({ fields }: EntityType, index: string | undefined): string {
  return fields.find(({ name }) => name === index)?.codec.descriptor.kind ?? "string";
}

function isText(kind: string): boolean {
  return kind === "string" || kind === "enum" || kind === "ref";
}

/** A bound need not be a value that the field can hold: `from: 0.5` and `to: Infinity` suit a `u8`. */
function checkValue(option: string, kind: string, value: unknown): unknown {
  if (isText(kind)) {
    if (kind === "ref" && value === null) return value;
    if (typeof value === "string" && value.length <= LIMITS.serviceKeyLength && value.isWellFormed()) return value;
    throw badOption(option, `text of at most ${LIMITS.serviceKeyLength} characters`, value);
  }
  if (kind === "bool") {
    if (typeof value === "boolean") return value;
    throw badOption(option, "true or false", value);
  }
  if (typeof value !== "number" || Number.isNaN(value)) throw badOption(option, "a number", value);
  // It is rounded as the field is, so that `to: 0.1` includes a field that was set to 0.1.
  return kind === "f32" ? Math.fround(value) : value;
}

function cursorOf(indexKey: string): string {
  return Buffer.from(indexKey).toString("base64url");
}

function parseCursor(cursor: unknown, base: string): string {
  const indexKey = typeof cursor === "string" ? Buffer.from(cursor, "base64url").toString() : "";
  const fits = Buffer.byteLength(indexKey) <= MAX_INDEX_KEY_BYTES && !indexKey.includes("\0");
  if (fits && indexKey.startsWith(base) && cursorOf(indexKey) === cursor) return indexKey;
  throw badOption("after", "the cursor of a service that was listed with the same type and index", cursor);
}

function badOption(option: string, wanted: string, given: unknown): InputError {
  return new InputError(`the option ${option} must be ${wanted}, not ${quote(given)}`);
}
