import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import QuickLRU from "quick-lru";

/** The number of samples along a block's side. */
export const BLOCK_SIDE = 64;
const AREA = BLOCK_SIDE * BLOCK_SIDE;
/** The cache holds from this many unpacked blocks to twice as many: at most 8 MiB for all the terrain of a process. */
const CACHED_BLOCKS = 256;

/** Compressed heights, or the one height of level ground. */
export type HeightBlock = Uint8Array | number;

const unpacked = new QuickLRU<Uint8Array, Float32Array>({ maxSize: CACHED_BLOCKS });
const planes = new Uint8Array(AREA * 4);

/**
 * Packs the block at `start` of rows that are `stride` samples long, without loss. Neighbouring floats differ little
 * when taken as integers, so the differences' high bytes, kept apart from the low ones, are mostly runs of zeros.
 */
export function pack(heights: Float32Array, start: number, stride: number): HeightBlock {
  const bits = new Int32Array(heights.buffer, heights.byteOffset, heights.length);
  let previous = bits[start]!;
  let varies = 0;
  for (let y = 0, i = 0; y < BLOCK_SIDE; y++) {
    for (let at = start + y * stride, end = at + BLOCK_SIDE; at < end; at++, i++) {
      const difference = (bits[at]! - previous) | 0;
      const folded = (difference << 1) ^ (difference >> 31);
      previous = bits[at]!;
      varies |= folded;
      planes[i] = folded;
      planes[i + AREA] = folded >> 8;
      planes[i + 2 * AREA] = folded >> 16;
      planes[i + 3 * AREA] = folded >> 24;
    }
  }
  if (varies === 0) return heights[start]!;
  const deflated = deflateRawSync(planes, { strategy: constants.Z_RLE, memLevel: 6 });
  // A copy, too, because zlib's result keeps a much larger buffer alive.
  const block = new Uint8Array(4 + deflated.length);
  new DataView(block.buffer).setInt32(0, bits[start]!);
  block.set(deflated, 4);
  return block;
}

export function unpack(block: Uint8Array): Float32Array {
  let heights = unpacked.get(block);
  if (!heights) {
    heights = inflateBlock(block);
    unpacked.set(block, heights);
  }
  return heights;
}

function inflateBlock(block: Uint8Array): Float32Array {
  // With a byte to spare, zlib sees the end without taking a second buffer.
  const bytes = inflateRawSync(block.subarray(4), { chunkSize: planes.length + 1 });
  const bits = new Int32Array(AREA);
  let value = new DataView(block.buffer).getInt32(0);
  for (let i = 0; i < AREA; i++) {
    const folded = bytes[i]! | (bytes[i + AREA]! << 8) | (bytes[i + 2 * AREA]! << 16) | (bytes[i + 3 * AREA]! << 24);
    value = (value + ((folded >>> 1) ^ -(folded & 1))) | 0;
    bits[i] = value;
  }
  return new Float32Array(bits.buffer);
}
