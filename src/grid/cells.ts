import type { Box } from "../geometry/shapes.ts";

/** The feed is grouped by cells of this size. They lie on the space's own axes and know nothing of regions. */
export const CELL_METRES = 32;

export function cellOf(coordinate: number): number {
  return Math.floor(coordinate / CELL_METRES);
}

/** A different whole number for each cell, small near the origin, where a Map hashes it fastest. */
export function cellKey(column: number, row: number): number {
  const a = column < 0 ? -2 * column - 1 : 2 * column;
  const b = row < 0 ? -2 * row - 1 : 2 * row;
  return a >= b ? a * a + a + b : a + b * b;
}

export function cellAt(x: number, y: number): number {
  return cellKey(cellOf(x), cellOf(y));
}

/** Visits each cell that overlaps the box, whose high edges do not belong to it. */
export function eachCell(box: Box, visit: (column: number, row: number) => void): void {
  for (let row = cellOf(box.minY); row * CELL_METRES < box.maxY; row++) {
    for (let column = cellOf(box.minX); column * CELL_METRES < box.maxX; column++) visit(column, row);
  }
}

export function isCellIn({ minX, minY, maxX, maxY }: Box, column: number, row: number): boolean {
  return column > cellOf(minX) && column < cellOf(maxX) && row > cellOf(minY) && row < cellOf(maxY);
}
