import { LIMITS } from "../base/limits.ts";
import { type Box, boxContains, grow, overlap } from "../geometry/shapes.ts";

/** How far past its region's border an entity may be while it waits to be handed off. Observers allow for it. */
export const STRAY_METRES = 8;

const EVERYWHERE = grow({ minX: 0, minY: 0, maxX: 0, maxY: 0 }, LIMITS.coordinateMetres);

/** The square that a region covers. */
export interface Square {
  readonly id: string;
  readonly box: Box;
}

export function spaceOfRegion(id: string): string {
  return id.slice(0, id.lastIndexOf("@"));
}

/** Where the regions of one space are. No other code does border arithmetic. */
export class Grid {
  readonly unit: number;
  /** No entity is ever outside this. */
  readonly extent: Box;
  /** An entity is handed off once it is this far past the border, so that pacing on the line costs nothing. */
  readonly margin: number;
  readonly #space: string;

  constructor(space: string, unit: number, bounds: Box | null) {
    this.#space = space;
    this.unit = unit;
    this.extent = bounds ?? EVERYWHERE;
    this.margin = Math.min(1, unit / 8);
  }

  regionAt(x: number, y: number): Square | null {
    return boxContains(this.extent, x, y) ? this.#square(this.#indexOf(x), this.#indexOf(y)) : null;
  }

  region(id: string): Square {
    const [column, row] = id.slice(id.lastIndexOf("@") + 1).split(",");
    return this.#square(Number(column), Number(row));
  }

  /** The regions that overlap a box. */
  regionsIn(box: Box): Square[] {
    const { unit } = this;
    const { minX, minY, maxX, maxY } = overlap(box, this.extent);
    if (minX >= maxX || minY >= maxY) return [];
    const found: Square[] = [];
    for (let row = this.#indexOf(minY); row * unit < maxY; row++) {
      for (let column = this.#indexOf(minX); column * unit < maxX; column++) {
        found.push(this.#square(column, row));
      }
    }
    return found;
  }

  neighbours({ id, box }: Square): Square[] {
    return this.regionsIn(grow(box, this.unit / 2)).filter((other) => other.id !== id);
  }

  /** With a fractional unit the division can round across a border, so the products that make the boxes decide. */
  #indexOf(coordinate: number): number {
    const nearest = Math.round(coordinate / this.unit);
    return nearest * this.unit <= coordinate ? nearest : nearest - 1;
  }

  #square(column: number, row: number): Square {
    const { unit } = this;
    const box = { minX: column * unit, minY: row * unit, maxX: (column + 1) * unit, maxY: (row + 1) * unit };
    return { id: `${this.#space}@${column},${row}`, box };
  }
}
