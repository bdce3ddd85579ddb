import { enlarged } from "../../base/arrays.ts";
import { select } from "../../base/select.ts";
import type { Position } from "../../geometry/spheres.ts";
import { cellOf, gapTo } from "../../space/grid/cells.ts";
import { SPOT_SIZE, type SpatialIndex } from "./spatial-index.ts";

/** In a full view, one that is listed gives way only to one that is a tenth nearer. */
const LOYALTY = 0.9 ** 2;
const BINS = 256;

/** A literal would share its layout with all other positions, whose numbers are not changed in place. */
class Eye implements Position {
  x = 0;
  y = 0;
  z = 0;
  radius = 0;
  /** As that of a space. */
  depth = 0;
}

/**
 * Who is in view of the viewer that is looking now, with their squared distances. Whether one is in or out is as good as
 * random, so the loops count it and do not branch on it.
 */
export class InterestQuery {
  /** To be set before a scan. */
  readonly eye = new Eye();
  rows = new Int32Array(0);
  distances = new Float64Array(0);
  count = 0;
  readonly #bins = new Int32Array(BINS);
  #ties = new Float64Array(0);

  /** Begins anew, in the space of this number, whose cells have this side. It reads only those that the view touches. */
  scan(census: SpatialIndex, space: number, side: number, own: number): void {
    const { width, starts } = census;
    const { x, y, radius } = this.eye;
    this.rows = enlarged(this.rows, census.rows.length + 1);
    this.distances = enlarged(this.distances, census.rows.length + 1);
    this.count = 0;
    if (2 * radius >= (width - 1) * side) {
      this.#keepWithin(census, 0, starts[width * width]!, space, own);
      return;
    }
    for (let line = cellOf(y - radius, side), north = cellOf(y + radius, side); line <= north; line++) {
      const gap = gapTo(line, side, y);
      const half = Math.sqrt(Math.abs(radius * radius - gap * gap));
      const east = census.cellAt(space, cellOf(x + half, side), line);
      let west = census.cellAt(space, cellOf(x - half, side), line);
      if (west > east) {
        const first = west & -width;
        this.#keepWithin(census, starts[west]!, starts[first + width]!, space, own);
        west = first;
      }
      this.#keepWithin(census, starts[west]!, starts[east + 1]!, space, own);
    }
  }

  #keepWithin({ rows: all, spots }: SpatialIndex, start: number, end: number, space: number, own: number): void {
    const { rows, distances } = this;
    const { x, y, z, radius, depth } = this.eye;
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

  drop(unwanted: (row: number, distance: number) => boolean): void {
    const { rows, distances, count } = this;
    this.count = 0;
    for (let index = 0; index < count; index++)
      if (!unwanted(rows[index]!, distances[index]!)) this.add(rows[index]!, distances[index]!);
  }

  /** Keeps so many, favouring those with the mark `listed`. The distances mean nothing afterwards. */
  keepNearest(limit: number, marks: Int32Array, listed: number): void {
    const { rows, distances: claims, count } = this;
    const bins = this.#bins.fill(0);
    const scale = (BINS - 1) / this.eye.radius ** 2;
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
