import { type Attitude, attitudeOf, type Quaternion, quaternionOf, wrap } from "../../../geometry/rotation.ts";
import type { Pose } from "../../../geometry/shapes.ts";

const SAMPLES = 16;
const STRIDE = 8;
/** A longer silence means that the entity stood still, whatever it did before. */
const LONGEST_STEP_TICKS = 4;

/** A wrong guess is made good over this many ticks and two more for each metre, unless it may have been a jump. */
const AMEND_TICKS = 6;
const LONGEST_ERROR_METRES = 32;

/** In m/s. */
export interface Velocity {
  vx: number;
  vy: number;
  vz: number;
}

/** The last few poses of one entity, and the pose between them at any moment. */
export class Track {
  /** A ring of tick, x, y, z, heading, pitch, roll, and 1 if it got there by a jump. */
  readonly #samples = new Float64Array(SAMPLES * STRIDE);
  #count = 0;
  #moving = false;
  /** How far off the poses before a tick were. It is made good little by little from then on. */
  #error: { readonly tick: number; readonly by: readonly number[] } | null = null;

  /** Call it before adding a pose that shows the last poses to have been wrong. The error is then smoothed out. */
  amend(tick: number, pose: Readonly<Pose>): void {
    const [samples, last] = [this.#samples, this.#offset(this.#count - 1)];
    if (this.#count === 0) return;
    for (let at = 0; this.#error && at < samples.length; at += STRIDE) {
      const share = this.#errorShare(samples[at]!);
      for (const [axis, metres] of this.#error.by.entries()) samples[at + 1 + axis]! += metres * share;
    }
    const by = [pose.x, pose.y, pose.z].map((value, axis) => samples[last + 1 + axis]! - value);
    this.#error = Math.hypot(...by) < LONGEST_ERROR_METRES ? { tick, by } : null;
  }

  clear(): void {
    this.#error = null;
    this.#count = 0;
    this.#moving = false;
  }

  add(tick: number, pose: Readonly<Pose & Attitude>, jump: boolean): void {
    const { x, y, z } = pose;
    const samples = this.#samples;
    if (this.#count > 0) {
      const last = this.#offset(this.#count - 1);
      const gap = tick - samples[last]!;
      // No frame comes while nothing moves, so a first step began one tick ago and not at the last sample.
      if (gap > (this.#moving ? LONGEST_STEP_TICKS : 1)) {
        const copy = this.#offset(this.#count++);
        samples.copyWithin(copy, last, last + STRIDE);
        [samples[copy], samples[copy + 7]] = [tick - 1, 0];
      }
      this.#moving = x !== samples[last + 1] || y !== samples[last + 2] || z !== samples[last + 3];
    }
    this.#push(tick, pose, jump ? 1 : 0);
  }

  /** Holds the first or the last pose outside the samples: it never guesses. */
  poseAt(tick: number, into: Pose & Attitude): void {
    const samples = this.#samples;
    const index = this.#indexAt(tick);
    const from = this.#offset(index);
    const to = this.#offset(Math.min(index + 1, this.#count - 1));
    const span = samples[to]! - samples[from]!;
    const part = span > 0 && samples[to + 7] === 0 ? Math.max(0, (tick - samples[from]!) / span) : 0;
    const blend = (at: number): number => samples[from + at]! + (samples[to + at]! - samples[from + at]!) * part;
    into.x = blend(1);
    into.y = blend(2);
    into.z = blend(3);
    if (this.#error) {
      const [share, { by }] = [this.#errorShare(tick), this.#error];
      into.x += by[0]! * share;
      into.y += by[1]! * share;
      into.z += by[2]! * share;
    }
    if (samples[from + 5] || samples[from + 6] || samples[to + 5] || samples[to + 6]) {
      Object.assign(into, this.#turned(from, to, part));
      return;
    }
    into.heading = samples[from + 4]! + wrap(samples[to + 4]! - samples[from + 4]!) * part;
    into.pitch = into.roll = 0;
  }

  /** How fast `poseAt` is moving at that moment, without jumps and the smoothing of errors. */
  velocityAt(tick: number, tickRate: number, into: Velocity): void {
    const [samples, index] = [this.#samples, this.#indexAt(tick)];
    const [from, to] = [this.#offset(index), this.#offset(Math.min(index + 1, this.#count - 1))];
    const span = samples[to]! - samples[from]!;
    const moves = span > 0 && samples[to + 7] === 0 && tick >= samples[from]!;
    const along = (axis: number): number =>
      moves ? ((samples[to + axis]! - samples[from + axis]!) * tickRate) / span : 0;
    into.vx = along(1);
    into.vy = along(2);
    into.vz = along(3);
  }

  /** The last sample that is no later than this, or else the oldest. */
  #indexAt(tick: number): number {
    const oldest = Math.max(0, this.#count - SAMPLES);
    let index = this.#count - 1;
    while (index > oldest && this.#samples[this.#offset(index)]! > tick) index--;
    return index;
  }

  /** By quaternions, since the angles themselves leap when the nose passes straight up. */
  #turned(from: number, to: number, part: number): Attitude {
    const samples = this.#samples;
    const turnAt = (at: number): Quaternion =>
      quaternionOf({ heading: samples[at + 4]!, pitch: samples[at + 5]!, roll: samples[at + 6]! });
    const [a, b] = [turnAt(from), turnAt(to)];
    const sign = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0 ? -1 : 1;
    const blend = (axis: number): number => a[axis]! + (sign * b[axis]! - a[axis]!) * part;
    return attitudeOf([blend(0), blend(1), blend(2), blend(3)]);
  }

  #errorShare(tick: number): number {
    const since = tick - (this.#error?.tick ?? -Infinity);
    return Math.max(0, since < 0 ? 1 + since : 1 - since / (AMEND_TICKS + 2 * Math.hypot(...(this.#error?.by ?? []))));
  }

  #offset(index: number): number {
    return (index % SAMPLES) * STRIDE;
  }

  #push(tick: number, { x, y, z, heading, pitch, roll }: Readonly<Pose & Attitude>, jump: number): void {
    const at = this.#offset(this.#count++);
    const samples = this.#samples;
    samples[at] = tick;
    samples[at + 1] = x;
    samples[at + 2] = y;
    samples[at + 3] = z;
    samples[at + 4] = heading;
    samples[at + 5] = pitch;
    samples[at + 6] = roll;
    samples[at + 7] = jump;
  }
}
