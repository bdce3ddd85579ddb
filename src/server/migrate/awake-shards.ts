// What a deploy does to the shards that were awake. Only such a shard can have unfinished messages in its row.

import type { Id } from "../../base/ids.ts";
import { typeOfId } from "../../base/ids.ts";
import type { Rules } from "../../game/rules.ts";
import type { RevisionHistory } from "../../member/migration/history.ts";
import { Migrator } from "../../member/migration/migrator.ts";
import { byKey, type Change, type Row, removeRow, type Store } from "../../ports/store.ts";
import type { EntityMessage, LinkItem } from "../../protocol/cluster/shard.ts";
import { AT_ONCE, putAlarm } from "../../protocol/rows/alarms.ts";
import {
  type BaseRecord,
  type EntityRecord,
  isStored,
  putEntity,
  type RunningTask,
} from "../../protocol/rows/entities.ts";
import { withRevision } from "../../protocol/rows/revisions.ts";
import {
  EPOCHS_KEY,
  indexKeyOf,
  keyOf,
  nameIn,
  type Parked,
  putShard,
  type ShardRecord,
} from "../../protocol/rows/rows.ts";
import { aliasOf } from "../../shard/transfer/links.ts";
import { isValidShard } from "./regrid.ts";

type ShardRow = Row<ShardRecord>;

/**
 * The changes that fence every awake shard, and end its links. A message that no shard has taken goes back into its
 * sender's queue, and a transient entity that was between two regions gets a row. So no link has to be migrated.
 */
export async function settleShards(
  store: Store,
  rules: Rules,
  { revisions, current }: RevisionHistory,
  mint: (prefix: string) => Id,
): Promise<readonly Change[]> {
  const awake = await listAwake(store);
  const targets = [...new Set(awake.flatMap(({ value }) => value.parked?.outgoing.map(({ to }) => to) ?? []))];
  const targetRows = await store.read(targets.map(keyOf.region));
  const records = new Map(targets.map((id, index) => [id, targetRows[index]?.value as ShardRecord | undefined]));
  const wasStored = (record: EntityRecord): boolean => {
    const kind = revisions[current]!.kinds[typeOfId(record.id)];
    return kind ? (record.whereabouts.origin?.kept ?? kind !== "transient") : isStored(rules.catalog, record);
  };
  const changes: Change[] = [];
  const arrivals = new Map<string, { record: EntityRecord; to: string }>();
  for (const row of awake) {
    const { parked } = row.value;
    const messages: EntityMessage[] = [];
    for (const link of parked?.outgoing ?? []) {
      for (const item of untaken(idOf(row), row.value, link, records.get(link.to))) {
        if (item.kind !== "offer") messages.push(item);
        // A stored entity arrives by its row.
        else if (!wasStored(item.record as EntityRecord))
          arrivals.set(keyOf.entity(item.record.id), { record: item.record as EntityRecord, to: link.to });
      }
    }
    changes.push(renew(idOf(row), row.value, [...messages, ...(parked?.letters ?? [])], row.version));
  }
  for (const row of await store.read([...arrivals.keys()])) if (row) arrivals.delete(row.key);
  for (const [key, { record, to }] of arrivals) {
    changes.push(putEntity(record, indexKeyOf.arrivals(to), null));
    changes.push(putAlarm(mint("alarm"), AT_ONCE, { region: to, keys: [key] }));
  }
  return withRevision(changes, current);
}

/**
 * The changes that migrate the messages in the shards' rows to the last revision, and delete the rows of the awake
 * regions that no longer exist. The start region takes the messages of those.
 */
export async function migrateParkedMessages(store: Store, rules: Rules, history: RevisionHistory): Promise<Change[]> {
  const migrator = new Migrator(rules, history);
  const awake = await listAwake(store);
  const tasks = await tasksAwaiting(
    store,
    awake.flatMap(({ value }) => value.parked?.letters ?? []),
  );
  const migrated = ({ value }: ShardRow): EntityMessage[] =>
    value.parked?.letters.flatMap(
      (message) => migrator.message(message, history.current - 1, tasks.get(message.to)) ?? [],
    ) ?? [];
  const gone = awake.filter((row) => !isValidShard(rules.atlas, idOf(row)));
  const strays = gone.flatMap(migrated);
  const start = strays.length > 0 ? rules.atlas.regionOf(rules.atlas.start(0))! : null;
  const changes = gone.map(removeRow);
  for (const row of awake) {
    if (row.value.parked?.letters.length && idOf(row) !== start && !gone.includes(row))
      changes.push(renew(idOf(row), row.value, migrated(row), row.version));
  }
  if (start === null) return changes;
  const [row, epochs] = (await store.read([keyOf.region(start), EPOCHS_KEY])) as (ShardRow | undefined)[];
  const epoch = Math.max(Number(epochs?.version ?? 0), row?.value.epoch ?? 0, ...gone.map(({ value }) => value.epoch));
  const before = { worker: row?.value.worker ?? null, epoch };
  return [...changes, renew(start, before, [...(row ? migrated(row) : []), ...strays], row?.version ?? null)];
}

/** By entity, the tasks of those that have a result on its way. Only its task says which request a result answers. */
async function tasksAwaiting(
  store: Store,
  messages: readonly EntityMessage[],
): Promise<Map<Id, readonly RunningTask[]>> {
  const keys = new Set(messages.flatMap(({ kind, to }) => (kind === "result" ? keyOf.entity(to) : [])));
  const rows = (await store.read([...keys])) as (Row<BaseRecord> | undefined)[];
  return new Map(rows.flatMap((row) => (row ? [[row.value.id, row.value.tasks]] : [])));
}

async function listAwake(store: Store): Promise<ShardRow[]> {
  return (await store.list([indexKeyOf.awake])).sort(byKey) as ShardRow[];
}

function idOf({ key }: Row): string {
  return nameIn(key, "region")!;
}

/** Begins a new incarnation, which has nothing but these messages. A worker that still holds the shard can write no more. */
function renew(
  id: string,
  { worker, epoch }: Pick<ShardRecord, "worker" | "epoch">,
  letters: readonly EntityMessage[],
  expect: string | null,
): Change {
  const parked: Parked = { issued: 0, outgoing: [], incoming: [], letters, heir: null };
  return putShard(id, { worker, epoch: epoch + 1, serial: 0, life: epoch + 1, parked }, indexKeyOf.awake, expect);
}

/** If the target has crashed, it may have taken whatever was sent, and nothing may arrive twice. */
function untaken(
  id: string,
  source: ShardRecord,
  { life, first, sent, items }: Parked["outgoing"][number],
  target: ShardRecord | undefined,
): readonly LinkItem[] {
  if (!target?.parked || target.life !== life) return items.slice(sent);
  // An entry for an earlier incarnation of the source may come first.
  const link = target.parked.incoming.findLast(({ from }) => from === aliasOf(id) || from === id);
  return items.slice(link?.life === source.life ? Math.max(0, link.taken + 1 - first) : 0);
}
