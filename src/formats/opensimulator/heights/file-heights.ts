import { closeSync, constants, openSync, readSync } from "node:fs";
import QuickLRU from "quick-lru";
import { clamp } from "../../../geometry/shapes.ts";
import type { Heightfield } from "../../../space/terrain/heightfield.ts";

const MAX_OPEN_FILES = 16;
/** Up to here, reading what lies between the rows costs less than a system call for each. */
const MAX_JOINED_BYTES = 64 * 1024;

/** How a file holds a square of samples that are all equally long. */
export interface SampleLayout {
  /** The position of the first sample. */
  readonly start: number;
  /** Samples in a row of the file, and rows. */
  readonly across: number;
  readonly sampleBytes: number;
  readonly northFirst: boolean;
  height(bytes: Buffer, at: number): number;
}

/** `QuickLRU` holds up to twice its `maxSize`. */
const descriptors = new QuickLRU<FileHeights, number>({
  maxSize: MAX_OPEN_FILES / 2,
  onEviction: (_, descriptor) => closeSync(descriptor),
});
const scratch = Buffer.alloc(MAX_JOINED_BYTES);

/** Heights that are read from their file on demand. A height that can no longer be read is 0. */
export class FileHeights implements Heightfield {
  readonly size: number;
  readonly #file: string;
  readonly #layout: SampleLayout;

  constructor(file: string, size: number, layout: SampleLayout) {
    this.size = size;
    this.#file = file;
    this.#layout = layout;
  }

  read(column: number, row: number, step: number, columns: number, rows: number): Float32Array {
    const heights = new Float32Array(columns * rows);
    if (heights.length === 0) return heights;
    const { start, across, sampleBytes, northFirst, height } = this.#layout;
    const last = this.size - 1;
    const west = clamp(column, 0, last);
    const rowBytes = (clamp(column + (columns - 1) * step, 0, last) - west + 1) * sampleBytes;
    const positionOf = (j: number): number => {
      const y = clamp(row + j * step, 0, last);
      return start + ((northFirst ? across - 1 - y : y) * across + west) * sampleBytes;
    };
    const first = positionOf(northFirst ? rows - 1 : 0);
    const allBytes = positionOf(northFirst ? 0 : rows - 1) - first + rowBytes;
    const joined = allBytes <= MAX_JOINED_BYTES ? this.#bytesAt(first, allBytes) : null;
    for (let j = 0; j < rows; j++) {
      const bytes = joined ?? this.#bytesAt(positionOf(j), rowBytes);
      const offset = joined ? positionOf(j) - first : 0;
      for (let i = 0; i < columns; i++) {
        const at = offset + (clamp(column + i * step, 0, last) - west) * sampleBytes;
        const value = at + sampleBytes <= bytes.length ? height(bytes, at) : 0;
        heights[j * columns + i] = Number.isFinite(value) ? value : 0;
      }
    }
    return heights;
  }

  /** The result is valid until the next call. It never throws, since it runs inside a tick. */
  #bytesAt(position: number, length: number): Buffer {
    const bytes = length <= scratch.length ? scratch : Buffer.alloc(length);
    try {
      return bytes.subarray(0, readSync(this.#descriptor(), bytes, 0, length, position));
    } catch {
      return bytes.subarray(0, 0);
    }
  }

  #descriptor(): number {
    let descriptor = descriptors.get(this);
    if (descriptor === undefined) {
      // If the file has been replaced by a pipe, opening it must not block.
      descriptor = openSync(this.#file, constants.O_RDONLY | constants.O_NONBLOCK);
      descriptors.set(this, descriptor);
    }
    return descriptor;
  }
}
