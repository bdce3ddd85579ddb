import type { Reader, Writer } from "../../base/bytes.ts";
import { clamp } from "../../geometry/shapes.ts";

/** No command has the number 0, so a frame that begins with it goes on with a lag. */
const HAS_LAG = 0;
const STEPS_PER_TICK = 64;
/** Far beyond any rewind, and three bytes long. */
const MOST_STEPS = 1e6;

/** What a command frame begins with. */
export interface CommandHeader {
  /** That of its first command. */
  readonly number: number;
  /** The tick at which its commands should apply. */
  readonly tick: number;
  /** The tick, which need not be whole, at which the client was showing other entities. */
  readonly seenTick: number;
}

export function writeCommandHeader(out: Writer, { number, tick, seenTick }: CommandHeader): void {
  if (seenTick < tick) {
    out.uint(HAS_LAG);
    out.uint(clamp(Math.round((tick - seenTick) * STEPS_PER_TICK), 0, MOST_STEPS));
  }
  out.uint(number);
  out.uint(tick);
}

export function readCommandHeader(from: Reader): CommandHeader {
  const first = from.uint();
  const [lag, number] = first === HAS_LAG ? [from.uint(), from.uint()] : [0, first];
  const tick = from.uint();
  return { number, tick, seenTick: tick - lag / STEPS_PER_TICK };
}
