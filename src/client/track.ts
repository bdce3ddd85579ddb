import type { Pose } from "../geometry/shapes.ts";

const SAMPLES = 16;
const STRIDE = 6;
/** A longer silence means that the entity stood still, whatever it did before. */
const LONGEST_STEP_TICKS = 4;

/** The last few poses of one entity, and the pose between them at any moment. */
export class Track {
  /** A ring of tick, x, y, z, heading, and 1 if it got there by a jump. */
  readonly #samples = new Float64Array(SAMPLES * STRIDE);
  #count = 0;
  #moving = false;

  add(tick: number, { x, y, z, heading }: Pose, jump: boolean): void {
    const samples = this.#samples;
    if (this.#count > 0) {
      const last = this.#offset(this.#count - 1);
      const gap = tick - samples[last]!;
      // No frame comes while nothing moves, so a first step began one tick ago and not at the last sample.
      if (gap > (this.#moving ? LONGEST_STEP_TICKS : 1)) {
        this.#push(tick - 1, samples[last + 1]!, samples[last + 2]!, samples[last + 3]!, samples[last + 4]!, 0);
      }
      this.#moving = x !== samples[last + 1] || y !== samples[last + 2] || z !== samples[last + 3];
    }
    this.#push(tick, x, y, z, heading, jump ? 1 : 0);
  }

  /** Holds the first or the last pose outside the samples: it never guesses. */
  poseAt(tick: number, into: Pose): void {
    const samples = this.#samples;
    const oldest = Math.max(0, this.#count - SAMPLES);
    let index = this.#count - 1;
    while (index > oldest && samples[this.#offset(index)]! > tick) index--;
    const from = this.#offset(index);
    const to = this.#offset(Math.min(index + 1, this.#count - 1));
    const span = samples[to]! - samples[from]!;
    const part = span > 0 && samples[to + 5] === 0 ? Math.max(0, (tick - samples[from]!) / span) : 0;
    const blend = (at: number): number => samples[from + at]! + (samples[to + at]! - samples[from + at]!) * part;
    into.x = blend(1);
    into.y = blend(2);
    into.z = blend(3);
    const turn = samples[to + 4]! - samples[from + 4]!;
    into.heading = samples[from + 4]! + (turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI))) * part;
  }

  #offset(index: number): number {
    return (index % SAMPLES) * STRIDE;
  }

  #push(tick: number, x: number, y: number, z: number, heading: number, jump: number): void {
    const at = this.#offset(this.#count++);
    const samples = this.#samples;
    samples[at] = tick;
    samples[at + 1] = x;
    samples[at + 2] = y;
    samples[at + 3] = z;
    samples[at + 4] = heading;
    samples[at + 5] = jump;
  }
}
