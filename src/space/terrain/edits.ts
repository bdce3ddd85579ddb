import { InputError, quote } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { checkRange } from "../../base/options.ts";
import { boxOfShape, type Shape, shapeContains } from "../../geometry/shapes.ts";
import { cellKey } from "../grid/cells.ts";
import { clampHeight, type HeightFunction } from "./base-terrain.ts";
import { SQUARES } from "./tiles.ts";

/** A change to the 16 × 16 samples that begin at one patch's corner. */
export interface PatchEdit {
  readonly column: number;
  readonly row: number;
  /** Edits apply in this order. A merged edit has 0, so that an edit which is committed late still applies after it. */
  readonly ms: number;
  /** Pairs of a sample's number (16 times its row, plus its column) and its height. */
  readonly set: readonly number[];
  /** Pairs of a sample's number and the metres that are added to it, after `set`. */
  readonly add: readonly number[];
}

/** The sum of one patch's edits. */
export class CombinedEdits {
  readonly #set = new Float32Array(SQUARES * SQUARES).fill(Number.NaN);
  readonly #add = new Float32Array(SQUARES * SQUARES);

  /** The edits must be in order. */
  constructor(edits: readonly PatchEdit[]) {
    for (const edit of edits) this.append(edit);
  }

  append({ set, add }: PatchEdit): void {
    for (let at = 0; at < set.length; at += 2) [this.#set[set[at]!], this.#add[set[at]!]] = [set[at + 1]!, 0];
    for (let at = 0; at < add.length; at += 2) this.#add[add[at]!]! += add[at + 1]!;
  }

  apply(sample: number, natural: number): number {
    const set = this.#set[sample]!;
    return clampHeight((Number.isNaN(set) ? natural : set) + this.#add[sample]!);
  }

  /** A single edit with the same effect as all the edits. */
  toEdit(column: number, row: number): PatchEdit {
    const set = [...this.#set].flatMap((height, sample) => (Number.isNaN(height) ? [] : [sample, height]));
    const add = [...this.#add].flatMap((metres, sample) => (metres === 0 ? [] : [sample, metres]));
    return { column, row, ms: 0, set, add };
  }
}

/** The edits that set or add a value at each sample in a shape. Throws if the shape is too large, or a value is out of range. */
export function editsIn(shape: Shape, how: "set" | "add", value: number | HeightFunction): Omit<PatchEdit, "ms">[] {
  const { minX, minY, maxX, maxY } = boxOfShape(shape);
  const [most, span] = [LIMITS.heightMetres, Math.max(maxX - minX, maxY - minY)];
  if (span > LIMITS.terrainEditMetres) {
    throw new InputError(
      `one edit of the terrain can be at most ${LIMITS.terrainEditMetres} m wide, not ${quote(span)}`,
    );
  }
  const edits = new Map<number, { column: number; row: number; set: number[]; add: number[] }>();
  for (let y = Math.ceil(minY); y <= maxY; y++) {
    for (let x = Math.ceil(minX); x <= maxX; x++) {
      if (!shapeContains(shape, x, y)) continue;
      const [column, row] = [Math.floor(x / SQUARES), Math.floor(y / SQUARES)];
      const edit = edits.get(cellKey(column, row)) ?? { column, row, set: [], add: [] };
      const metres = checkRange(typeof value === "function" ? value(x, y) : value, -most, most, "a height");
      edit[how].push((y - row * SQUARES) * SQUARES + x - column * SQUARES, metres);
      edits.set(cellKey(column, row), edit);
    }
  }
  return [...edits.values()];
}
