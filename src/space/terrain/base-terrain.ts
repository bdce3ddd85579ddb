import Flatbush from "flatbush";
import { LIMITS } from "../../base/limits.ts";
import { clamp } from "../../geometry/shapes.ts";
import type { PlacedHeightfield } from "./heightfield.ts";
import { SAMPLES, STEPS, sideOf, type TileName } from "./tiles.ts";

export type HeightFunction = (x: number, y: number) => number;

export function clampHeight(height: number): number {
  return Number.isFinite(height) ? clamp(height, -LIMITS.heightMetres, LIMITS.heightMetres) : 0;
}

/** The terrain of a space before any edits, read from its files and its height function. It caches nothing. */
export class BaseTerrain {
  readonly #pieces: readonly PlacedHeightfield[];
  readonly #heightFunction: HeightFunction | undefined;
  readonly #index: Flatbush | null = null;

  constructor(pieces: readonly PlacedHeightfield[], heightFunction?: HeightFunction) {
    this.#pieces = pieces;
    this.#heightFunction = heightFunction;
    if (pieces.length === 0) return;
    this.#index = new Flatbush(pieces.length);
    for (const { x, y, heights } of pieces) this.#index.add(x, y, x + heights.size, y + heights.size);
    this.#index.finish();
  }

  /** Reads the heights of a tile. Where the height function throws, the height is 0 and `onError` is called. */
  read({ level, column, row }: TileName, onError: (error: unknown) => void): Float32Array {
    const [step, side] = [STEPS[level]!, sideOf(level)];
    const [minX, minY] = [column * side, row * side];
    const tile = new Float32Array(SAMPLES * SAMPLES).fill(Number.NaN);
    for (const found of this.#index?.search(minX, minY, minX + side, minY + side) ?? []) {
      const { x, y, heights } = this.#pieces[found]!;
      const [east, north] = [x + heights.size, y + heights.size];
      if (east === minX || north === minY) continue;
      const first = (from: number, edge: number): number => Math.max(0, Math.ceil((edge - from) / step));
      const last = (from: number, edge: number): number => Math.min(SAMPLES - 1, Math.floor((edge - from) / step));
      const [left, bottom] = [first(minX, x), first(minY, y)];
      const [columns, rows] = [last(minX, east) - left + 1, last(minY, north) - bottom + 1];
      if (columns < 1 || rows < 1) continue;
      const samples = heights.read(minX + left * step - x, minY + bottom * step - y, step, columns, rows);
      samples.forEach((height, index) => {
        const [i, j] = [left + (index % columns), bottom + Math.floor(index / columns)];
        // A heightfield's edge value is repeated for its last metre, unless a neighbour has a sample there.
        const held = minX + i * step === east || minY + j * step === north;
        if (!held || Number.isNaN(tile[j * SAMPLES + i])) tile[j * SAMPLES + i] = height;
      });
    }
    for (let at = 0; at < tile.length; at++) {
      const [x, y] = [minX + (at % SAMPLES) * step, minY + Math.floor(at / SAMPLES) * step];
      try {
        tile[at] = clampHeight(Number.isNaN(tile[at]) ? (this.#heightFunction?.(x, y) ?? 0) : tile[at]!);
      } catch (error) {
        tile[at] = 0;
        onError(error);
      }
    }
    return tile;
  }
}
