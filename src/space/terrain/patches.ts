import { enlarged } from "../../base/arrays.ts";
import { Recent } from "../../base/recent.ts";
import { SAMPLES } from "./tiles.ts";

const PATCH_SIZE = SAMPLES * SAMPLES;

/**
 * The heights of the patches that have been asked for lately, side by side. Every walker reads one on every tick, and
 * to reach an array of its own would take two more fetches from memory.
 */
export class Patches {
  heights = new Float32Array(0);
  /** Where each starts. */
  readonly starts = new Recent<number, number>((start) => this.#free.push(start));
  readonly #free: number[] = [];
  #used = 0;

  /** Gives where it starts. `heights` may be a new array afterwards. */
  add(key: number, heights: Float32Array): number {
    const start = this.#free.pop() ?? PATCH_SIZE * this.#used++;
    this.heights = enlarged(this.heights, start + PATCH_SIZE);
    this.heights.set(heights, start);
    return this.starts.set(key, start);
  }
}
