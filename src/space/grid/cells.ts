import type { Box } from "../../geometry/shapes.ts";

/** The side of a cell is a whole number of these in every space. */
export const CELL_UNIT_METRES = 32;

/** The feed is grouped by cells, whose side depends on the space. They lie on its axes and know nothing of regions. */
export function cellOf(coordinate: number, side: number): number {
  return Math.floor(coordinate / side);
}

/** A different whole number for each cell, small near the origin, where a Map hashes it fastest. */
export function cellKey(column: number, row: number): number {
  const a = column < 0 ? -2 * column - 1 : 2 * column;
  const b = row < 0 ? -2 * row - 1 : 2 * row;
  return a >= b ? a * a + a + b : a + b * b;
}

export function cellAt(x: number, y: number, side: number): number {
  return cellKey(cellOf(x, side), cellOf(y, side));
}

/** How far a coordinate is outside a column or row of cells. It does not branch, as `Math.max` would. */
export function gapTo(cell: number, side: number, coordinate: number): number {
  const beyond = Math.abs(coordinate - (cell + 0.5) * side) - 0.5 * side;
  return 0.5 * (beyond + Math.abs(beyond));
}

/** Visits each cell that overlaps the box, whose high edges do not belong to it. */
export function eachCell(box: Box, side: number, visit: (column: number, row: number) => void): void {
  for (let row = cellOf(box.minY, side); row * side < box.maxY; row++) {
    for (let column = cellOf(box.minX, side); column * side < box.maxX; column++) visit(column, row);
  }
}

export function isCellIn({ minX, minY, maxX, maxY }: Box, side: number, column: number, row: number): boolean {
  return (
    column > cellOf(minX, side) && column < cellOf(maxX, side) && row > cellOf(minY, side) && row < cellOf(maxY, side)
  );
}
