import { refuse } from "../files.ts";
import type { Warnings } from "../warnings.ts";
import { MAX_SIDE, MIN_TERRAIN_SIDE, UNIT } from "./limits.ts";

/** The side that OpenSimulator gives a region with these requested sizes. 0 means that a size was not given. */
export function regionSide(wantedX: number, wantedY: number, place: string, warnings: Warnings): number {
  const [x, y] = [wantedX || UNIT, wantedY || UNIT];
  const round = (side: number): number => Math.max(UNIT, Math.floor(side / UNIT) * UNIT);
  const [roundX, roundY] = [round(x), round(y)];
  if (roundX !== x || roundY !== y) {
    warnings.add(place, `the size ${x} × ${y} is not in multiples of ${UNIT}, so it becomes ${roundX} × ${roundY}`);
  }
  const side = Math.min(roundX, roundY);
  if (roundX !== roundY) {
    warnings.add(place, `the size ${roundX} × ${roundY} is not square, so it becomes ${square(side)}`);
  }
  if (side > MAX_SIDE) warnings.add(place, `the size ${square(side)} is too large, so it becomes ${square(MAX_SIDE)}`);
  return Math.min(side, MAX_SIDE);
}

/**
 * The side in metres of a terrain with this many samples. With 2^n + 1 samples, the north row and the east column are
 * unused.
 */
export function terrainSide(columns: number, rows: number, place: string): number {
  const found = `it has ${columns} × ${rows} samples`;
  if (columns !== rows) refuse(place, `${found}, but a terrain must be square`);
  const side = Number.isInteger(Math.log2(columns - 1)) ? columns - 1 : columns;
  if (side < MIN_TERRAIN_SIDE || side > MAX_SIDE) {
    refuse(place, `${found}, but a terrain has from ${MIN_TERRAIN_SIDE} to ${MAX_SIDE} to a side`);
  }
  return side;
}

/** How many samples a file without a header has to a side. */
export function samplesAcross(bytes: number, sampleBytes: number, place: string): number {
  const across = Math.sqrt(bytes / sampleBytes);
  if (Number.isInteger(across)) return across;
  const near = Math.max(1, Math.round(across / UNIT)) * UNIT;
  const hint = `${square(near)} would take ${near * near * sampleBytes}`;
  refuse(place, `its ${bytes} bytes are not a square of ${sampleBytes}-byte samples (${hint}); it may be cut short`);
}

export function square(side: number): string {
  return `${side} × ${side}`;
}
