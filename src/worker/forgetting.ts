import { TIMES } from "../base/limits.ts";
import type { Host } from "../ports/host.ts";
import { byKey, type Row, removeRow } from "../ports/store.ts";
import { EPOCHS_KEY, indexKeyOf, type RegionRecord } from "../protocol/rows/rows.ts";

const ROWS_AT_ONCE = 64;

/**
 * Deletes the rows of regions that have slept from one look to the next, so that an endless space costs nothing for where
 * people have been. No wall clock has a say: a row that went too soon would take along what a neighbour is still resending.
 */
export class Forgetting {
  readonly #host: Host;
  /** By key, as of the last look. */
  #tags = new Map<string, string>();
  #dueMs = 0;

  constructor(host: Host) {
    this.#host = host;
  }

  pump(steadyMs: number): void {
    if (steadyMs < this.#dueMs) return;
    this.#dueMs = Infinity;
    this.#host.list([indexKeyOf.dozing], (rows) => {
      this.#dueMs = this.#host.steady() + TIMES.dozeMs;
      if (!rows) return;
      const old = rows.filter(({ key, version }) => this.#tags.get(key) === version).sort(byKey);
      this.#tags = new Map(rows.map(({ key, version }) => [key, version]));
      if (old.length > 0) this.#forget(old as Row<RegionRecord>[]);
    });
  }

  #forget(old: readonly Row<RegionRecord>[]): void {
    const host = this.#host;
    host.read([EPOCHS_KEY], (rows) => {
      if (!rows) return;
      const expect = rows[0]?.version ?? null;
      const highest = old.reduce((most, { value }) => Math.max(most, value.epoch), Number(expect));
      const put = { indexKey: indexKeyOf.world, version: String(highest + 1), value: null };
      host.commit([{ key: EPOCHS_KEY, expect, put }], (conflicts) => {
        if (conflicts?.length !== 0) return;
        for (let at = 0; at < old.length; at += ROWS_AT_ONCE) {
          host.commit(old.slice(at, at + ROWS_AT_ONCE).map(removeRow), () => {});
        }
      });
    });
  }
}
