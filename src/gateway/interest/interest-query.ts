import quickselect from "quickselect";
import { enlarged } from "../../base/arrays.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Position } from "../../geometry/spheres.ts";
import { cellOf, gapTo } from "../../space/grid/cells.ts";
import { SPOT_SIZE, type SpatialIndex } from "./spatial-index.ts";

/** In a full view, a listed entity is replaced only by one that is 10% closer, so entities at the limit do not flicker. */
export const HYSTERESIS = 0.9 ** 2;

/** Multiplied by this, any score is higher than that of any player. It is a power of two, so ties stay broken. */
const AFTER_PLAYERS = 2 ** 60;

export interface ViewSphere extends Position {
  radius: number;
  /** 1 if height counts towards distance, and otherwise 0. */
  depth: number;
}

/** Finds the table rows in one viewer's range. The first `count` of `rows` and `distances` (squared) hold the result. */
export class InterestQuery {
  rows = new Int32Array(0);
  distances = new Float64Array(0);
  count = 0;
  #sorted = new Float64Array(0);

  /** Starts an empty result, with room for so many rows. */
  clear(room: number): void {
    this.rows = enlarged(this.rows, room);
    this.distances = enlarged(this.distances, room);
    this.count = 0;
  }

  /** Starts a new result. `space` is the space's number, `side` the side of its cells, and `own` a row to leave out. */
  scan(spatialIndex: SpatialIndex, view: ViewSphere, space: number, side: number, own: number): void {
    const { width, starts } = spatialIndex;
    const { x, y, radius } = view;
    this.clear(spatialIndex.rows.length + 1);
    if (2 * radius >= (width - 1) * side) {
      this.#keepWithin(spatialIndex, view, 0, starts[width * width]!, space, own);
      return;
    }
    for (let line = cellOf(y - radius, side), north = cellOf(y + radius, side); line <= north; line++) {
      const gap = gapTo(line, side, y);
      const half = Math.sqrt(Math.abs(radius * radius - gap * gap));
      const east = spatialIndex.cellAt(space, cellOf(x + half, side), line);
      let west = spatialIndex.cellAt(space, cellOf(x - half, side), line);
      if (west > east) {
        const first = west & -width;
        this.#keepWithin(spatialIndex, view, starts[west]!, starts[first + width]!, space, own);
        west = first;
      }
      this.#keepWithin(spatialIndex, view, starts[west]!, starts[east + 1]!, space, own);
    }
  }

  /**
   * This is the innermost loop: it runs for every pair of viewer and nearby entity. Whether an entity is in range cannot
   * be predicted, so the loop always stores the row, and advances its count by 0 or 1 without a branch.
   */
  #keepWithin(
    { rows: all, spots }: SpatialIndex,
    view: ViewSphere,
    start: number,
    end: number,
    space: number,
    own: number,
  ): void {
    const { rows, distances } = this;
    const { x, y, z, radius, depth } = view;
    const reach = radius * radius;
    const size = SPOT_SIZE | 0;
    let kept = this.count | 0;
    for (let index = start | 0; index < end; index++) {
      const row = all[index]!;
      const at = Math.imul(index, size);
      const dx = spots[at]! - x;
      const dy = spots[(at + 1) | 0]! - y;
      const dz = spots[(at + 2) | 0]! - z;
      const distance = dx * dx + dy * dy + depth * dz * dz;
      rows[kept] = row;
      distances[kept] = distance;
      kept = (kept + (+(distance <= reach) & +(row !== own) & +(spots[(at + 3) | 0] === space))) | 0;
    }
    this.count = kept;
  }

  add(row: number, distance: number): void {
    this.rows[this.count] = row;
    this.distances[this.count++] = distance;
  }

  /**
   * Keeps `limit` rows: the nearest players, and then the nearest others. The very nearest others rank as players do, so
   * that a crowd still sees its boss. Rows whose mark is `listed` are favoured. The distances are invalid afterwards.
   * Returns the squared distance within which another player would have been kept.
   */
  keepNearest(limit: number, isPlayer: Uint8Array, marks: Int32Array, listed: number): number {
    const { rows, distances: scores, count } = this;
    this.#sorted = enlarged(this.#sorted, count);
    const sorted = this.#sorted;
    let others = 0;
    for (let index = 0; index < count; index++) {
      const row = rows[index]!;
      // The small terms break ties: first in favour of listed rows, and then by row number.
      sorted[others] = scores[index] = (scores[index]! + 1e-3 + row * 1e-9) * (marks[row] === listed ? HYSTERESIS : 1);
      others += 1 - isPlayer[row]!;
    }
    const exempt = Math.floor(limit * LIMITS.viewShareOfOthers);
    if (others > exempt) {
      const highest = exempt > 0 ? nthLowest(sorted, others, exempt) : 0;
      for (let index = 0; index < count; index++) {
        if (scores[index]! > highest && isPlayer[rows[index]!] === 0) scores[index]! *= AFTER_PLAYERS;
      }
    }
    sorted.set(scores.subarray(0, count));
    const edge = nthLowest(sorted, count, limit);
    let kept = 0;
    for (let index = 0; index < count; index++) if (scores[index]! <= edge) rows[kept++] = rows[index]!;
    this.count = Math.min(kept, limit);
    return edge;
  }
}

/** Counts from 1, and reorders the first `count` values. */
function nthLowest(values: Float64Array, count: number, n: number): number {
  // The library's types ask for an array, but it only indexes its argument.
  quickselect(values as unknown as number[], n - 1, 0, count - 1);
  return values[n - 1]!;
}
