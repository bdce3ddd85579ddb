import { POSE_SIZE, type Table } from "./table.ts";

/** About as many rows as a core's own cache holds. */
const MOST_ROWS = 10_000;
/** A batch with this many bytes for each row of the table moves about one in eight. */
const LEAST_BYTES_PER_ROW = 4;
const NUMBERS_PER_CACHE_LINE = 8;
/** What is read goes here, or the compiler would leave the reads out. */
const sink = new Float64Array(1);

/**
 * Brings into the cache what a batch of this size is about to change, and changes nothing. Handoffs shuffle the order
 * of a feed, so it would wait for one row after another. Read in order, they come together.
 */
export function prefetch({ poses, mirrors }: Table, slots: readonly number[], bytes: number): void {
  const rows = mirrors.length;
  if (Math.max(rows, slots.length) > MOST_ROWS || bytes < LEAST_BYTES_PER_ROW * rows) return;
  let sum = 0;
  for (let at = 0; at < rows * POSE_SIZE; at += NUMBERS_PER_CACHE_LINE) sum += poses[at]!;
  for (let at = 0; at < slots.length; at += NUMBERS_PER_CACHE_LINE) sum += slots[at]!;
  sink[0] = sum;
}
