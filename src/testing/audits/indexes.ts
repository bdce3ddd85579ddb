import { type Id, isServiceId } from "../../base/ids.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { BaseRecord } from "../../protocol/rows/entities.ts";
import { keyOf, nameIn } from "../../protocol/rows/rows.ts";
import { indexEntriesOf, serviceOfIndexRow } from "../../protocol/rows/services.ts";
import type { Cluster } from "../simulator/cluster.ts";

/** Checks after each commit that a service's index rows say what its own row says, and that a deleted service has none. */
export function watchIndexes(cluster: Cluster): void {
  cluster.storage.watchers.add(({ writer, changes }) => {
    const ids = changes.map(({ key }) => (nameIn(key, "entity") as Id | null) ?? indexedBy(key));
    for (const id of new Set(ids)) if (id !== null && isServiceId(id)) checkIndexRows(cluster, id, writer);
  });
}

function indexedBy(key: string): Id | null {
  return key.startsWith("index/") ? serviceOfIndexRow(key) : null;
}

function checkIndexRows({ rules, storage, journal }: Cluster, id: Id, writer: string): void {
  const type = typeOfEntity(rules.catalog, id);
  if (!type) return;
  const record = storage.rows.peek(keyOf.entity(id))?.value as BaseRecord | undefined;
  const pending = record ? [...record.timers, ...record.tasks] : [];
  const expected = record && indexEntriesOf(type, id, record.state, Math.min(...pending.map(({ dueMs }) => dueMs)));
  // A service that has a timer has every kind of index row.
  for (const name of Object.keys(indexEntriesOf(type, id, type.state.initial(), 0))) {
    const found = storage.rows.peek(keyOf.index(id, name))?.indexKey;
    if (found === expected?.[name]) continue;
    const [is, should] = [found, expected?.[name]].map((indexKey) => JSON.stringify(indexKey) ?? "none");
    journal.violate("indexes", `${writer} left ${id} with ${is} in place of ${should} as its index row ${name}`, id);
  }
}
