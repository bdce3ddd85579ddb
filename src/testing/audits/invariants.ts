import { messageOf, quote } from "../../base/errors.ts";
import { checkSync } from "../../base/sync.ts";
import { nameIn } from "../../protocol/rows/rows.ts";
import type { Cluster } from "../simulator/cluster.ts";
import { START_UP } from "../simulator/storage.ts";
import { SavedRows } from "./saved-world.ts";

/** The most rows of a commit that a violation names. */
const NAMED_ROWS = 8;

/**
 * Checks the world's own invariants after every commit. The workers' memories never make one consistent state, since
 * an entity or a message can be in two of them, or in none. The store does, since a commit has all of a handler's effects.
 */
export function watchInvariants(cluster: Cluster, isDue: () => boolean = () => true): void {
  const { rules, storage, journal } = cluster;
  const unbroken = new Map(Object.entries(rules.world.options.invariants ?? {}));
  if (unbroken.size === 0) return;
  const rows = new SavedRows(cluster);
  storage.watchers.add(({ writer, changes }) => {
    const keys = changes.filter(({ key, put }) => put !== undefined && rows.refresh(key)).map(({ key }) => key);
    // Populating a world may take several commits.
    if (keys.length === 0 || writer === START_UP || !isDue()) return;
    for (const [name, invariant] of unbroken) {
      try {
        const result: unknown = checkSync(invariant(rows.world));
        if (result !== true && result !== undefined) report(name, `it returned ${quote(result)}`);
      } catch (error) {
        report(name, messageOf(error), (error as Error | null)?.stack);
      }
    }

    function report(name: string, reason: string, stack?: string): void {
      const ids = keys.flatMap((key) => nameIn(key, "entity") ?? []);
      const subjects = [...ids, ...keys.filter((key) => nameIn(key, "entity") === null)].slice(0, NAMED_ROWS);
      const rowNames = `${subjects.join(", ")}${keys.length > NAMED_ROWS ? ", …" : ""}`;
      const message = `the invariant ${quote(name)} does not hold after ${writer} stored ${rowNames}: ${reason}`;
      unbroken.delete(name);
      journal.violateWithStack("invariant", message, stack, [name, ...subjects]);
    }
  });
}
