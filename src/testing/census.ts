import type { EntityRecord } from "../protocol/entity-rows.ts";
import { nameIn } from "../protocol/rows.ts";
import type { Cluster, Resident } from "./cluster.ts";

export const CENSUS_MS = 200;

/** An entity as its own row has it. */
export interface Stored {
  readonly record: EntityRecord;
  readonly shelf: string;
}

/** The entities at one moment: in the workers, and in the store, which is the history that survives. */
export interface Count {
  readonly residents: readonly Resident[];
  readonly stored: readonly Stored[];
}

/** Those who are shown each count. */
export type Census = Set<(count: Count) => void>;

/** Counts again and again, once for all the audits. */
export function startCensus(cluster: Cluster): Census {
  const census: Census = new Set();
  cluster.timeline.every(CENSUS_MS, () => {
    let stored: Stored[] | undefined;
    const count: Count = {
      residents: cluster.residents(),
      // Only the built-in game's audits ask, and a user's world may have very many rows.
      get stored(): Stored[] {
        stored ??= storedIn(cluster);
        return stored;
      },
    };
    for (const check of census) check(count);
  });
  return census;
}

export function storedIn({ storage }: Cluster): Stored[] {
  const rows = storage.rows.peekAll((key) => nameIn(key, "entity") !== null);
  return rows.map(({ value, shelf }) => ({ record: value as EntityRecord, shelf }));
}
