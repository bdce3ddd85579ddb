import { enlarged } from "../base/arrays.ts";
import { clamp } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import { FLAG, POSE_SIZE, type Table } from "./table.ts";

const FRAMES = 16;

interface Frame {
  tick: number;
  poses: Float64Array;
}

/** Where the mirrors were as each of the last few ticks began, so that a step can be tested against their motion. */
export class History {
  /** The latest first. */
  readonly #frames: Frame[] = [];
  /** By row, the tick at which its mirror appeared or last jumped. */
  #since = new Float64Array(0);

  /** Before the table is cleared. */
  record({ poses, flags, mirrors: { length } }: Table, tick: number): void {
    const frames = this.#frames;
    // The clock has been set back.
    const anew = frames.length > 0 && tick <= frames[0]!.tick;
    if (anew) frames.length = 0;
    const spare = frames.length === FRAMES ? frames.pop()!.poses : new Float64Array(0);
    frames.unshift({ tick, poses: enlarged(spare, length * POSE_SIZE) });
    frames[0]!.poses.set(poses.subarray(0, length * POSE_SIZE));
    this.#since = enlarged(this.#since, length);
    for (let row = 0; row < length; row++) if (anew || flags[row]! & (FLAG.new | FLAG.jumped)) this.#since[row] = tick;
  }

  /** Sets `out` to where a row's mirror was at a tick, which need not be whole, or at the nearest that is known. */
  read(row: number, wanted: number, out: Position): void {
    const frames = this.#frames;
    const tick = clamp(wanted, Math.max(this.#since[row]!, frames.at(-1)!.tick), frames[0]!.tick);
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
