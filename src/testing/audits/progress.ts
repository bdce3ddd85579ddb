import type { Change } from "../../ports/store.ts";
import { type EntityRecord, entityVersion } from "../../protocol/rows/entities.ts";
import { withoutLargeFields } from "../../protocol/rows/field-logs.ts";
import { type ProgressRecord, withProgress } from "../../protocol/rows/progress.ts";
import { keyOf, nameIn } from "../../protocol/rows/rows.ts";
import { sameValue } from "../../schema/field.ts";
import type { Cluster } from "../simulator/cluster.ts";

/**
 * Checks that each progress row, together with an entity's own row, makes up the whole entity at the time when it is
 * sent to the store.
 */
export function watchProgress(cluster: Cluster): void {
  const { storage, journal } = cluster;
  // A retried commit describes an earlier moment, so it is checked only once.
  const seen = new WeakSet<Change>();
  storage.senders.add((writer, changes) => {
    const progress = changes.find(({ key, put }) => put && nameIn(key, "progress") !== null);
    if (!progress?.put || seen.has(progress)) return;
    seen.add(progress);
    const latest = withProgress([{ key: progress.key, ...progress.put }]);
    const movers = new Set((progress.put.value as ProgressRecord).strides.map(([id]) => id));
    const worker = cluster.workers.find(({ address }) => address === writer)?.member;
    for (const { record } of worker?.records({ region: nameIn(progress.key, "progress")! }) ?? []) {
      const key = keyOf.entity(record.id);
      const row = movers.has(record.id) && (changes.find((each) => each.key === key)?.put ?? storage.rows.peek(key));
      if (!row || row.version !== entityVersion(record)) continue;
      if (sameValue(essenceOf(latest(row.value as EntityRecord)), essenceOf(withoutLargeFields(record)))) continue;
      journal.violate("G7", `${writer} stored only the progress of ${record.id}, and more has changed`, record.id);
    }
  });
}

/** A crash may lose the count of a player's recent actions. Only a row has a revision. */
function essenceOf(record: EntityRecord): object {
  return { ...record, revision: null, player: record.player && { ...record.player, recentActions: null } };
}
