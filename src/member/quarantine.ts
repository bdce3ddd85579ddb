import { TIMES } from "../base/limits.ts";
import { Partition } from "../ports/partition.ts";
import type { HangsRecord } from "../protocol/rows/hangs.ts";
import { indexKeyOf } from "../protocol/rows/rows.ts";
import type { HandlerMonitor } from "../shard/handlers/monitor.ts";
import type { MemberBase } from "./member-base.ts";
import { SyncedTable } from "./synced-table.ts";

/** Keeps a member's monitor up to date with the hangs that watchdogs record and operators release. */
export function syncQuarantine({ store, timers }: MemberBase, monitor: HandlerMonitor): SyncedTable<Partition> {
  const table = new SyncedTable(store, timers, {
    pollMs: TIMES.quarantinePollMs,
    reduce(_, rows): [] {
      monitor.setHangs(rows.map(({ value }) => value as HangsRecord));
      return [];
    },
  });
  const hangs = new Partition();
  hangs.holders++;
  table.partitions.set(indexKeyOf.hangs, hangs);
  return table;
}
