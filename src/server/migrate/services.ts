import { isDeepStrictEqual } from "node:util";
import { typeOfEntity } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import { type Change, type Row, removeRow, type Store } from "../../ports/store.ts";
import { wakeMsFor } from "../../protocol/rows/alarms.ts";
import { putEntity } from "../../protocol/rows/entities.ts";
import { changeIndexRows, indexEntriesOf, type ServiceRecord } from "../../protocol/rows/services.ts";
import { readLargeFields } from "../read-entity.ts";
import type { Migrator } from "./migrate.ts";

export interface UpgradedService {
  /** Null if the service stays as it is, with its index rows and the logs of its large fields. */
  readonly changes: readonly Change[] | null;
  /** When its first timer is due, or Infinity. */
  readonly dueMs: number;
}

/** Converts one stored service. There may be millions, so a service that the new rules do not change is not written. */
export async function upgradeService(
  store: Store,
  { catalog }: Rules,
  migrator: Migrator,
  row: Row<ServiceRecord>,
): Promise<UpgradedService> {
  // If it is written, its large fields go into its own row, until its shard next stores it.
  const { logs: _, ...before } = (await readLargeFields(store, row.value))!;
  const { id } = before;
  const migrated = migrator.entity(before);
  if (!migrated) return { changes: [removeRow(row), ...changeIndexRows(id, before.indexed, {})], dueMs: Infinity };
  const type = typeOfEntity(catalog, id)!;
  const dueMs = wakeMsFor(type, {}, migrated);
  const after = { ...migrated, indexed: indexEntriesOf(type, id, migrated.state, dueMs) };
  if (isDeepStrictEqual(contentsOf(before), contentsOf(after))) return { changes: null, dueMs };
  const own = putEntity({ ...after, hop: after.hop + 1 }, row.indexKey, row.version);
  return { changes: [own, ...changeIndexRows(id, before.indexed, after.indexed)], dueMs };
}

/** What an upgrade can change, in a form in which absent and empty are the same. */
function contentsOf({ state, removed = [], timers, indexed }: ServiceRecord): unknown {
  return [state, removed, indexed, timers.map(({ name, payload, removed = [] }) => [name, payload, removed])];
}
