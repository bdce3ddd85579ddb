import { Reader, Writer } from "../../base/bytes.ts";
import { cellKey } from "../grid/cells.ts";

/**
 * The number of squares along a tile's side. A tile has one more sample than that, so it can be interpolated without
 * its neighbours.
 */
export const SQUARES = 16;
export const SAMPLES = SQUARES + 1;

/** The metres between samples at each level of detail. A tile of level 0 is a patch. */
export const STEPS = [1, 4, 16] as const;

/** On the wire, heights are rounded to the tile's step divided by this number. */
const PARTS = 256;

/** Identifies a tile. Its south-west corner is at its column and row times its side. */
export interface TileName {
  readonly level: number;
  readonly column: number;
  readonly row: number;
}

export function sideOf(level: number): number {
  return SQUARES * STEPS[level]!;
}

/** A unique number for each tile. */
export function tileKey(level: number, column: number, row: number): number {
  return cellKey(column, row) * STEPS.length + level;
}

/** The height at (u, v) squares from a tile's corner. Each square is two triangles, split from south-west to north-east. */
export function heightIn(heights: Float32Array, u: number, v: number): number {
  const column = Math.min(Math.floor(u), SQUARES - 1);
  const row = Math.min(Math.floor(v), SQUARES - 1);
  const east = u - column;
  const north = v - row;
  const at = row * SAMPLES + column;
  const low = heights[at]!;
  const high = heights[at + SAMPLES + 1]!;
  if (east >= north) return low + (heights[at + 1]! - low) * east + (high - heights[at + 1]!) * north;
  return low + (heights[at + SAMPLES]! - low) * north + (high - heights[at + SAMPLES]!) * east;
}

/** Predicts a sample by extending the plane through its west, south and south-west neighbours. */
function predict(values: Float64Array, at: number): number {
  if (at < SAMPLES) return values[at - 1]!;
  if (at % SAMPLES === 0) return values[at - SAMPLES]!;
  return values[at - 1]! + values[at - SAMPLES]! - values[at - SAMPLES - 1]!;
}

/**
 * The first sample is written in full. The rest are residuals, bit-packed in groups of this size at the width of the
 * group's largest.
 */
const GROUP = 16;

const scratch = {
  values: new Float64Array(SAMPLES * SAMPLES),
  residuals: new Float64Array(GROUP),
  out: new Writer(),
};

export function packTile(heights: Float32Array, level: number): Uint8Array {
  const { values, residuals, out } = scratch;
  const step = STEPS[level]!;
  for (let at = 0; at < values.length; at++) values[at] = Math.round((heights[at]! * PARTS) / step);
  out.int(values[0]!);
  for (let start = 1; start < values.length; start += GROUP) {
    let worst = 0;
    for (let index = 0; index < GROUP; index++) {
      const residual = values[start + index]! - predict(values, start + index);
      residuals[index] = residual < 0 ? -2 * residual - 1 : 2 * residual;
      worst = Math.max(worst, residuals[index]!);
    }
    const width = 32 - Math.clz32(worst);
    let pending = 0;
    let bits = 0;
    out.u8(width);
    for (let index = 0; index < GROUP; index++) {
      pending += residuals[index]! * (1 << bits);
      for (bits += width; bits >= 8; bits -= 8, pending = Math.floor(pending / 256)) out.u8(pending % 256);
    }
  }
  return out.take();
}

/** Throws if the tile could not be unpacked. It is much cheaper than unpacking. */
export function checkTile(bytes: Uint8Array, level: number): void {
  if (level >= STEPS.length) throw new RangeError(`there are no tiles of level ${level}`);
  let at = bytes.findIndex((byte) => byte < 128) + 1;
  new Reader(bytes).int();
  for (let start = 1; start < SAMPLES * SAMPLES; start += GROUP) {
    const width = bytes[at] ?? 0;
    if (width > 32) throw new RangeError(`a tile has residuals of ${width} bits`);
    at += 1 + (GROUP * width) / 8;
  }
  if (at > bytes.length) throw new RangeError("a tile is cut short");
}

export function unpackTile(bytes: Uint8Array, level: number): Float32Array {
  checkTile(bytes, level);
  const from = new Reader(bytes);
  const { values } = scratch;
  values[0] = from.int();
  for (let start = 1; start < values.length; start += GROUP) {
    const width = from.u8();
    const range = 2 ** width;
    let pending = 0;
    let bits = 0;
    for (let at = start; at < start + GROUP; at++) {
      for (; bits < width; bits += 8) pending += from.u8() * 2 ** bits;
      const rest = Math.floor(pending / range);
      const residual = pending - rest * range;
      pending = rest;
      bits -= width;
      values[at] = predict(values, at) + (residual % 2 === 1 ? -(residual + 1) / 2 : residual / 2);
    }
  }
  const heights = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) heights[at] = (values[at]! * STEPS[level]!) / PARTS;
  return heights;
}
