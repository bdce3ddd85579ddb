import { enlarged } from "../../base/arrays.ts";
import type { Writer } from "../../base/bytes.ts";
import { POSE_SIZE } from "../../feed/table.ts";
import { KEY_TICKS, PART, POSITION_TOLERANCE_METRES, STEPS_PER_METRE } from "../../protocol/wire/constants.ts";

const TOLERANCE = POSITION_TOLERANCE_METRES * STEPS_PER_METRE;
/**
 * A frame is sent at each key tick anyway, so that frame also corrects every entity that would be this far off by the
 * next key tick. The remaining quarter of the tolerance is a margin for curved paths.
 */
const KEY_TICK_TOLERANCE = 0.75 * TOLERANCE;

export interface RoundTiming {
  /** The ticks since the last round. */
  readonly elapsed: number;
  readonly isKey: boolean;
  /** The exact poses of the last round, laid out as in the table. */
  readonly previousPoses: Float64Array;
}

/** Tracks where clients extrapolate each table row to be, and corrects them only when that is too far off. */
export class DeadReckoning {
  /** Three numbers for each row, in wire units. */
  #positions = new Float64Array(0);
  #velocities = new Float64Array(0);

  reserve(rows: number): void {
    this.#positions = enlarged(this.#positions, 3 * rows);
    this.#velocities = enlarged(this.#velocities, 3 * rows);
  }

  isMoving(row: number): boolean {
    const velocities = this.#velocities;
    return velocities[3 * row] !== 0 || velocities[3 * row + 1] !== 0 || velocities[3 * row + 2] !== 0;
  }

  /**
   * Extrapolates a row to this round, as clients do. If the result needs a correction, this writes the correction and
   * returns the `PART` bits of its axes. An entity that was `placed` (it is new, or has jumped) gets no velocity.
   */
  advance(out: Writer, poses: Float64Array, row: number, placed: boolean, timing: RoundTiming): number {
    const { previousPoses } = timing;
    const positions = this.#positions;
    const ticks = Math.max(timing.elapsed, 0);
    const scale = STEPS_PER_METRE / Math.max(ticks, 1);
    let squaredError = 0;
    let squaredErrorAtNextKey = 0;
    let moved = false;
    let isExactAndAtRest = true;
    for (let axis = 0; axis < 3; axis++) {
      const metres = poses[row * POSE_SIZE + axis]!;
      const velocity = this.#velocities[3 * row + axis]!;
      const trueVelocity = (metres - previousPoses[row * POSE_SIZE + axis]!) * scale;
      positions[3 * row + axis]! += velocity * ticks;
      const error = metres * STEPS_PER_METRE - positions[3 * row + axis]!;
      const errorAtNextKey = error + (trueVelocity - velocity) * (KEY_TICKS - 1);
      squaredError += error * error;
      squaredErrorAtNextKey += errorAtNextKey * errorAtNextKey;
      moved ||= trueVelocity !== 0;
      isExactAndAtRest &&= velocity === 0 && Math.abs(error) <= 0.5;
    }
    const isOff = squaredError > TOLERANCE ** 2 || (timing.isKey && squaredErrorAtNextKey > KEY_TICK_TOLERANCE ** 2);
    // An entity that has stopped is corrected however small the error, so that clients end up with its exact position.
    const needsCorrection = placed || (moved ? isOff : !isExactAndAtRest);
    return needsCorrection ? this.#correct(out, poses, previousPoses, row, placed ? 0 : scale) : 0;
  }

  writePosition(out: Writer, row: number): void {
    for (let axis = 0; axis < 3; axis++) out.int(this.#positions[3 * row + axis]!);
  }

  writeVelocity(out: Writer, row: number): void {
    for (let axis = 0; axis < 3; axis++) out.int(this.#velocities[3 * row + axis]!);
  }

  #correct(out: Writer, poses: Float64Array, previousPoses: Float64Array, row: number, scale: number): number {
    let parts = 0;
    for (let axis = 0; axis < 3; axis++) {
      const at = 3 * row + axis;
      const metres = poses[row * POSE_SIZE + axis]!;
      const velocity = Math.round((metres - previousPoses[row * POSE_SIZE + axis]!) * scale);
      const change = velocity - this.#velocities[at]!;
      const remainder = Math.round(metres * STEPS_PER_METRE) - this.#positions[at]! - change;
      // An entity that turns on every tick is often one unit off from rounding. That is not worth a byte until it stops.
      const shift = velocity !== 0 && Math.abs(remainder) <= 1 ? 0 : remainder;
      if (change === 0 && shift === 0) continue;
      parts |= PART.x << axis;
      out.int(2 * change + (shift === 0 ? 0 : 1));
      if (shift !== 0) out.int(shift);
      this.#velocities[at] = velocity;
      this.#positions[at]! += change + shift;
    }
    return parts;
  }
}
