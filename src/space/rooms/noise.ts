import { clamp } from "../../geometry/shapes.ts";

/** How many rooms a wrapping space has along an axis, or 0 if it does not wrap. */
export type Periods = readonly [x: number, y: number];

const OCTAVES = [
  [1, 0.6],
  [2.1, 0.28],
  [4.3, 0.12],
] as const;
/** A weighted average of random numbers stays close to 0.5, so it is stretched by this factor to fill the range. */
const CONTRAST = 1.9;

/**
 * Smooth noise from 0 to 1, with features about `scale` rooms across. It uses only arithmetic that is exact on every
 * machine, and has no seam where a space wraps.
 */
export function noiseAt(seed: number, x: number, y: number, scale: number, [width, height]: Periods): number {
  let sum = 0;
  for (let octave = 0; octave < OCTAVES.length; octave++) {
    const [frequency, weight] = OCTAVES[octave]!;
    const [left, right, east] = between(x, scale / frequency, width);
    const [bottom, top, north] = between(y, scale / frequency, height);
    const row = (j: number): number =>
      lattice(seed + octave, left, j) * (1 - east) + lattice(seed + octave, right, j) * east;
    sum += weight * (row(bottom) * (1 - north) + row(top) * north);
  }
  return clamp(0.5 + (sum - 0.5) * CONTRAST, 0, 1);
}

/** Returns the lattice lines on either side of a coordinate, and the interpolation weight of the second. */
function between(coordinate: number, spacing: number, period: number): [number, number, number] {
  const lines = period && Math.max(1, Math.round(period / spacing));
  const at = (coordinate + 0.5) * (period ? lines / period : 1 / spacing);
  const line = Math.floor(at);
  const part = at - line;
  const ring = (index: number): number => (period ? ((index % lines) + lines) % lines : index);
  return [ring(line), ring(line + 1), part * part * (3 - 2 * part)];
}

function lattice(seed: number, i: number, j: number): number {
  return (mix(mix(mix(seed) ^ i) + Math.imul(j, 0x9e3779b9)) >>> 0) / 2 ** 32;
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return twice ^ (twice >>> 16);
}
