import { messageOf } from "../../base/errors.ts";
import { type Id, isServiceId, RAISE } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { buttonsOf, type EntityType, typeOfEntity } from "../../game/catalog.ts";
import { forkRules, type Rules } from "../../game/rules.ts";
import { type Change, type Row, removeRow } from "../../ports/store.ts";
import { AT_ONCE, alarmsFor, putAlarm } from "../../protocol/rows/alarms.ts";
import { type BaseRecord, type EntityRecord, locationOf, putEntity } from "../../protocol/rows/entities.ts";
import { isComplete, logKeysOf, removeLogs, withLargeFields } from "../../protocol/rows/field-logs.ts";
import { withProgress } from "../../protocol/rows/progress.ts";
import { withOutcome } from "../../protocol/rows/requests.ts";
import { revisionOf, type UnmigratedRow, withRevision } from "../../protocol/rows/revisions.ts";
import {
  type DurableRecord,
  indexKeyOf,
  keyOf,
  moveDurable,
  nameIn,
  recipientOf,
  regionOfIndexKey,
} from "../../protocol/rows/rows.ts";
import { changeIndexRows, DUE, homeShardOf, indexEntriesOf, type ServiceRecord } from "../../protocol/rows/services.ts";
import { type Plain, sameValue } from "../../schema/field.ts";
import { applyGridRows } from "../grids.ts";
import type { RevisionHistory } from "./history.ts";
import { HiddenType, Migrator, typeOfStored } from "./migrator.ts";
import { alarmsForMoved, onFreeGround } from "./relocation.ts";

export interface MigrationHost {
  now(): number;
  mint(prefix: string): Id;
  /** Runs the game's migrations for a row, so that a hang can be traced to that row. */
  guard?<T>(subject: string, code: () => T): T;
}

export interface MigratedRows {
  /** For one commit. Each row's change is conditional on its version, and gives the row a new one. */
  readonly changes: readonly Change[];
  readonly count: number;
  readonly unmigrated: readonly (UnmigratedRow & { readonly error: unknown })[];
}

type Related = ReadonlyMap<string, Row>;

/** Works out the changes that bring stored rows to the latest revision. */
export class RowMigration {
  readonly migrator: Migrator;
  readonly #rules: Rules;
  readonly #host: MigrationHost;
  readonly #grids = new Map<string, Row>();

  constructor(rules: Rules, history: RevisionHistory, host: MigrationHost) {
    this.migrator = new Migrator(rules, history);
    this.#rules = forkRules(rules);
    this.#host = host;
  }

  /** The keys that must be read, all at one moment, before these rows can be migrated. */
  keysFor(rows: readonly Row[]): string[] {
    const grids = [...this.#rules.atlas.spaces.values()].flatMap(({ name, isChangeable }) =>
      isChangeable ? keyOf.grid(name) : [],
    );
    const keys = rows.flatMap(({ key, indexKey, value }) => {
      if (nameIn(key, "entity") === null) return [key, keyOf.entity(recipientOf(value as DurableRecord))];
      const region = regionOfIndexKey(indexKey);
      return [key, ...logKeysOf(value as BaseRecord), ...(region === null ? [] : [keyOf.progress(region)])];
    });
    return [...new Set([...grids, ...keys])];
  }

  /** `read` has the rows of `keysFor`. A row that has changed since it was first read is left out. */
  migrate(rows: readonly Row[], read: readonly (Row | undefined)[]): MigratedRows {
    const found = read.filter((row) => row !== undefined);
    const ofKind = (kind: "grid" | "progress"): Row[] => found.filter(({ key }) => nameIn(key, kind) !== null);
    const related: Related = new Map(found.map((row) => [row.key, row]));
    const [complete, latest] = [withLargeFields(found), withProgress(ofKind("progress"))];
    applyGridRows(this.#rules.atlas, ofKind("grid"), this.#grids);
    const { guard = (_, code) => code(), mint } = this.#host;
    const [changes, arrivals, moved]: [Change[], Change[], Change[]] = [[], [], []];
    const unmigrated: MigratedRows["unmigrated"][number][] = [];
    const changesFor = (row: Row): Change[] => {
      if (nameIn(row.key, "entity") === null) return this.#message(row as Row<DurableRecord>, related);
      const whole = complete(row.value as EntityRecord);
      if (!isComplete(whole)) throw new Error(`the store has lost a field of ${whole.id}`);
      if (isServiceId(whole.id)) return this.#service(row, whole as BaseRecord as ServiceRecord);
      const own = this.#entity(row, latest(whole));
      const { put } = own[0]!;
      if (put) (regionOfIndexKey(put.indexKey) === regionOfIndexKey(row.indexKey) ? arrivals : moved).push(own[0]!);
      return own;
    };
    let count = 0;
    for (const { key, version } of rows) {
      const row = related.get(key);
      if (row?.version !== version) continue;
      try {
        changes.push(...guard(nameIn(key, "entity") ?? key, () => changesFor(row)));
        count++;
      } catch (error) {
        unmigrated.push({ ...row, reason: messageOf(error), isHidden: error instanceof HiddenType, error });
      }
    }
    // The game may have gained a `start` handler, or a timer may no longer be lazy.
    const alarms = [...alarmsFor(this.#rules, arrivals, mint), ...alarmsForMoved(this.#rules, moved, mint)];
    return { changes: withRevision([...changes, ...alarms], this.migrator.history.current), count, unmigrated };
  }

  /** The first change is that of the entity's own row. It goes among the arrivals, which a running region lists too. */
  #entity(row: Row, stored: EntityRecord): Change[] {
    const { atlas, catalog } = this.#rules;
    let record: EntityRecord | null;
    try {
      record = this.migrator.entity(stored);
    } catch (error) {
      // The room of an unmodified generated entity spawns it again.
      if (stored.whereabouts.origin?.kept !== false) throw error;
      record = null;
    }
    if (!record) return [removeRow(row), ...removeLogs(stored)];
    const type = typeOfEntity(catalog, record.id)!;
    record = withFittingInput(type, record);
    let region = regionOfIndexKey(row.indexKey);
    if (this.#hasNewGround(record, revisionOf(row))) {
      const { body } = record;
      record = onFreeGround(this.#rules, record);
      // A vehicle stays with its riders, and its region hands them all on together.
      if (region !== null && record.body !== body && record.whereabouts.riders.length === 0)
        region = atlas.regionOf(locationOf(record)) ?? region;
    }
    const next = { ...record, generation: record.generation + RAISE.claimed };
    return rewrite(row, stored, next, type, region === null ? row.indexKey : indexKeyOf.arrivals(region));
  }

  #hasNewGround({ space, whereabouts: { returns, journey } }: EntityRecord, revision: number): boolean {
    const { revisions } = this.migrator.history;
    const [before, now] = [revisions[revision]!.spaces, revisions.at(-1)!.spaces];
    return [space, ...returns.map((point) => point.space), journey?.to.space ?? space].some((name) => {
      const template = name.split("#")[0]!;
      return !before?.[template] || before[template].ground !== now?.[template]?.ground;
    });
  }

  #service(row: Row, stored: ServiceRecord): Change[] {
    const { id, indexed: before } = stored;
    const { serial: _, ...record } = stored;
    const migrated = this.migrator.entity(record);
    if (!migrated) return [removeRow(row), ...removeLogs(stored), ...changeIndexRows(id, before, {})];
    const type = typeOfEntity(this.#rules.catalog, id)!;
    const dueMs = Math.min(...[...migrated.timers, ...migrated.tasks].map((each) => each.dueMs));
    const indexed = indexEntriesOf(type, id, migrated.state, dueMs);
    // Its shard reads each timer's index row only once, and may be past this one.
    const mayBeMissed =
      dueMs < Infinity && (indexed[DUE] !== before[DUE] || dueMs <= this.#host.now() + TIMES.wakeAheadMs);
    return [
      ...rewrite(row, stored, { ...migrated, indexed, hop: migrated.hop + 1 }, type, row.indexKey),
      ...changeIndexRows(id, before, indexed),
      ...(mayBeMissed ? this.#load(id) : []),
    ];
  }

  /** Has a service's shard load it, by sending it the outcome of a request that no handler waits for. */
  #load(id: Id): Change[] {
    const key = keyOf.durable(this.#host.mint("mail"));
    const request = { dueMs: 0, forwards: 0, context: {} };
    const message: DurableRecord = { key, stage: "sent", version: 0, from: id, to: id, name: "", payload: {}, request };
    const [shard, value] = [homeShardOf(id)!, withOutcome(message, { ok: false, error: "gone" })];
    return [
      { key, expect: null, put: { indexKey: indexKeyOf.outbox(shard), version: "0", value } },
      this.#wake(shard, key),
    ];
  }

  #message(row: Row<DurableRecord>, related: Related): Change[] {
    const { atlas, catalog } = this.#rules;
    const message = this.migrator.durableMessage(row.value);
    if (!message) return [removeRow(row)];
    const recipient = recipientOf(message);
    // Only a receipt can be for a type of service that is gone. One that has returned goes on to be a dead letter.
    const isOrphan = isServiceId(recipient) && !typeOfStored(catalog, recipient);
    if (isOrphan && message.stage === "delivered") return [removeRow(row)];
    const isAside = row.indexKey.startsWith(indexKeyOf.offlineMessages(""));
    if (isAside && related.get(keyOf.entity(recipient))?.indexKey === indexKeyOf.offline)
      return [moveDurable(message, row.indexKey)];
    const shard = isAside ? atlas.regionOf(atlas.start(0))! : regionOfIndexKey(row.indexKey)!;
    const change = moveDurable(message, indexKeyOf.outbox(shard), isOrphan ? "orphaned" : message.stage);
    // A shard goes to sleep without the messages that it could not read.
    return [change, this.#wake(shard, row.key)];
  }

  #wake(region: string, key: string): Change {
    return putAlarm(this.#host.mint("alarm"), AT_ONCE, { region, keys: [key] });
  }
}

/** The log of a large field stays if the field is unchanged. Any other goes into the row, until its shard next stores it. */
function rewrite<R extends BaseRecord>(row: Row, before: R, after: R, type: EntityType, indexKey: string): Change[] {
  const stays = ([field]: [string, unknown]): boolean =>
    type.state.containers!.some(({ name }) => name === field) && sameValue(after.state[field], before.state[field]);
  const entries = Object.entries(before.logs ?? {});
  const [kept, dropped] = [entries.filter(stays), entries.filter((entry) => !stays(entry))];
  const { logs: _, ...record } = after;
  return [
    putEntity({ ...record, ...(kept.length > 0 && { logs: Object.fromEntries(kept) }) }, indexKey, row.version),
    ...removeLogs({ id: before.id, logs: Object.fromEntries(dropped) }),
  ];
}

/** The type's movement may have changed. */
function withFittingInput(type: EntityType, { motion, ...record }: EntityRecord): EntityRecord {
  let input: Plain = {};
  try {
    input = type.input.check(record.input, true);
  } catch {
    // The entity stands still until it is steered again.
  }
  const presses = motion?.presses.filter((button) => buttonsOf(type).includes(button)) ?? [];
  return { ...record, input, ...(motion && type.movement && { motion: { ...motion, presses } }) };
}
