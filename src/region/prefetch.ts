import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";

/** About as many regions or entities as a core's own cache holds. */
const MOST = 1000;
/** What is read goes here, or the compiler would leave the reads out. */
const sink = new Float64Array(1);

/**
 * Brings into the cache what a tick is about to read, and changes nothing. It has left since the last tick, and a small
 * region would wait for one object after another. In these loops no read depends on the last, so the waits overlap.
 */
export function prefetch(held: Iterable<Region>): void {
  const regions: Region[] = [];
  const entities: RegionEntity[] = [];
  let sum = 0;
  for (const region of held) if (regions.push(region) === MOST) break;
  for (const { playerCount, age, timerCount, retired } of regions)
    sum += playerCount + age + timerCount + Number(retired);
  for (const region of regions)
    sum += region.entities.size + region.nowMs + region.commitMs + region.load + region.leeway.maxY;
  for (const region of regions) {
    if (entities.length + region.entities.size > MOST) continue;
    for (const entity of region.entities.values()) entities.push(entity);
  }
  for (const { present, moved } of entities) sum += Number(present) + Number(moved);
  for (const { tick, stepX, entry } of entities) sum += tick + stepX + (entry?.column ?? 0);
  for (const { body } of entities) sum += body.x + body.heading + body.vz;
  sink[0] = sum;
}
