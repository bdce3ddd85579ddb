import { FLAG, POSE_SIZE } from "../../feed/table.ts";
import { ENTRY, PART, STEPS_PER_METRE } from "../../protocol/wire/constants.ts";
import { type Entries, KNOWN_SIZE, NEWS, STEP, STILL } from "./entries.ts";

/** Encodes a row for clients that are told of every step. The step is taken `stride` times. */
export function encodeStep(entries: Entries, row: number, flags: number, stride: number): void {
  const { known, codes, long } = entries;
  const { poses } = entries.table;
  const at = row * KNOWN_SIZE;
  const x = Math.round(poses[row * POSE_SIZE]! * STEPS_PER_METRE);
  const y = Math.round(poses[row * POSE_SIZE + 1]! * STEPS_PER_METRE);
  const z = Math.round(poses[row * POSE_SIZE + 2]! * STEPS_PER_METRE);
  const dx = x - known[at]! - known[at + STEP]! * stride;
  const dy = y - known[at + 1]! - known[at + STEP + 1]! * stride;
  const dz = z - known[at + 2]! - known[at + STEP + 2]! * stride;
  const moves = x !== known[at] || y !== known[at + 1] || z !== known[at + 2];
  const extras = entries.extrasOf(row, flags);
  const fresh = (flags & (FLAG.new | FLAG.jumped)) !== 0;
  known[at + STEP] = fresh ? 0 : known[at + STEP]! + Math.round(dx / stride);
  known[at + STEP + 1] = fresh ? 0 : known[at + STEP + 1]! + Math.round(dy / stride);
  known[at + STEP + 2] = fresh ? 0 : known[at + STEP + 2]! + Math.round(dz / stride);
  known[at] = x;
  known[at + 1] = y;
  known[at + 2] = z;

  if (flags & FLAG.new) codes[row] = STILL;
  else if (extras !== 0 || Math.abs(dx) > 2 || Math.abs(dy) > 2 || Math.abs(dz) > 2) {
    entries.beginLong(row);
    if (dx) long.int(dx);
    if (dy) long.int(dy);
    if (dz) long.int(dz);
    entries.endLong(row, extras | (dx ? PART.x : 0) | (dy ? PART.y : 0) | (dz ? PART.z : 0));
  } else {
    const code = ENTRY.predicted + dx + 5 * dy + 25 * dz;
    codes[row] = moves || code !== ENTRY.predicted ? NEWS | code : STILL;
  }
}
