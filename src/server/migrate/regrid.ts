// A row is listed under its region, so it has to move when a deploy changes which region has its place. This is the one part
// of a deploy that reads more than a sample. It reads a page at a time, never an offline character, and can be repeated.

import { type Id, RAISE } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import type { RevisionHistory } from "../../member/migration/history.ts";
import { alarmsForMoved, onFreeGround } from "../../member/migration/relocation.ts";
import { type Change, type Row, removeRow, type Store } from "../../ports/store.ts";
import { type AlarmRecord, AT_ONCE, putAlarm } from "../../protocol/rows/alarms.ts";
import { type EntityRecord, locationOf, putEntity } from "../../protocol/rows/entities.ts";
import { removeLogs } from "../../protocol/rows/field-logs.ts";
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
  regionOfIndexKey,
} from "../../protocol/rows/rows.ts";
import { serviceShardNumber } from "../../protocol/rows/services.ts";
import type { Atlas } from "../../space/atlas.ts";
import { spaceOfRegion } from "../../space/grid/grid.ts";
import { pagesByIndexKey, pagesByKey, pagesOfTypes } from "./pages.ts";
import { placedTypes } from "./revision.ts";

/** Stands for every space, in a store that does not record its grids. */
const EVERY_SPACE = "";

export function isValidShard(atlas: Atlas, id: string): boolean {
  if (serviceShardNumber(id) !== null) return true;
  return atlas.has(spaceOfRegion(id)) && atlas.space(spaceOfRegion(id)).grid.byId(id) !== null;
}

/** The spaces whose regions the last revision changes, and those that it removes or brings back. */
export function regriddedSpaces({ revisions }: RevisionHistory): string[] {
  const [before, after] = revisions.slice(-2).map(({ spaces }) => spaces);
  if (!before) return [EVERY_SPACE];
  const existed = (name: string): boolean => revisions.slice(0, -1).some(({ spaces }) => !spaces || name in spaces);
  return Object.keys({ ...before, ...after }).filter(
    (name) => existed(name) && before[name]?.grid !== after![name]?.grid,
  );
}

/** Moves the entities and durable messages of some spaces to the regions that the rules give them. */
export class Regrid {
  readonly #store: Store;
  readonly #rules: Rules;
  readonly #mint: (prefix: string) => Id;
  readonly #commit: (changes: readonly Change[]) => Promise<void>;
  /** The closed instances whose templates are gone. No region of theirs can wake to delete their rows. */
  #orphans = new Set<string>();

  constructor(
    store: Store,
    rules: Rules,
    mint: (prefix: string) => Id,
    commit: (changes: readonly Change[]) => Promise<void>,
  ) {
    this.#store = store;
    this.#rules = rules;
    this.#mint = mint;
    this.#commit = commit;
  }

  async run(spaces: readonly string[], history: RevisionHistory, isResumed: boolean): Promise<void> {
    if (spaces.length === 0) return;
    const [store, { atlas }] = [this.#store, this.#rules];
    const closed = (await store.list([indexKeyOf.closedInstances])) as Row<CapacityRecord>[];
    const orphans = closed.filter(({ value }) => !atlas.has(value.space));
    this.#orphans = new Set(orphans.map(({ value }) => value.space));
    const prefixes = spaces.includes(EVERY_SPACE) ? [""] : spaces.flatMap((name) => [`${name}@`, `${name}#`]);
    for (const prefix of prefixes) {
      for (const indexKey of [indexKeyOf.arrivals(prefix), indexKeyOf.residents(prefix)])
        for await (const rows of pagesByIndexKey(store, indexKey)) await this.#moveEntities(rows);
      for await (const rows of pagesByIndexKey(store, indexKeyOf.outbox(prefix))) {
        const stranded = rows.filter(({ indexKey }) => !isValidShard(atlas, regionOfIndexKey(indexKey)!));
        await this.#commit(this.#post(stranded));
      }
    }
    if (isResumed || mayHaveSetAside(spaces, history)) {
      for await (const rows of pagesOfTypes(store, placedTypes(history)))
        await this.#moveEntities(rows.filter((row) => row.indexKey === indexKeyOf.offline && !recordOf(row).player));
    }
    for (const prefix of prefixes) await this.#removeOldRegions(prefix);
    for (const row of orphans)
      await this.#commit([row, ...(await store.list(indexKeysOfInstance(row.value.space)))].map(removeRow));
  }

  async #moveEntities(rows: readonly Row[]): Promise<void> {
    if (rows.length === 0) return;
    const store = this.#store;
    const vehicleKeys = rows.flatMap((row) => vehicleKeyOf(recordOf(row)) ?? []);
    const progressKeys = rows.map(({ indexKey }) => keyOf.progress(regionOfIndexKey(indexKey) ?? ""));
    const related = (await store.read([...new Set([...vehicleKeys, ...progressKeys])])).filter(
      (row) => row !== undefined,
    );
    const latest = withProgress(related.filter(({ key }) => nameIn(key, "progress") !== null));
    const byKey = new Map(related.map((row) => [row.key, row]));
    const [moved, deleted, returned]: [Change[], Change[], string[]] = [[], [], []];
    for (const row of rows) {
      const stored = latest(recordOf(row));
      // The room of an unmodified generated entity spawns it again, in the region that now has that room.
      if (stored.whereabouts.origin?.kept === false || (!stored.player && this.#orphans.has(stored.space))) {
        deleted.push(removeRow(row), ...removeLogs(stored));
        continue;
      }
      const record = onFreeGround(this.#rules, stored);
      const vehicle = byKey.get(vehicleKeyOf(record) ?? "");
      const region = this.#regionOf(vehicle ? onFreeGround(this.#rules, latest(recordOf(vehicle))) : record);
      const isOnCourse = region === regionOfIndexKey(row.indexKey) && record.body === stored.body;
      if (isOnCourse) continue;
      const indexKey = region === null ? indexKeyOf.offline : indexKeyOf.arrivals(region);
      moved.push(putEntity({ ...record, generation: record.generation + RAISE.claimed }, indexKey, row.version));
      if (row.indexKey === indexKeyOf.offline) returned.push(indexKeyOf.offlineMessages(record.id));
    }
    const waiting = returned.length > 0 ? await store.list(returned) : [];
    const alarms = alarmsForMoved(this.#rules, moved, this.#mint);
    await this.#commit([...deleted, ...moved, ...alarms, ...this.#post(waiting), ...(await this.#instanceRows(moved))]);
  }

  /** Null for an entity in a space that has been removed. It stays offline, and comes back if the space does. */
  #regionOf(record: EntityRecord): string | null {
    const { atlas } = this.#rules;
    if (!atlas.has(record.space)) return null;
    return atlas.regionOf(locationOf(record)) ?? atlas.regionOf(atlas.start(0, record.space))!;
  }

  /** The regions of an instance that have entities must be found when the instance closes. */
  async #instanceRows(moved: readonly Change[]): Promise<Change[]> {
    const regions = new Set(moved.flatMap(({ put }) => regionOfIndexKey(put!.indexKey) ?? []));
    const ids = [...regions].filter((id) => id.includes("#"));
    const rows = await this.#store.read(ids.map(keyOf.region));
    return ids.flatMap((id, index) => (rows[index] ? [] : putUnclaimed(spaceOfRegion(id), id, null)));
  }

  /** Any region can deliver a durable message, so the start region gets these. */
  #post(rows: readonly Row[]): Change[] {
    if (rows.length === 0) return [];
    const { atlas } = this.#rules;
    const region = atlas.regionOf(atlas.start(0))!;
    return [
      ...rows.map(({ value }) => moveDurable(value as DurableRecord, indexKeyOf.outbox(region))),
      putAlarm(this.#mint("alarm"), AT_ONCE, { region, keys: rows.map(({ key }) => key) }),
    ];
  }

  /** The row of an awake region may hold messages, so it is left to the last commit of the deploy. */
  async #removeOldRegions(prefix: string): Promise<void> {
    for (const kind of ["alarm", "progress", "region"] as const) {
      const isOld = ({ key, indexKey, value }: Row): boolean => {
        if (kind === "alarm" ? (value as AlarmRecord).keys !== null : indexKey === indexKeyOf.awake) return false;
        return !isValidShard(this.#rules.atlas, nameIn(key, kind)!);
      };
      for await (const rows of pagesByKey(this.#store, keyOf[kind](prefix)))
        await this.#commit(rows.filter(isOld).map(removeRow));
    }
  }
}

/** Whether one of the spaces may have entities that a deploy has set aside. A change of the unit alone sets none aside. */
function mayHaveSetAside(names: readonly string[], { revisions }: RevisionHistory): boolean {
  const [before, after] = revisions.slice(-2).map(({ spaces }) => spaces);
  return names.some((name) => {
    const [was, is] = [before?.[name], after![name]];
    return name === EVERY_SPACE || (is && was?.ground !== is.ground);
  });
}

function recordOf({ value }: Row): EntityRecord {
  return value as EntityRecord;
}

function vehicleKeyOf({ whereabouts: { ride } }: EntityRecord): string | null {
  return ride?.untilMs === null ? keyOf.entity(ride.on) : null;
}
