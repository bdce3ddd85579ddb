import type { Writer } from "../base/bytes.ts";
import type { WatchedCell } from "../feed/mirror.ts";
import { FLAG, POSE_SIZE } from "../feed/table.ts";
import { ENTRY } from "../protocol/wire.ts";
import type { Space } from "../world/space.ts";
import { GONE, LONG, NEWS, type Round } from "./round.ts";

/** With more newcomers than this in one round, checking each costs more than it is worth. */
const MOST_FRESH = 32;
const SHORTEST_RUN = 5;

function squaredDistance(poses: Float64Array, a: number, b: number, depth: number): number {
  const dx = poses[a * POSE_SIZE]! - poses[b * POSE_SIZE]!;
  const dy = poses[a * POSE_SIZE + 1]! - poses[b * POSE_SIZE + 1]!;
  const dz = poses[a * POSE_SIZE + 2]! - poses[b * POSE_SIZE + 2]!;
  return dx * dx + dy * dy + depth * dz * dz;
}

/** Whether something has come or jumped that the viewer in the row `eye` should not wait to notice. */
export function hasNewcomer({ fresh, table }: Round, eye: number, space: Space): boolean {
  if (fresh.length > MOST_FRESH) return false;
  const reach = space.viewRadius * space.viewRadius;
  const { depth } = space;
  for (let index = 0; index < fresh.length; index++) {
    const row = fresh[index]!;
    if (table.flags[row]! & FLAG.jumped || squaredDistance(table.poses, row, eye, depth) <= reach) return true;
  }
  return false;
}

/**
 * Writes an entry for each row of a client's list, and gives whether any says something. With an `eye` that is not
 * negative, it drops those out of view and marks the rest, for `findUnlisted`.
 */
export function writeEntries(out: Writer, round: Round, list: number[], eye: number, space: Space): boolean {
  const { codes, spans } = round;
  const reach = space.viewRadius * space.viewRadius;
  const { depth } = space;
  const { poses } = round.table;
  const { marks } = round;
  const mark = eye < 0 ? 0 : ++round.lastMark;
  let kept = 0;
  let run = 0;
  let seen = 0;
  out.reserve(list.length);
  // Which entities go on as predicted is as good as random, so the usual path does not branch on that.
  for (let index = 0; index < list.length; index++) {
    const row = list[index]!;
    const code = eye >= 0 && squaredDistance(poses, row, eye, depth) > reach ? GONE : codes[row]!;
    const byte = code & 255;
    if (run >= SHORTEST_RUN && byte !== ENTRY.predicted) foldRun(out, run, list.length - index);
    run = (run + 1) & (((byte ^ ENTRY.predicted) - 1) >> 31);
    seen |= code;
    if (code !== LONG) out.buffer[out.length++] = byte;
    else {
      out.raw(round.long.buffer, spans[2 * row], spans[2 * row + 1]);
      out.reserve(list.length - index);
    }
    if (code === GONE) continue;
    list[kept++] = row;
    marks[row] = mark;
  }
  if (run >= SHORTEST_RUN) foldRun(out, run, 0);
  while (list.length > kept) list.pop();
  return (seen & NEWS) !== 0;
}

/** The unmarked rows in view, nearest first. */
export function findUnlisted(round: Round, cells: readonly WatchedCell[], eye: number, space: Space): number[] {
  const { marks, lastMark } = round;
  const { poses } = round.table;
  const x = poses[eye * POSE_SIZE]!;
  const y = poses[eye * POSE_SIZE + 1]!;
  const reach = space.viewRadius * space.viewRadius;
  const { depth } = space;
  const side = space.cellMetres;
  const found: number[] = [];
  marks[eye] = lastMark;
  for (let index = 0; index < cells.length; index++) {
    const { column, row: line, rows } = cells[index]!;
    const gapX = Math.max(column * side - x, 0, x - (column + 1) * side);
    const gapY = Math.max(line * side - y, 0, y - (line + 1) * side);
    if (gapX * gapX + gapY * gapY > reach) continue;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at]!;
      if (marks[row] !== lastMark && squaredDistance(poses, row, eye, depth) <= reach) found.push(row);
    }
  }
  if (found.length > 1)
    found.sort((a, b) => squaredDistance(poses, a, eye, depth) - squaredDistance(poses, b, eye, depth));
  return found;
}

/** Replaces the last entries, all of them predicted, and leaves room for the `rest`. */
function foldRun(out: Writer, run: number, rest: number): void {
  out.length -= run;
  out.u8(ENTRY.run);
  out.uint(run);
  out.reserve(rest);
}
