import { select } from "../base/select.ts";
import type { WatchedCell } from "../feed/mirror.ts";
import { enlarged, POSE_SIZE } from "../feed/table.ts";
import type { Position } from "../geometry/spheres.ts";
import { cellOf, gapTo } from "../grid/cells.ts";

/** In a full view, one that is listed gives way only to one that is a tenth nearer. */
const LOYALTY = 0.9 ** 2;
const BINS = 256;

/**
 * Who is in view of the viewer that is looking now, with their squared distances. Whether one is in or out is as good as
 * random, so the loops count it and do not branch on it.
 */
export class Survey {
  rows = new Int32Array(0);
  distances = new Float64Array(0);
  count = 0;
  readonly #bins = new Int32Array(BINS);
  #ties = new Float64Array(0);

  /** Begins anew. `size` is that of the table, and `cells` are all those of a box, in the order of `eachCell`. */
  scan(
    poses: Float64Array,
    size: number,
    cells: readonly WatchedCell[],
    eye: Position,
    depth: number,
    radius: number,
    own: number,
  ): void {
    this.rows = enlarged(this.rows, size + 1);
    this.distances = enlarged(this.distances, size + 1);
    this.count = cells.length > 0 ? this.#gather(cells, eye, radius) : 0;
    this.#keepWithin(poses, eye, depth, radius * radius, own);
  }

  /** Takes the rows of the cells that the view touches, and visits no other. Gives how many. */
  #gather(cells: readonly WatchedCell[], { x, y }: Position, radius: number): number {
    const found = this.rows;
    const { column: west, row: south, side } = cells[0]!;
    const { column: east, row: north } = cells[cells.length - 1]!;
    let count = 0;
    for (let line = south; line <= north; line++) {
      const gap = gapTo(line, side, y);
      if (gap > radius) continue;
      const half = Math.sqrt(radius * radius - gap * gap);
      const start = (line - south) * (east - west + 1) - west;
      const last = start + Math.min(cellOf(x + half, side), east);
      for (let index = start + Math.max(cellOf(x - half, side), west); index <= last; index++) {
        const { rows } = cells[index]!;
        for (let at = 0, end = rows.length; at < end; at++) found[count++] = rows[at]!;
      }
    }
    return count;
  }

  #keepWithin(poses: Float64Array, { x, y, z }: Position, depth: number, reach: number, own: number): void {
    const { rows, distances, count } = this;
    const size = POSE_SIZE | 0;
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const row = rows[index]!;
      const at = Math.imul(row, size);
      const dx = poses[at]! - x;
      const dy = poses[(at + 1) | 0]! - y;
      const dz = depth === 0 ? 0 : poses[(at + 2) | 0]! - z;
      const distance = dx * dx + dy * dy + depth * dz * dz;
      rows[kept] = row;
      distances[kept] = distance;
      kept = (kept + (+(distance <= reach) & +(row !== own))) | 0;
    }
    this.count = kept;
  }

  add(row: number, distance: number): void {
    this.rows[this.count] = row;
    this.distances[this.count++] = distance;
  }

  drop(unwanted: (row: number, distance: number) => boolean): void {
    const { rows, distances, count } = this;
    this.count = 0;
    for (let index = 0; index < count; index++)
      if (!unwanted(rows[index]!, distances[index]!)) this.add(rows[index]!, distances[index]!);
  }

  /** Keeps so many, favouring those with the mark `listed`. The distances mean nothing afterwards. */
  keepNearest(limit: number, radius: number, marks: Int32Array, listed: number): void {
    const { rows, distances: claims, count } = this;
    const bins = this.#bins.fill(0);
    const scale = (BINS - 1) / (radius * radius);
    for (let index = 0; index < count; index++) {
      const row = rows[index]!;
      // The small terms settle ties, first for those that are listed.
      const claim = (claims[index]! * scale + 1e-4 + row * 1e-12) * (1 - (1 - LOYALTY) * +(marks[row] === listed));
      claims[index] = claim;
      bins[claim | 0]!++;
    }
    let [last, before] = [0, 0];
    while (before + bins[last]! < limit) before += bins[last++]!;
    this.#ties = enlarged(this.#ties, count + 1);
    const ties = this.#ties;
    let tied = 0;
    for (let index = 0; index < count; index++) if ((claims[index]! | 0) === last) ties[tied++] = claims[index]!;
    const farthest = select(ties, tied, limit - before - 1);
    let kept = 0;
    for (let index = 0; index < count; index++) {
      rows[kept] = rows[index]!;
      kept += +(claims[index]! <= farthest);
    }
    this.count = Math.min(kept, limit);
  }
}
