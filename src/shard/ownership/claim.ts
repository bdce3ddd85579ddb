import { hasPassed } from "../../base/deadlines.ts";
import { RAISE } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { inParallel } from "../../base/parallel.ts";
import { byKey, type Change, type Row, removeRow } from "../../ports/store.ts";
import { type BaseRecord, entityVersion, putEntity } from "../../protocol/rows/entities.ts";
import { completeRows } from "../../protocol/rows/field-logs.ts";
import {
  EPOCHS_KEY,
  indexKeyOf,
  keyOf,
  OUTDATED,
  putShard,
  type ShardRecord,
  WORLD_KEY,
} from "../../protocol/rows/rows.ts";
import type { ShardContext } from "../context.ts";
import { OWNERSHIP } from "../entity.ts";
import type { Shard } from "../shard.ts";
import { commitFenced } from "./fence.ts";

/** What one kind of shard adds to a claim. */
export interface ShardLoader<S extends Shard> {
  /** Fetches whatever must be known before the shard can run. */
  prepare(done: () => void): void;
  /** The index keys of rows that hold later news of entities than their own rows do. The claim deletes those rows. */
  readonly progressIndexKeys: readonly string[];
  /** Gives the function that brings an entity's record up to date with those rows. */
  withProgress(rows: readonly Row[]): (record: BaseRecord) => BaseRecord;
  isStored(record: BaseRecord): boolean;
  create(record: ShardRecord): S;
}

/** The shard, or the address of the live worker that has it, or null if another commit came first. */
export type ClaimResult<S> = S | string | null;

/** Takes a shard from the store, unless its row names another worker for which `isAlive` holds. */
export function claim<S extends Shard>(
  context: ShardContext,
  id: string,
  loader: ShardLoader<S>,
  isAlive: (worker: string) => boolean,
  done: (result: ClaimResult<S>) => void,
): void {
  const { host, store } = context;
  store.read([keyOf.region(id), EPOCHS_KEY, keyOf.alarm(id)], (rows) => {
    const record = rows[0]?.value as ShardRecord | undefined;
    const heir = record?.parked?.heir;
    const worker = heir && !hasPassed(heir.untilMs, TIMES.pollMs, host.now()) ? heir.worker : record?.worker;
    if (worker && worker !== context.address && isAlive(worker)) return done(worker);
    // The entities are listed after the shard's row was read, so any commit in between makes the claim fail.
    const indexKeys = [indexKeyOf.residents(id), indexKeyOf.arrivals(id), ...loader.progressIndexKeys];
    let entities: readonly Row[] | null = null;
    const listEntities = (finish: () => void): void =>
      store.list(indexKeys, (listed) =>
        completeRows(store, listed, (whole) => {
          entities = whole;
          finish();
        }),
      );
    inParallel([(finish) => loader.prepare(finish), listEntities], () =>
      entities ? take(context, id, loader, rows, entities, done) : done(null),
    );
  });
}

function take<S extends Shard>(
  context: ShardContext,
  id: string,
  loader: ShardLoader<S>,
  [row, epochs, alarm]: readonly (Row | undefined)[],
  listed: readonly Row[],
  done: (result: ClaimResult<S>) => void,
): void {
  const { host, rules, address } = context;
  const before = row?.value as ShardRecord | undefined;
  // A shard without a row may have had one, and other shards must still see this incarnation as the later. The row
  // `epochs` covers the rows that were forgotten. The time covers those that an upgrade or a closing instance deleted.
  const epoch = (before?.epoch ?? Math.max(Number(epochs?.version ?? 0), Math.floor(host.now()))) + 1;
  const parked = before?.parked;
  const record = { worker: address, epoch, serial: 0, life: parked ? before.life : epoch, parked: null };
  const isProgress = ({ indexKey }: Row): boolean => loader.progressIndexKeys.includes(indexKey);
  const progress = listed.filter(isProgress);
  const changes: Change[] = [
    putShard(id, record, indexKeyOf.awake, row?.version ?? null),
    { key: WORLD_KEY, expect: rules.digest },
    ...progress.map(removeRow),
    ...(alarm ? [removeRow(alarm)] : []),
  ];
  // Otherwise the shard could have been claimed, released and forgotten since the listing, and have no row once more.
  if (!row) changes.push({ key: EPOCHS_KEY, expect: epochs?.version ?? null });
  const latest = loader.withProgress(progress);
  const entityRows = listed.filter((each) => !isProgress(each)).sort(byKey) as Row<BaseRecord>[];
  const records = entityRows.map(({ key, version, value }) => {
    const next = { ...latest(value), generation: value.generation + RAISE.claimed };
    changes.push(
      loader.isStored(next) ? putEntity(next, indexKeyOf.residents(id), version) : removeRow({ key, version }),
    );
    return next;
  });

  commitFenced(context, changes, (conflicts) => {
    if (conflicts.includes(WORLD_KEY)) host.fail(OUTDATED);
    if (conflicts.length > 0) return done(null);
    const shard = loader.create(record);
    shard.trace("claim", null, before?.worker ? "recovered" : "woken");
    if (before?.worker) {
      host.count("takeovers");
      host.log("info", "recovered a region", { region: id, from: before.worker, epoch });
    }
    for (const each of records) {
      const entity = shard.createEntity(each);
      entity[OWNERSHIP].rowVersion = entity.stored ? entityVersion(each) : null;
      shard.add(entity, "adopt");
    }
    if (parked) shard.links.unpark(parked);
    for (const message of parked?.letters ?? []) shard.messages.take(message);
    done(shard);
  });
}
