import { enlarged } from "../base/arrays.ts";
import { clamp } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import { FLAG, POSE_SIZE, type Table } from "./table.ts";

/** A copy of the table's poses, made as a tick of this worker began. */
export interface HistoryFrame {
  readonly tick: number;
  readonly poses: Float64Array;
  readonly poseTicks: Float64Array;
}

const EMPTY = new Float64Array(0);

/** Where the mirrors were as each of the last few ticks began, for projectiles and for lag compensation. */
export class History {
  /** The latest first. */
  readonly frames: HistoryFrame[] = [];
  /** By row, the tick at which its mirror appeared or last jumped. Earlier frames say nothing about that mirror. */
  since: Float64Array = EMPTY;
  /** How many frames it keeps. */
  readonly capacity: number;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  /** Before the table is cleared. */
  record({ poses, poseTicks, flags, mirrors: { length } }: Table, tick: number): void {
    const { frames } = this;
    // The clock has been set back.
    const anew = frames.length > 0 && tick <= frames[0]!.tick;
    if (anew) frames.length = 0;
    const spare = frames.length === this.capacity ? frames.pop() : undefined;
    frames.unshift({
      tick,
      poses: copyInto(spare?.poses ?? EMPTY, poses, length * POSE_SIZE),
      poseTicks: copyInto(spare?.poseTicks ?? EMPTY, poseTicks, length),
    });
    const since = enlarged(this.since, length);
    for (let row = 0; row < length; row++) if (anew || flags[row]! & (FLAG.new | FLAG.jumped)) since[row] = tick;
    this.since = since;
  }

  /** Sets `out` to where a row's mirror was at a tick, which need not be whole, or at the nearest that is known. */
  read(row: number, wanted: number, out: Position): void {
    const { frames } = this;
    const tick = clamp(wanted, Math.max(this.since[row]!, frames.at(-1)!.tick), frames[0]!.tick);
    let index = 0;
    while (frames[index]!.tick > tick) index++;
    const before = frames[index]!;
    const after = frames[index - 1] ?? before;
    const share = (tick - before.tick) / (after.tick - before.tick || 1);
    const [a, b, at] = [before.poses, after.poses, row * POSE_SIZE];
    out.x = a[at]! + (b[at]! - a[at]!) * share;
    out.y = a[at + 1]! + (b[at + 1]! - a[at + 1]!) * share;
    out.z = a[at + 2]! + (b[at + 2]! - a[at + 2]!) * share;
  }
}

function copyInto(spare: Float64Array, from: Float64Array, length: number): Float64Array {
  const copy = enlarged(spare, length);
  copy.set(from.subarray(0, length));
  return copy;
}
