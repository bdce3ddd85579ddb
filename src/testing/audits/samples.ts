import { isServiceId } from "../../base/ids.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { nameIn } from "../../protocol/rows/rows.ts";
import type { Cluster, OwnedEntity } from "../simulator/cluster.ts";

export const SAMPLE_MS = 200;

/** An entity as its own row has it. */
export interface Stored {
  readonly record: EntityRecord;
  readonly indexKey: string;
}

/** The entities at one moment: in the workers, and in the store, which is the history that survives. */
export interface Sample {
  readonly residents: readonly OwnedEntity[];
  readonly stored: readonly Stored[];
}

/** The listeners that get each sample. */
export type Sampler = Set<(sample: Sample) => void>;

/** Takes a sample at regular intervals, which all the audits share. */
export function startSampling(cluster: Cluster): Sampler {
  const sampler: Sampler = new Set();
  cluster.timeline.every(SAMPLE_MS, () => {
    let stored: Stored[] | undefined;
    const sample: Sample = {
      residents: cluster.residents(),
      // Only the built-in game's audits ask, and a user's world may have very many rows.
      get stored(): Stored[] {
        stored ??= storedIn(cluster);
        return stored;
      },
    };
    for (const check of sampler) check(sample);
  });
  return sampler;
}

/** The stored entities that have a position. */
export function storedIn({ storage }: Cluster): Stored[] {
  const rows = storage.rows.peekAll((key) => nameIn(key, "entity") !== null && !isServiceId(nameIn(key, "entity")!));
  return rows.map(({ value, indexKey }) => ({ record: value as EntityRecord, indexKey }));
}
