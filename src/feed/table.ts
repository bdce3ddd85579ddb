import { enlarged } from "../base/arrays.ts";
import type { Mirror } from "./mirror.ts";

/** A pose is x, y, z and heading. */
export const POSE_SIZE = 4;

/** What has happened to a mirror since the table was last cleared. */
export const FLAG = { new: 1, jumped: 2, fields: 4, gone: 8, tilted: 16, despawned: 32 } as const;

/**
 * The data of every mirror that is read on every tick, in flat arrays indexed by row. Socket writes empty the CPU's
 * cache between ticks, so visiting one object for each mirror would cost more than the work itself.
 */
export class Table {
  readonly mirrors: (Mirror | undefined)[] = [];
  poses = new Float64Array(0);
  /** The ticks, by the clocks of their owners, that each pose is of, and in which each entity last jumped (or 0). */
  poseTicks = new Float64Array(0);
  jumpTicks = new Float64Array(0);
  flags = new Uint8Array(0);
  /** The number of each one's space, or 0 if it is in no cell, and the side of that space's cells. */
  spaces = new Int32Array(0);
  sides = new Int32Array(0);
  readonly #free: number[] = [];
  #flagged: number[] = [];

  /** `make` is given the new mirror's row. */
  add(make: (row: number) => Mirror): Mirror {
    const row = this.#free.pop() ?? this.mirrors.length;
    const mirror = make(row);
    this.mirrors[row] = mirror;
    this.poses = enlarged(this.poses, (row + 1) * POSE_SIZE);
    this.poseTicks = enlarged(this.poseTicks, row + 1);
    this.jumpTicks = enlarged(this.jumpTicks, row + 1);
    this.jumpTicks[row] = 0;
    this.flags = enlarged(this.flags, row + 1);
    this.spaces = enlarged(this.spaces, row + 1);
    this.sides = enlarged(this.sides, row + 1);
    this.flag(row, FLAG.new);
    return mirror;
  }

  flag(row: number, flag: number): void {
    if (this.flags[row] === 0) this.#flagged.push(row);
    this.flags[row]! |= flag;
  }

  /** Call it when every reader has seen the flags. Only then can the row of a removed mirror be reused. */
  clear(): void {
    for (const row of this.#flagged) {
      if (this.flags[row]! & FLAG.fields) this.mirrors[row]!.fields.changes = null;
      if (this.flags[row]! & FLAG.gone) {
        this.mirrors[row] = undefined;
        this.#free.push(row);
      }
      this.flags[row] = 0;
    }
    this.#flagged = [];
  }
}
