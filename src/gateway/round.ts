import { enlarged } from "../base/arrays.ts";
import { Writer } from "../base/bytes.ts";
import { FLAG, POSE_SIZE, type Table } from "../feed/table.ts";
import type { Host } from "../ports/host.ts";
import { writeFields } from "../protocol/fields.ts";
import { ENTRY, PART, STEPS_PER_METRE, STEPS_PER_TURN } from "../protocol/wire.ts";
import type { Rules } from "../world/rules.ts";
import { Appearances, writeTilt } from "./appearances.ts";
import { Census } from "./census.ts";
import { Veils } from "./veils.ts";

/**
 * A code's low byte is the entry itself, unless it is `LONG`, whose bytes are in the round's `long`. Every code has the
 * bit `NEWS`, except that of an entity to which nothing at all has happened.
 */
export const NEWS = 256;
export const GONE = NEWS | ENTRY.gone;
export const LONG = NEWS | 255;
export const SYNC = NEWS | ENTRY.sync;
export const SYNC_FIELDS = 2 * NEWS + SYNC;
const STILL = ENTRY.predicted;

const TILES_PER_ROUND = 96;
const LONGEST_STRIDE = 20;

/** For each mirror: x, y, z, heading and the three steps as clients have them, a gap, and its exact pose. */
const KNOWN_SIZE = 12;
const EXACT = 8;

/** One round of frames. All who list an entity are in step, so its entry is encoded once, and kept by its row. */
export class Round {
  readonly table: Table;
  readonly veils: Veils;
  readonly tickRate: number;
  tick = 0;
  /** The ticks since the last round. Negative if a clock was set back. */
  elapsed = 0;
  /** The ticks that a step is taken for. Were it always 1, a late round would make every entry long, and the next one later still. */
  stride = 1;
  /** Counts rounds. */
  number = 0;
  codes = new Int32Array(0);
  /** Which parts of the exact pose have changed, for the entity's own client. */
  parts = new Uint8Array(0);
  /** The `BASIS` of each pose, where that is not 0. */
  bases = new Uint8Array(0);
  /** Something has changed that a rule of visibility may depend on. */
  veilsStirred = false;
  importance = new Float64Array(0);
  /** From 0 to 1: how far the gateway is from keeping up. */
  strain = 0;
  readonly long = new Writer(4096);
  /** Where each long entry starts and ends. */
  spans = new Int32Array(0);
  /** A viewer puts a new mark on those in its view. */
  marks = new Int32Array(0);
  lastMark = 0;
  /** Those that have just come, jumped or changed under a rule of visibility, which viewers should not wait to notice. */
  readonly fresh: number[] = [];
  readonly notices: { readonly row: number; readonly json: string }[] = [];
  /** How many more tiles of terrain may be read and packed in it. */
  tilesLeft = 0;
  readonly #importances: readonly number[];
  readonly #appearances = new Appearances();
  readonly #census = new Census();
  #counted = 0;
  #known = new Float64Array(0);

  constructor(table: Table, rules: Rules, host: Host) {
    this.table = table;
    this.tickRate = rules.catalog.tickRate;
    this.veils = new Veils(rules, host);
    this.#importances = rules.catalog.types.map(({ name }) => rules.world.behaviours.get(name)?.importance ?? 1);
  }

  begin(tick: number): void {
    const { mirrors, flags } = this.table;
    const rows = mirrors.length;
    // Ticks are too large for small integers, and so would their difference be taken to be, in every viewer.
    this.elapsed = this.tick === 0 ? 0 : Math.round(tick - this.tick);
    this.stride = Math.min(Math.max(this.elapsed, 1), LONGEST_STRIDE);
    this.tick = tick;
    this.number++;
    this.tilesLeft = TILES_PER_ROUND;
    this.codes = enlarged(this.codes, rows);
    this.parts = enlarged(this.parts, rows);
    this.bases = enlarged(this.bases, rows).fill(0);
    this.veilsStirred = false;
    this.importance = enlarged(this.importance, rows);
    this.spans = enlarged(this.spans, 2 * rows);
    this.marks = enlarged(this.marks, rows).fill(0);
    this.#known = enlarged(this.#known, rows * KNOWN_SIZE);
    this.lastMark = this.long.length = this.fresh.length = 0;
    for (let row = 0; row < rows; row++) {
      if (flags[row]! & ~FLAG.jumped) this.#appearances.forget(row);
      if (flags[row]! & FLAG.gone) this.codes[row] = GONE;
      else if (mirrors[row] !== undefined) this.#encode(row, flags[row]!);
    }
  }

  end(): void {
    this.notices.length = 0;
    this.table.clear();
  }

  /** Taken when the round's first viewer looks. */
  get census(): Census {
    if (this.#counted !== this.number) this.#census.take(this.table);
    this.#counted = this.number;
    return this.#census;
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
    for (let part = 0; part < 7; part++) out.int(this.#known[row * KNOWN_SIZE + part]!);
  }

  #encode(row: number, flags: number): void {
    const known = this.#known;
    const { poses } = this.table;
    const at = row * KNOWN_SIZE;
    const pose = row * POSE_SIZE;
    const events = (flags & FLAG.jumped ? PART.jump : 0) | (flags & FLAG.tilted ? PART.tilt : 0);
    let parts = events;
    for (let part = 0; part < POSE_SIZE; part++) {
      if (known[at + EXACT + part] !== poses[pose + part]) parts |= 1 << part;
      known[at + EXACT + part] = poses[pose + part]!;
    }
    this.parts[row] = parts;

    const x = Math.round(poses[pose]! * STEPS_PER_METRE);
    const y = Math.round(poses[pose + 1]! * STEPS_PER_METRE);
    const z = Math.round(poses[pose + 2]! * STEPS_PER_METRE);
    const heading = Math.round((poses[pose + 3]! * STEPS_PER_TURN) / (2 * Math.PI)) & (STEPS_PER_TURN - 1);
    const { stride } = this;
    const dx = x - known[at]! - known[at + 4]! * stride;
    const dy = y - known[at + 1]! - known[at + 5]! * stride;
    const dz = z - known[at + 2]! - known[at + 6]! * stride;
    const moves = x !== known[at] || y !== known[at + 1] || z !== known[at + 2];
    const extras = (heading !== known[at + 3] ? PART.heading : 0) | (flags & FLAG.fields ? PART.fields : 0) | events;
    const fresh = (flags & (FLAG.new | FLAG.jumped)) !== 0;
    const stirs = flags & FLAG.fields && this.veils.any && this.veils.covers(this.table.mirrors[row]!);
    if (stirs) this.veilsStirred = true;
    if (fresh || stirs) this.fresh.push(row);
    known[at + 4] = fresh ? 0 : known[at + 4]! + Math.round(dx / stride);
    known[at + 5] = fresh ? 0 : known[at + 5]! + Math.round(dy / stride);
    known[at + 6] = fresh ? 0 : known[at + 6]! + Math.round(dz / stride);
    known[at] = x;
    known[at + 1] = y;
    known[at + 2] = z;
    known[at + 3] = heading;

    if (flags & FLAG.new) {
      this.codes[row] = STILL;
      this.importance[row] = this.#importances[this.table.mirrors[row]!.type.index]!;
    } else if (extras !== 0 || Math.abs(dx) > 2 || Math.abs(dy) > 2 || Math.abs(dz) > 2) {
      this.#encodeLong(row, extras, dx, dy, dz, heading);
    } else {
      const code = ENTRY.predicted + dx + 5 * dy + 25 * dz;
      this.codes[row] = moves || code !== ENTRY.predicted ? NEWS | code : STILL;
    }
  }

  #encodeLong(row: number, extras: number, dx: number, dy: number, dz: number, heading: number): void {
    const out = this.long;
    this.codes[row] = LONG;
    this.spans[2 * row] = out.length;
    out.u8(ENTRY.parts | extras | (dx ? PART.x : 0) | (dy ? PART.y : 0) | (dz ? PART.z : 0));
    if (dx) out.int(dx);
    if (dy) out.int(dy);
    if (dz) out.int(dz);
    if (extras & PART.heading) out.int(heading);
    if (extras & PART.tilt) writeTilt(out, this.table.mirrors[row]!);
    if (extras & PART.fields) writeFields(out, this.table.mirrors[row]!.changedFields!);
    this.spans[2 * row + 1] = out.length;
  }
}
