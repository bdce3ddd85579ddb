import type { RegionEntity } from "./entity.ts";

/** More entities than this would push each other out of the cache again. */
const MOST_ENTITIES = 8192;

/** Keeps the compiler from dropping the reads. */
const sink = new Float64Array(1);

/**
 * Reads what a tick will need of each entity, to bring it into the CPU's cache, which socket writes empty between ticks.
 * In a loop this short the CPU waits for many entities' memory at once. In the tick's own loops it waits for each in turn.
 */
export function prefetch(entities: ReadonlyMap<string, RegionEntity>): void {
  if (entities.size > MOST_ENTITIES) return;
  let sum = 0;
  for (const { body, tick, stepY, dueMs, hold, where, entry, input } of entities.values()) {
    sum += body.x + body.heading + body.vz + tick + stepY + dueMs + where.riders.length + (entry?.row ?? 0);
    if (hold || input.x === 0) sum++;
  }
  sink[0] = sum;
}
