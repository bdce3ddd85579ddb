import { FLAG, POSE_SIZE } from "../../feed/table.ts";
import { FINE_STEPS_PER_METRE, KEY_TICKS, PART, STEPS_PER_METRE } from "../../protocol/wire/constants.ts";
import { COASTS, type Entries, KNOWN_SIZE, STEP, STILL } from "./entries.ts";

/** How far off a client may have an entity. */
const TOLERANCE = FINE_STEPS_PER_METRE / STEPS_PER_METRE;
/** A key tick's frame goes anyway, so it puts right whoever would be this far off before the next. The rest is for bends. */
const EARLY_TOLERANCE = 0.75 * TOLERANCE;

/** What the encoding needs of its round. */
export interface Lapse {
  /** The ticks since the last round. */
  readonly elapsed: number;
  readonly isKey: boolean;
  /** The exact poses of the last round. */
  readonly before: Float64Array;
}

/** Encodes a row for clients that reckon. They carry it on by its step, and are told only when that goes wrong. */
export function encodeReckoning(entries: Entries, row: number, flags: number, lapse: Lapse): void {
  const { known, codes } = entries;
  const { poses } = entries.table;
  const { before } = lapse;
  const at = row * KNOWN_SIZE;
  const ticks = Math.max(lapse.elapsed, 0);
  const perTick = FINE_STEPS_PER_METRE / Math.max(ticks, 1);
  let off = 0;
  let offSoon = 0;
  let moves = false;
  let coasts = false;
  let rests = true;
  for (let axis = 0; axis < 3; axis++) {
    const metres = poses[row * POSE_SIZE + axis]!;
    const step = known[at + STEP + axis]!;
    const moved = (metres - before[row * POSE_SIZE + axis]!) * perTick;
    known[at + axis]! += step * ticks;
    const error = metres * FINE_STEPS_PER_METRE - known[at + axis]!;
    const errorSoon = error + (moved - step) * (KEY_TICKS - 1);
    off += error * error;
    offSoon += errorSoon * errorSoon;
    moves ||= moved !== 0;
    coasts ||= step !== 0;
    rests &&= step === 0 && Math.abs(error) <= 0.5;
  }

  const fresh = (flags & (FLAG.new | FLAG.jumped)) !== 0;
  const strays = off > TOLERANCE * TOLERANCE || (lapse.isKey && offSoon > EARLY_TOLERANCE * EARLY_TOLERANCE);
  const amends = fresh || (moves ? strays : !rests);
  const extras = entries.extrasOf(row, flags);
  if (amends || extras !== 0) {
    entries.beginLong(row);
    entries.endLong(row, extras | (amends ? amend(entries, row, before, fresh ? 0 : perTick) : 0));
    if (flags & FLAG.new) codes[row] = STILL;
  } else codes[row] = coasts ? COASTS | STILL : STILL;
}

/** Writes what the steps and the position change by, and gives the parts that this took. */
function amend({ known, long, table }: Entries, row: number, before: Float64Array, perTick: number): number {
  const at = row * KNOWN_SIZE;
  let parts = 0;
  for (let axis = 0; axis < 3; axis++) {
    const metres = table.poses[row * POSE_SIZE + axis]!;
    const step = Math.round((metres - before[row * POSE_SIZE + axis]!) * perTick);
    const change = step - known[at + STEP + axis]!;
    const left = Math.round(metres * FINE_STEPS_PER_METRE) - known[at + axis]! - change;
    // One that turns on every tick is left a rounding off, which is not worth a byte until it stops.
    const shift = step !== 0 && Math.abs(left) <= 1 ? 0 : left;
    if (change === 0 && shift === 0) continue;
    parts |= PART.x << axis;
    long.int(2 * change + (shift === 0 ? 0 : 1));
    if (shift !== 0) long.int(shift);
    known[at + STEP + axis] = step;
    known[at + axis]! += change + shift;
  }
  return parts;
}
