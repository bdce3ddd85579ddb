import type { Reader, Writer } from "../base/bytes.ts";

/** Beyond this many units in the last place, the whole number is as short. */
const FARTHEST = 2 ** 30;
const value = new Float64Array(2);
const words = new Uint32Array(value.buffer);
const LOW = new Uint32Array(Float64Array.of(1).buffer)[0] === 0 ? 0 : 1;

/** A player's own position, exactly and in few bytes: on a steady course each coordinate is all but known from the last two. */
export class Course {
  /** x, y and z, and then what each last changed by. */
  readonly #known = [0, 0, 0, 0, 0, 0];

  reset(): void {
    this.#known.fill(0);
  }

  write(out: Writer, axis: number, metres: number): void {
    value[0] = this.#known[axis]! + this.#known[axis + 3]!;
    value[1] = metres;
    const error = words[2 + LOW]! - words[LOW]!;
    if (words[3 - LOW] === words[1 - LOW] && Math.abs(error) < FARTHEST) out.int(error < 0 ? error : error + 1);
    else {
      out.u8(0);
      out.f64(metres);
    }
    this.#note(axis, metres);
  }

  read(from: Reader, axis: number): number {
    const error = from.int();
    value[0] = error === 0 ? from.f64() : this.#known[axis]! + this.#known[axis + 3]!;
    if (error !== 0) words[LOW]! += error < 0 ? error : error - 1;
    this.#note(axis, value[0]!);
    return value[0]!;
  }

  #note(axis: number, metres: number): void {
    this.#known[axis + 3] = metres - this.#known[axis]!;
    this.#known[axis] = metres;
  }
}
