import { enlarged } from "../../base/arrays.ts";
import { Writer } from "../../base/bytes.ts";
import { FLAG, POSE_SIZE, type Table } from "../../feed/table.ts";
import { ENTRY, PART, STEPS_PER_TURN } from "../../protocol/wire/constants.ts";
import { writeFields } from "../../protocol/wire/fields.ts";
import { type Appearances, writeTilt } from "./appearances.ts";

/**
 * A code's low byte is the entry itself, unless it is `LONG`, whose bytes are in `long`. `NEWS` marks what a client must be
 * told now, and `COASTS` an entity that it is carrying on by itself. One to which nothing at all has happened has neither.
 */
export const NEWS = 256;
export const COASTS = 1024;
export const GONE = NEWS | ENTRY.gone;
export const LONG = NEWS | 255;
export const SYNC = NEWS | ENTRY.sync;
export const SYNC_FIELDS = 2 * NEWS + SYNC;
export const STILL = ENTRY.predicted;

/** For each row, in the order of the wire: x, y and z, the heading, and the three steps. */
export const [HEADING, STEP, KNOWN_SIZE] = [3, 4, 7];

/** The parts of an entry that a row's flags call for. */
export function partsOf(flags: number): number {
  return (flags & FLAG.jumped ? PART.jump : 0) | (flags & FLAG.tilted ? PART.tilt : 0);
}

/** In the steps of the wire. */
export function headingOf({ poses }: Table, row: number): number {
  return Math.round((poses[row * POSE_SIZE + 3]! * STEPS_PER_TURN) / (2 * Math.PI)) & (STEPS_PER_TURN - 1);
}

/** One round's entries, in one of the wire's two forms. All who list an entity are in step, so its entry is kept by its row. */
export class Entries {
  codes = new Int32Array(0);
  /** What clients have of each. */
  known = new Float64Array(0);
  readonly long = new Writer(4096);
  /** Where each long entry starts and ends. */
  spans = new Int32Array(0);
  readonly table: Table;
  readonly #appearances: Appearances;

  constructor(table: Table, appearances: Appearances) {
    this.table = table;
    this.#appearances = appearances;
  }

  begin(rows: number): void {
    this.codes = enlarged(this.codes, rows);
    this.known = enlarged(this.known, rows * KNOWN_SIZE);
    this.spans = enlarged(this.spans, 2 * rows);
    this.long.length = 0;
  }

  /** Notes the heading, and gives the parts besides the position that the entry needs. */
  extrasOf(row: number, flags: number): number {
    const at = row * KNOWN_SIZE + HEADING;
    const heading = headingOf(this.table, row);
    const turned = heading !== this.known[at];
    this.known[at] = heading;
    return (turned ? PART.heading : 0) | (flags & FLAG.fields ? PART.fields : 0) | partsOf(flags);
  }

  /** What the entry says of the position goes into `long` between this and `endLong`. */
  beginLong(row: number): void {
    this.codes[row] = LONG;
    this.spans[2 * row] = this.long.length;
    this.long.u8(0);
  }

  endLong(row: number, parts: number): void {
    const out = this.long;
    out.buffer[this.spans[2 * row]!] = ENTRY.parts | parts;
    if (parts & PART.heading) out.int(this.known[row * KNOWN_SIZE + HEADING]!);
    if (parts & PART.tilt) writeTilt(out, this.table.mirrors[row]!);
    if (parts & PART.fields) writeFields(out, this.table.mirrors[row]!.changedFields!);
    this.spans[2 * row + 1] = out.length;
  }

  writeAppearance(out: Writer, row: number): void {
    this.#appearances.writeBeforePose(out, this.table.mirrors, row);
    this.#writeKnown(out, row);
    this.#appearances.writeAfterPose(out, row);
  }

  /** The entry that brings a viewer back in step. */
  writeSync(out: Writer, row: number, withFields: boolean): void {
    const mirror = this.table.mirrors[row]!;
    out.u8(ENTRY.sync);
    this.#writeKnown(out, row);
    writeTilt(out, mirror);
    writeFields(out, withFields ? mirror.fields : []);
  }

  #writeKnown(out: Writer, row: number): void {
    for (let part = 0; part < KNOWN_SIZE; part++) out.int(this.known[row * KNOWN_SIZE + part]!);
  }
}
