import { enlarged } from "../../base/arrays.ts";
import type { Writer } from "../../base/bytes.ts";
import { ENTRY } from "../../protocol/wire/constants.ts";
import { Blocks } from "./blocks.ts";
import { COASTS, type Entries, GONE, LONG, NEWS, SYNC_FIELDS } from "./entries.ts";
import type { Round } from "./round.ts";

const SHORTEST_RUN = 5;
const LONGEST_UINT = 8;
const { predicted: PREDICTED, gone: FIRST_SPECIAL } = ENTRY;

/** What a pass over a list has met: the bits of the codes, and a negative number for a run that is worth folding. */
const met = { codes: 0, run: 0 };
/** The places in a list of those that have gone out of view. */
const dropped: number[] = [];

/** For each viewer: the place and the size of its block, and how much of that is used. */
const [START, SIZE, COUNT, LIST_SIZE] = [0, 1, 2, 3];

export interface Exits {
  /** Writes what follows an entry of `gone`. A `rationed` viewer may have missed changes to the entity's fields. */
  writeExit(out: Writer, round: Round, viewer: number, row: number, rationed: boolean): void;
}

/** The rows that each viewer lists, in its own order. It writes their entries. */
export class Lists {
  readonly blocks = new Blocks();
  readonly #exits: Exits;
  #lists = new Int32Array(0);

  constructor(exits: Exits) {
    this.#exits = exits;
  }

  count(viewer: number): number {
    return this.#lists[viewer * LIST_SIZE + COUNT]!;
  }

  /** Valid until some list grows. */
  rows(viewer: number): Int32Array {
    const start = this.#lists[viewer * LIST_SIZE + START]!;
    return this.blocks.ints.subarray(start, start + this.count(viewer));
  }

  push(viewer: number, row: number): void {
    const lists = this.#lists;
    const at = viewer * LIST_SIZE;
    if (lists[at + COUNT] === lists[at + SIZE]) this.#grow(at);
    this.blocks.ints[lists[at + START]! + lists[at + COUNT]!++] = row;
  }

  /** A list also begins with this. */
  empty(viewer: number): void {
    const at = viewer * LIST_SIZE;
    this.#lists = enlarged(this.#lists, at + LIST_SIZE);
    this.blocks.give(this.#lists[at + START]!, this.#lists[at + SIZE]!);
    this.#lists.fill(0, at, at + LIST_SIZE);
  }

  hasNews(viewer: number, codes: Int32Array): boolean {
    const rows = this.blocks.ints;
    const start = this.#lists[viewer * LIST_SIZE + START]!;
    for (let at = start, end = start + this.count(viewer); at < end; at++) if (codes[rows[at]!]! & NEWS) return true;
    return false;
  }

  /** Given a mark, it drops those that lack it, and takes it off the rest. Gives whether any entry says something. */
  write(out: Writer, round: Round, viewer: number, entries: Entries, codes: Int32Array, mark: number): boolean {
    const rows = this.blocks.ints;
    const start = this.#lists[viewer * LIST_SIZE + START]!;
    const end = start + this.count(viewer);
    const drops = mark === 0 ? 0 : unmark(rows, start, end, round.marks, mark);
    const reckoned = entries === round.reckoned;
    let kept = start;
    let drop = 0;
    met.codes = 0;
    if (round.stride > 1 && end > start) for (const byte of [ENTRY.run, 0, round.stride - 1]) out.u8(byte);
    for (let at = start; at < end; at++) {
      const limit = drop < drops ? dropped[drop]! : end;
      const count = reckoned ? writeStill(out, rows, at, limit, codes) : writeShort(out, rows, at, limit, codes);
      if (kept !== at && count > 0) rows.copyWithin(kept, at, at + count);
      kept += count;
      at += count;
      if (at === end) break;
      const row = rows[at]!;
      const code = at === limit ? GONE : codes[row]!;
      if (at === limit) drop++;
      if (code === LONG) out.raw(entries.long.buffer, entries.spans[2 * row], entries.spans[2 * row + 1]);
      else if (code === GONE) out.u8(ENTRY.gone);
      else entries.writeSync(out, row, code === SYNC_FIELDS);
      if (code === GONE) this.#exits.writeExit(out, round, viewer, row, codes !== entries.codes);
      else rows[kept++] = row;
      met.codes |= code;
    }
    this.#lists[viewer * LIST_SIZE + COUNT] = kept - start;
    return (met.codes & (NEWS | COASTS)) !== 0;
  }

  #grow(at: number): void {
    const { blocks } = this;
    const [start, count] = [this.#lists[at + START]!, this.#lists[at + COUNT]!];
    const size = Blocks.sizeFor(count + 1);
    const larger = blocks.take(size);
    blocks.ints.copyWithin(larger, start, start + count);
    blocks.give(start, count);
    this.#lists.set([larger, size], at + START);
  }
}

/** Gives how many it has put in `dropped`. */
function unmark(rows: Int32Array, start: number, end: number, marks: Int32Array, mark: number): number {
  let count = 0;
  for (let at = start; at < end; at++) {
    const row = rows[at]!;
    if (marks[row] !== mark) dropped[count++] = at;
    marks[row] = 0;
  }
  return count;
}

/** Writes the entries of one byte that come next, and gives how many. In a reckoned list, all those are the same. */
function writeStill(out: Writer, rows: Int32Array, start: number, end: number, codes: Int32Array): number {
  let seen = 0;
  let at = start;
  for (; at < end; at++) {
    const code = codes[rows[at]!]!;
    if (code & NEWS) break;
    seen |= code;
  }
  met.codes |= seen;
  const count = at - start;
  if (count > 2) {
    out.u8(ENTRY.run);
    out.uint(count);
  } else for (let index = 0; index < count; index++) out.u8(PREDICTED);
  return count;
}

/** The same, for a list that tells of every step. */
function writeShort(out: Writer, rows: Int32Array, start: number, end: number, codes: Int32Array): number {
  // Folding must not make the writer move to a new buffer.
  out.reserve(end - start + LONGEST_UINT);
  const count = copyShort(rows, start, end, codes, out.buffer, out.length);
  out.length = met.run < 0 ? foldRuns(out, count) : out.length + count;
  return count;
}

/**
 * Copies entries of one byte until it meets another kind, and gives how many. This runs for each pair of viewer and
 * entity, so it calls nothing, and does not branch on who goes on as predicted, which is as good as random.
 */
function copyShort(
  rows: Int32Array,
  start: number,
  end: number,
  codes: Int32Array,
  bytes: Uint8Array,
  to: number,
): number {
  const shift = (to - start) | 0;
  const [predicted, special, longest] = [PREDICTED | 0, FIRST_SPECIAL | 0, (SHORTEST_RUN - 1) | 0];
  let seen = 0;
  let run = 0;
  let over = 0;
  let at = start | 0;
  for (; at < end; at++) {
    const code = codes[rows[at]!]!;
    const byte = code & 255;
    if (byte >= special) break;
    bytes[(at + shift) | 0] = byte;
    run = (run + 1) & (((byte ^ predicted) - 1) >> 31);
    over |= longest - run;
    seen |= code;
  }
  met.codes |= seen;
  met.run = over;
  return at - start;
}

/** Shortens the runs among the `count` entries that lie just past the writer's end, and gives where they now end. */
function foldRuns(out: Writer, count: number): number {
  const { buffer } = out;
  const end = out.length + count;
  for (let at = out.length; at < end; ) {
    let run = 0;
    while (at + run < end && buffer[at + run] === PREDICTED) run++;
    if (run >= SHORTEST_RUN) {
      out.u8(ENTRY.run);
      out.uint(run);
      at += run;
    } else for (const stop = Math.min(at + run + 1, end); at < stop; ) buffer[out.length++] = buffer[at++]!;
  }
  return out.length;
}
