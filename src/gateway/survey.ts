import { select } from "../base/select.ts";
import type { WatchedCell } from "../feed/mirror.ts";
import { enlarged, POSE_SIZE } from "../feed/table.ts";
import type { Position } from "../geometry/spheres.ts";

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

  /** Begins anew. `size` is that of the table. */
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
    const { rows: found, distances } = this;
    const { x, y, z } = eye;
    const reach = radius * radius;
    let count = 0;
    for (let index = 0; index < cells.length; index++) {
      const { column, row: line, side, rows } = cells[index]!;
      const gapX = Math.max(column * side - x, 0, x - (column + 1) * side);
      const gapY = Math.max(line * side - y, 0, y - (line + 1) * side);
      if (gapX * gapX + gapY * gapY > reach) continue;
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at]!;
        const dx = poses[row * POSE_SIZE]! - x;
        const dy = poses[row * POSE_SIZE + 1]! - y;
        const dz = poses[row * POSE_SIZE + 2]! - z;
        const distance = dx * dx + dy * dy + depth * dz * dz;
        found[count] = row;
        distances[count] = distance;
        count += +(distance <= reach) & +(row !== own);
      }
    }
    this.count = count;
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
