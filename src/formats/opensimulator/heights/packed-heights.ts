import { clamp } from "../../../geometry/shapes.ts";
import type { Heightfield } from "../../../space/terrain/heightfield.ts";
import { BLOCK_SIDE, type HeightBlock, pack, unpack } from "../blocks.ts";

/**
 * The coarser levels add a fifteenth to the memory, and let a distant view avoid unpacking the full-resolution heights.
 */
const STEPS = [16, 4, 1];

/** Heights that are kept compressed in memory. */
export class PackedHeights implements Heightfield {
  readonly size: number;
  readonly #levels: readonly Level[];

  constructor(size: number) {
    this.size = size;
    this.#levels = STEPS.map((step) => new Level(size, step));
  }

  /** Every row must come once, from the south or from the north. What lies beyond the size is dropped. */
  setRow(y: number, heights: Float32Array): void {
    if (y < this.size) for (const level of this.#levels) level.setRow(y, heights);
  }

  read(column: number, row: number, step: number, columns: number, rows: number): Float32Array {
    const level = this.#levels.find((level) => [column, row, step].every((value) => value % level.step === 0))!;
    return level.read(column / level.step, row / level.step, step / level.step, columns, rows);
  }
}

/** Every `step`th sample, and then the last one, whose value holds past the edge. */
class Level {
  readonly step: number;
  readonly #lastSample: number;
  readonly #count: number;
  readonly #blocksAcross: number;
  readonly #blocks: HeightBlock[];
  /** The row of blocks that is being filled. */
  #band: Float32Array | null = null;
  #rowsInBand = 0;

  constructor(size: number, step: number) {
    this.step = step;
    this.#lastSample = size - 1;
    this.#count = Math.ceil(this.#lastSample / step) + 1;
    this.#blocksAcross = Math.ceil(this.#count / BLOCK_SIDE);
    this.#blocks = new Array<HeightBlock>(this.#blocksAcross ** 2).fill(0);
  }

  setRow(y: number, heights: Float32Array): void {
    const { step } = this;
    const last = this.#lastSample;
    if (y % step !== 0 && y !== last) return;
    const row = Math.ceil(y / step);
    const stride = this.#blocksAcross * BLOCK_SIDE;
    this.#band ??= new Float32Array(stride * BLOCK_SIDE);
    const band = this.#band;
    const start = (row % BLOCK_SIDE) * stride;
    for (let i = 0; i < stride; i++) {
      const height = heights[Math.min(i * step, last)]!;
      band[start + i] = Number.isFinite(height) ? height : 0;
    }
    const blockRow = Math.floor(row / BLOCK_SIDE);
    if (++this.#rowsInBand < Math.min(BLOCK_SIDE, this.#count - blockRow * BLOCK_SIDE)) return;
    for (let i = 0; i < this.#blocksAcross; i++) {
      this.#blocks[blockRow * this.#blocksAcross + i] = pack(band, i * BLOCK_SIDE, stride);
    }
    this.#band = null;
    this.#rowsInBand = 0;
  }

  read(column: number, row: number, step: number, columns: number, rows: number): Float32Array {
    const heights = new Float32Array(columns * rows);
    let current = -1;
    let samples: Float32Array | number = 0;
    for (let j = 0; j < rows; j++) {
      const y = clamp(row + j * step, 0, this.#count - 1);
      for (let i = 0; i < columns; i++) {
        const x = clamp(column + i * step, 0, this.#count - 1);
        const index = Math.floor(y / BLOCK_SIDE) * this.#blocksAcross + Math.floor(x / BLOCK_SIDE);
        if (index !== current) {
          const block = this.#blocks[index]!;
          samples = typeof block === "number" ? block : unpack(block);
          current = index;
        }
        heights[j * columns + i] =
          typeof samples === "number" ? samples : samples[(y % BLOCK_SIDE) * BLOCK_SIDE + (x % BLOCK_SIDE)]!;
      }
    }
    return heights;
  }
}
