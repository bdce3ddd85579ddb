import type { Row, Store } from "../ports/store.ts";
import type { BaseRecord } from "../protocol/rows/entities.ts";
import { isComplete, logKeysOf, withLargeFields } from "../protocol/rows/field-logs.ts";
import { keyOf } from "../protocol/rows/rows.ts";
import { sameValue } from "../schema/field.ts";

/** Adds its large fields to a stored record. Null if the entity has been deleted since the record was read. */
export async function readLargeFields<R extends BaseRecord>(store: Pick<Store, "read">, record: R): Promise<R | null> {
  if (!record.logs) return record;
  const whole = withLargeFields(await store.read(logKeysOf(record)))(record);
  if (isComplete(whole)) return whole;
  const [row] = (await store.read([keyOf.entity(record.id)])) as (Row<R> | undefined)[];
  if (row && sameValue(row.value.logs, record.logs)) throw new Error(`the store has lost a field of ${record.id}`);
  return row ? readLargeFields(store, row.value) : null;
}
