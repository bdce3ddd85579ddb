import { enlarged } from "../../base/arrays.ts";

const SMALLEST = 16;

/**
 * One stretch of memory for many small arrays. Arrays of their own would lie all over the heap,
 * and fetching them would cost more than the work that is done with them.
 */
export class Blocks {
  /** Two views of the same bytes. Places and sizes count `ints`. */
  ints = new Int32Array(0);
  bytes = new Uint8Array(0);
  #used = 0;
  readonly #free = new Map<number, number[]>();

  /** The size of a block that has room for so many. */
  static sizeFor(count: number): number {
    return Math.max(SMALLEST, 2 ** (32 - Math.clz32(Math.max(count - 1, 0))));
  }

  /** Gives its place. It holds whatever was there before, and the views may be new ones afterwards. */
  take(size: number): number {
    const free = this.#free.get(size)?.pop();
    if (free !== undefined) return free;
    this.#used += size;
    if (this.#used > this.ints.length) {
      this.ints = enlarged(this.ints, this.#used);
      this.bytes = new Uint8Array(this.ints.buffer);
    }
    return this.#used - size;
  }

  give(place: number, size: number): void {
    const free = this.#free.get(size);
    if (free) free.push(place);
    else if (size > 0) this.#free.set(size, [place]);
  }
}
