import type { Reader, Writer } from "../../base/bytes.ts";

/** Beyond this many units in the last place, the whole number is as short. */
const FARTHEST = 2 ** 30;
const value = new Float64Array(2);
const words = new Uint32Array(value.buffer);
const LOW = new Uint32Array(Float64Array.of(1).buffer)[0] === 0 ? 0 : 1;

/**
 * A player's own position goes exactly and in few bytes: on a steady course each coordinate is all but known from the
 * last two. Both ends keep the course: x, y and z, and then what each last changed by. It begins as zeros.
 */
export const COURSE_SIZE = 6;

/** `at` is the coordinate's place in `course`. */
export function writeCoordinate(out: Writer, course: Float64Array, at: number, metres: number): void {
  value[0] = course[at]! + course[at + 3]!;
  value[1] = metres;
  const error = words[2 + LOW]! - words[LOW]!;
  if (words[3 - LOW] === words[1 - LOW] && Math.abs(error) < FARTHEST) out.int(error < 0 ? error : error + 1);
  else {
    out.u8(0);
    out.f64(metres);
  }
  note(course, at, metres);
}

export function readCoordinate(from: Reader, course: Float64Array, at: number): number {
  const error = from.int();
  value[0] = error === 0 ? from.f64() : course[at]! + course[at + 3]!;
  if (error !== 0) words[LOW]! += error < 0 ? error : error - 1;
  note(course, at, value[0]!);
  return value[0]!;
}

function note(course: Float64Array, at: number, metres: number): void {
  course[at + 3] = metres - course[at]!;
  course[at] = metres;
}
