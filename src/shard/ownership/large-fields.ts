import type { Id } from "../../base/ids.ts";
import type { Change } from "../../ports/store.ts";
import type { BaseRecord } from "../../protocol/rows/entities.ts";
import { type FieldLog, keyOfLogRow, removeLogs } from "../../protocol/rows/field-logs.ts";
import { indexKeyOf } from "../../protocol/rows/rows.ts";
import { copyValue, type Patch } from "../../schema/patch.ts";
import { childrenOf } from "../../schema/removed.ts";

/** A field of more bytes than this gets a log. */
const LARGE_BYTES = 1024;
/** What a row costs besides its value. */
const ROW_BYTES = 128;
/** The most rows that loading one field has to read. */
const MAX_LOG_ROWS = 128;

/** Keeps the logs of one entity's large fields. `protocol/rows/field-logs.ts` has their format. */
export class LargeFields {
  /** As they will be once the commits made so far have landed. Undefined if there are none. */
  logs: BaseRecord["logs"];
  readonly #id: string;
  /** By field, the patches that no commit has yet. They are dropped once they have used up the log's budget. */
  readonly #unsaved = new Map<string, { patches: Patch[]; budget: number }>();

  constructor(id: string, logs: BaseRecord["logs"]) {
    this.#id = id;
    this.logs = logs;
  }

  changed(field: string, patch: Patch): void {
    const log = this.logs?.[field];
    if (!log) return;
    const unsaved = this.#unsaved.get(field) ?? { patches: [], budget: log.budget - ROW_BYTES };
    this.#unsaved.set(field, unsaved);
    unsaved.budget -= "set" in patch ? Infinity : estimateBytes(patch);
    if (unsaved.budget < 0) unsaved.patches = [];
    else unsaved.patches.push(patch);
  }

  /** Adds the changes that bring one field's log up to date, which may also start or end the log. */
  save(changes: Change[], field: string, value: unknown, newVersion: () => string): void {
    const [log, unsaved] = [this.logs?.[field], this.#unsaved.get(field)];
    if (log && !unsaved) return;
    this.#unsaved.delete(field);
    if (log && unsaved && unsaved.budget >= 0 && log.rows < MAX_LOG_ROWS) {
      changes.push(this.#put(field, log.rows, null, log.version, unsaved.patches));
      this.#setLog(field, { version: log.version, rows: log.rows + 1, budget: unsaved.budget });
      return;
    }
    const budget = estimateBytes(value);
    const isLarge = budget > LARGE_BYTES;
    if (log) this.#deleteRows(changes, field, log, isLarge ? 1 : 0);
    if (isLarge) {
      const version = newVersion();
      changes.push(this.#put(field, 0, log?.version ?? null, version, [{ set: copyValue(value) }]));
      this.#setLog(field, { version, rows: 1, budget });
    } else if (log) this.#setLog(field, null);
  }

  /** Adds the changes that delete every log. */
  delete(changes: Change[]): void {
    changes.push(...removeLogs({ id: this.#id as Id, logs: this.logs }));
  }

  #put(field: string, number: number, expect: string | null, version: string, value: readonly Patch[]): Change {
    return { key: keyOfLogRow(this.#id, field, number), expect, put: { indexKey: indexKeyOf.fields, version, value } };
  }

  #deleteRows(changes: Change[], field: string, { version, rows }: FieldLog, first: number): void {
    for (let number = first; number < rows; number++) {
      changes.push({ key: keyOfLogRow(this.#id, field, number), expect: version, put: null });
    }
  }

  /** Records share `logs`, so it is replaced and never changed. */
  #setLog(field: string, log: FieldLog | null): void {
    const { [field]: _, ...others } = this.logs ?? {};
    const logs = log ? { ...others, [field]: log } : others;
    this.logs = Object.keys(logs).length > 0 ? logs : undefined;
  }
}

function estimateBytes(value: unknown): number {
  let bytes = typeof value === "string" ? value.length + 2 : 4;
  for (const [key, child] of childrenOf(value))
    bytes += (typeof key === "string" ? key.length : 0) + estimateBytes(child);
  return bytes;
}
