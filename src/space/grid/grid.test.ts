import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../base/limits.ts";
import { type Box, boxContains } from "../../geometry/shapes.ts";
import { cellAt, cellKey, cellOf, eachCell } from "./cells.ts";
import { Grid, spaceOfRegion } from "./grid.ts";

const SEEDED = { seed: 1, numRuns: 1000 };
const CELL_METRES = 32;
const FAR = LIMITS.coordinateMetres - 100_000;

const units = fc.oneof(fc.constantFrom(8, 32, 256), fc.integer({ min: 8, max: 8192 }), fc.constantFrom(8.1, 33.3));
const origins = fc.oneof(fc.integer({ min: -300, max: 300 }), fc.integer({ min: -FAR, max: FAR }));
/** In units: on a line, a hair to either side of it, or anywhere. */
const offsets = fc.oneof(fc.constantFrom(0, 1e-9, -1e-9, 1e-17, -1e-17), fc.double({ min: -1, max: 1, noNaN: true }));
const nearLine = (origin: number, offset: number, unit: number): number => (Math.round(origin / unit) + offset) * unit;

function cellBox(column: number, row: number): Box {
  const [minX, minY] = [column * CELL_METRES, row * CELL_METRES];
  return { minX, minY, maxX: minX + CELL_METRES, maxY: minY + CELL_METRES };
}

const overlap = (a: Box, b: Box): boolean =>
  Math.max(a.minX, b.minX) < Math.min(a.maxX, b.maxX) && Math.max(a.minY, b.minY) < Math.min(a.maxY, b.maxY);
const ids = (squares: readonly { id: string }[]): string[] => squares.map(({ id }) => id).sort();

function around(column: number, row: number, reach: number): [number, number][] {
  const steps = Array.from({ length: 2 * reach + 1 }, (_, i) => i - reach);
  return steps.flatMap((down) => steps.map((across): [number, number] => [column + across + 0, row + down + 0]));
}

test("a point lies in its region, and in none of that region's eight neighbours", () => {
  const property = fc.property(units, origins, origins, offsets, offsets, (unit, originX, originY, dx, dy) => {
    const grid = new Grid("a@b", unit, null);
    const [x, y] = [nearLine(originX, dx, unit), nearLine(originY, dy, unit)];
    const region = grid.regionAt(x, y)!;
    expect(boxContains(region.box, x, y)).toBe(true);
    expect(grid.neighbours(region).map(({ box }) => boxContains(box, x, y))).toEqual(Array(8).fill(false));
    expect(ids([grid.region(region.id)])).toEqual([region.id]);
    expect(spaceOfRegion(region.id)).toBe("a@b");
  });
  fc.assert(property, SEEDED);
});

test("the regions in a box are those that overlap it within the space's edge", () => {
  const corner = fc.integer({ min: -12, max: 12 });
  const side = fc.integer({ min: 1, max: 12 });
  const quarters = fc.tuple(corner, corner, side, side);
  const property = fc.property(units, origins, quarters, quarters, (unit, origin, ...both) => {
    const at = (quarter: number): number => nearLine(origin, quarter / 4, unit);
    const [bounds, box] = both.map(([x, y, w, h]) => ({ minX: at(x), minY: at(y), maxX: at(x + w), maxY: at(y + h) }));
    const grid = new Grid("s", unit, bounds!);
    const middle = Math.round(origin / unit);
    const expected = around(middle, middle, 7)
      .map(([column, row]) => grid.region(`s@${column},${row}`))
      .filter((square) => overlap(square.box, box!) && overlap(square.box, bounds!) && overlap(box!, bounds!));
    expect(ids(grid.regionsIn(box!))).toEqual(ids(expected));
  });
  fc.assert(property, SEEDED);
});

test("there is no region beyond the edge", () => {
  const grid = new Grid("s", 32, { minX: 0, minY: 0, maxX: 40, maxY: 32 });
  expect([grid.regionAt(40, 0), grid.regionAt(-0.1, 0), grid.regionAt(Number.NaN, 0)]).toEqual([null, null, null]);
  expect(ids(grid.neighbours(grid.regionAt(0, 0)!))).toEqual(["s@1,0"]);
  expect(new Grid("s", 32, null).regionAt(LIMITS.coordinateMetres, 0)).toBeNull();
});

test("every cell has a key of its own, also at the ends of the world", () => {
  const last = cellOf(LIMITS.coordinateMetres, CELL_METRES);
  const cells = around(0, 0, 1).flatMap(([x, y]) => around(x * last, y * last, 20));
  const keys = cells.map(([column, row]) => cellKey(column, row));
  expect(keys.every(Number.isSafeInteger)).toBe(true);
  expect(new Set(keys).size).toBe(cells.length);
});

test("the cells of a box are those that overlap it", () => {
  const side = fc.integer({ min: 1, max: 96 });
  const property = fc.property(origins, origins, offsets, side, side, (originX, minY, offset, width, height) => {
    const minX = nearLine(originX, offset, CELL_METRES);
    const box = { minX, minY, maxX: minX + width, maxY: minY + height };
    const visited: number[] = [];
    eachCell(box, CELL_METRES, (column, row) => visited.push(cellKey(column, row) + 0));
    const expected = around(cellOf(minX, CELL_METRES), cellOf(minY, CELL_METRES), 4).filter(([x, y]) =>
      overlap(cellBox(x, y), box),
    );
    expect(visited).toEqual(expected.map(([column, row]) => cellKey(column, row)));
    expect(visited[0]).toBe(cellAt(minX, minY, CELL_METRES) + 0);
  });
  fc.assert(property, SEEDED);
});
