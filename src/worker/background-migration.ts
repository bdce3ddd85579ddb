import { TIMES } from "../base/limits.ts";
import type { MemberContext } from "../member/member.ts";
import { lastKeyWithPrefix, type Row } from "../ports/store.ts";
import { isUnmigrated, SWEEP_KEY, type SweepRecord, type UnmigratedRow } from "../protocol/rows/revisions.ts";
import { indexKeyOf, keyOf } from "../protocol/rows/rows.ts";

const ROWS_AT_ONCE = 32;
const LEAST_WAIT_MS = 50;
/** It rests this many times as long as a page took, so that large rows or a slow store do not hold up play. */
const REST = 4;
/** Entities come first, since a message goes back to its sender if a migration has deleted its target. */
const PREFIXES = [keyOf.entity(""), keyOf.durable("")];

/** Migrates the rows that nobody reads, a page at a time. Its place is stored, so that another worker can go on from there. */
export class BackgroundMigration {
  readonly #member: MemberContext;
  /** New code may have mended a migration, so each worker tries the rows that have failed once more. */
  #mayRetry = true;

  constructor(member: MemberContext) {
    this.#member = member;
  }

  /** `again` is not called once there is nothing left to do. */
  poll(again: (waitMs: number) => void): void {
    const { migrating, store } = this.#member;
    migrating.history((history) => {
      if (!history) again(TIMES.pollMs);
      else if (history.current > 0) store.read([SWEEP_KEY], ([row]) => this.#resume(row, history.current, again));
    });
  }

  #resume(row: Row | undefined, revision: number, again: (waitMs: number) => void): void {
    const { migrating, store, host } = this.#member;
    const stored = row?.value as SweepRecord | undefined;
    if (stored && stored.revision > revision) return;
    const isSame = stored?.revision === revision;
    if (isSame && stored.after === null && !(stored.failures > 0 && this.#mayRetry)) return;
    const fresh = { revision, finished: stored?.finished ?? 0, after: PREFIXES[0]!, failures: 0 };
    const before = isSame && stored.after !== null ? stored : fresh;
    // A pass that an earlier worker began may be past rows that failed with that worker's code.
    if (before === fresh) this.#mayRetry = false;
    const first = before.after!;
    const part = PREFIXES.findIndex((prefix) => first.startsWith(prefix));
    const range = { by: "key", first, last: lastKeyWithPrefix(PREFIXES[part]!), limit: ROWS_AT_ONCE } as const;
    const startMs = host.steady();
    migrating.migratePage(range, (rows) => {
      if (!rows) return again(TIMES.pollMs);
      const failed = rows.filter(
        (each) => each.key !== first && isUnmigrated(each) && !(each as UnmigratedRow).isHidden,
      );
      const after = rows.length === ROWS_AT_ONCE ? rows.at(-1)!.key : (PREFIXES[part + 1] ?? null);
      const failures = before.failures + failed.length;
      const value: SweepRecord = { revision, finished: after === null ? revision : before.finished, after, failures };
      const put = { indexKey: indexKeyOf.world, version: String(Number(row?.version ?? 0) + 1), value };
      store.commit([{ key: SWEEP_KEY, expect: row?.version ?? null, put }], (conflicts) => {
        if (conflicts.length === 0 && after === null)
          host.log(failures > 0 ? "warn" : "info", "the migration of the store has finished", { revision, failures });
        again(Math.max(LEAST_WAIT_MS, Math.min(REST * (host.steady() - startMs), TIMES.staleMs)));
      });
    });
  }
}
