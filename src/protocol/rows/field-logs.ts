// A large state field is stored apart from its entity's row, as a log of rows. The first row has the whole value, and each
// later row has the patches of one commit. The entity's row says which rows count, and is written in the same commit.

import type { Change, Row } from "../../ports/store.ts";
import type { StoreClient } from "../../ports/store-client.ts";
import { applyPatch, type Patch } from "../../schema/patch.ts";
import type { BaseRecord } from "./entities.ts";
import { keyOf } from "./rows.ts";

export interface FieldLog {
  /** The version of each of its rows. It is new whenever the whole value is written. */
  readonly version: string;
  readonly rows: number;
  /** The size of the patches that may still be added before it is cheaper to write the whole value. */
  readonly budget: number;
}

export function keyOfLogRow(id: string, field: string, number: number): string {
  return keyOf.field(`${id}/${field}/${number}`);
}

/** The keys of the rows that `withLargeFields` needs. */
export function logKeysOf({ id, logs = {} }: BaseRecord): string[] {
  return Object.entries(logs).flatMap(([field, { rows }]) =>
    Array.from({ length: rows }, (_, number) => keyOfLogRow(id, field, number)),
  );
}

/** The changes that delete the record's logs. */
export function removeLogs({ id, logs = {} }: Pick<BaseRecord, "id" | "logs">): Change[] {
  return Object.entries(logs).flatMap(([field, { rows, version }]) =>
    Array.from({ length: rows }, (_, number) => ({ key: keyOfLogRow(id, field, number), expect: version, put: null })),
  );
}

/** Whether the record's state has its large fields. */
export function isComplete({ state, logs = {} }: BaseRecord): boolean {
  return Object.keys(logs).every((field) => field in state);
}

/** The record as its row has it. */
export function withoutLargeFields<R extends BaseRecord>(record: R): R {
  const { state, logs } = record;
  if (!logs) return record;
  return { ...record, state: Object.fromEntries(Object.entries(state).filter(([field]) => !(field in logs))) };
}

/**
 * Gives a function that puts the large fields into a stored record. If a log has been written anew since the record was
 * read, the record is out of date, and the function returns it incomplete.
 */
export function withLargeFields(rows: readonly (Row | undefined)[]): <R extends BaseRecord>(record: R) => R {
  const byKey = new Map(rows.map((row) => [row?.key, row]));
  return (record) => {
    if (!record.logs) return record;
    const state = { ...record.state };
    for (const [field, log] of Object.entries(record.logs)) {
      for (let number = 0; number < log.rows; number++) {
        const row = byKey.get(keyOfLogRow(record.id, field, number));
        if (row?.version !== log.version) return record;
        for (const patch of row.value as Patch[]) state[field] = applyPatch(state[field], patch);
      }
    }
    return { ...record, state };
  };
}

/** Gives the same rows with the large fields of their records, or null if one of the records is out of date. */
export function completeRows(
  store: StoreClient,
  rows: readonly Row[],
  done: (rows: readonly Row[] | null) => void,
): void {
  const keys = rows.flatMap(({ value }) => logKeysOf(value as BaseRecord));
  const complete = (logRows: (Row | undefined)[]): void => {
    const join = withLargeFields(logRows);
    const whole = rows.map((row) => ({ ...row, value: join(row.value as BaseRecord) }));
    done(whole.every(({ value }) => isComplete(value)) ? whole : null);
  };
  if (keys.length === 0) done(rows);
  else store.read(keys, complete);
}
