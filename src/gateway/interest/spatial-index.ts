import { enlarged } from "../../base/arrays.ts";
import { POSE_SIZE, type Table } from "../../feed/table.ts";
import { cellOf } from "../../space/grid/cells.ts";

/** A spot is x, y, z and the number of the space. */
export const SPOT_SIZE = 4;
/** More cells than any player's view spans. */
const NARROWEST = 16;

/**
 * The positions of a table's mirrors, sorted by cell, so that a query reads a few contiguous ranges. All spaces are
 * hashed onto one square of cells, so a cell also holds mirrors from far away, which the query filters out.
 */
export class SpatialIndex {
  width = NARROWEST;
  /** Where each cell's mirrors start in `rows` and `spots`. The last item is the total count. */
  starts = new Int32Array(0);
  rows = new Int32Array(0);
  spots = new Float64Array(0);
  #cells = new Int32Array(0);

  rebuild({ mirrors, poses, spaces, sides }: Table): void {
    const size = mirrors.length;
    this.width = Math.max(NARROWEST, 1 << Math.ceil(Math.log2(size + 1) / 2));
    const count = this.width * this.width;
    this.starts = enlarged(this.starts, count + 1).fill(0, 0, count + 1);
    this.rows = enlarged(this.rows, size);
    this.spots = enlarged(this.spots, size * SPOT_SIZE);
    this.#cells = enlarged(this.#cells, size);
    const { starts, rows, spots } = this;
    const cells = this.#cells;
    for (let row = 0; row < size; row++) {
      if (spaces[row] === 0) continue;
      const column = cellOf(poses[row * POSE_SIZE]!, sides[row]!);
      cells[row] = this.cellAt(spaces[row]!, column, cellOf(poses[row * POSE_SIZE + 1]!, sides[row]!));
      starts[cells[row]!]!++;
    }
    for (let cell = 0; cell < count; cell++) starts[cell + 1]! += starts[cell]!;
    for (let row = size - 1; row >= 0; row--) {
      if (spaces[row] === 0) continue;
      const at = --starts[cells[row]!]!;
      rows[at] = row;
      for (let axis = 0; axis < 3; axis++) spots[at * SPOT_SIZE + axis] = poses[row * POSE_SIZE + axis]!;
      spots[at * SPOT_SIZE + 3] = spaces[row]!;
    }
  }

  /** Each space is shifted, since the instances of one map are all busy in the same places. */
  cellAt(space: number, column: number, line: number): number {
    const shift = Math.imul(space, 0x9e3779b1);
    const last = this.width - 1;
    return ((line + (shift >>> 12)) & last) * this.width + ((column + (shift >>> 22)) & last);
  }
}
