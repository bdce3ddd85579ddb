import { enlarged } from "../../base/arrays.ts";
import { Writer } from "../../base/bytes.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { FLAG, POSE_SIZE, type Table } from "../../feed/table.ts";
import { wrap } from "../../geometry/rotation.ts";
import { APPEARANCE, ENTRY, PART, STEPS_PER_TURN } from "../../protocol/wire/constants.ts";
import { writeFields } from "../../protocol/wire/fields.ts";
import { DeadReckoning, type RoundTiming } from "./dead-reckoning.ts";

/** What a viewer is sent about one listed entity in one round. The values from `remove` up need bytes of their own. */
export const ACTION = {
  /** Nothing: the entity is at rest. */
  resting: 0,
  /** Nothing: the entity is moving as the client extrapolates. */
  extrapolated: 1,
  remove: 2,
  update: 3,
  /** `update` plus `CHANGED.pose`, `CHANGED.fields` or both: the entry for a viewer that has missed such updates. */
  resync: 4,
  fields: 5,
  resyncWithFields: 6,
  /** For an entity that is not listed yet. */
  appear: 7,
} as const;

/** What an update changes. `jump` comes with `pose`. */
export const CHANGED = { pose: 1, fields: 2, jump: 4 } as const;

/** Each row has a start and an end for each action from `update` up. */
const SPANS_PER_ROW = 2 * (ACTION.appear - ACTION.update + 1);

/** The parts of an update that a row's flags call for. */
export function partsOf(flags: number): number {
  return (flags & FLAG.jumped ? PART.jump : 0) | (flags & FLAG.tilted ? PART.tilt : 0);
}

/**
 * One round's list entries, by table row. Every client that lists an entity has the same position and velocity for it,
 * so each of its entries is encoded once and copied into each frame.
 */
export class Entries {
  /** The `ACTION` for each row. A viewer's bandwidth budget may replace it for that viewer. */
  actions = new Uint8Array(0);
  /** The `CHANGED` bits of each row's update, or 0. */
  changes = new Uint8Array(0);
  readonly #table: Table;
  readonly #deadReckoning = new DeadReckoning();
  /** The headings that clients have, in wire units. */
  #headings = new Int32Array(0);
  readonly #updates = new Writer(4096);
  /** By row, the fields that have changed since the row was new. Bit n stands for the fields n, n + 32 and so on. */
  #variedFields = new Int32Array(0);
  /** Where each entry starts and ends in `#updates`. The end is 0 until the entry has been encoded. */
  #spans = new Int32Array(0);
  /** The bytes of each row's appearance before and after its pose. They are encoded on first use. */
  readonly #appearances: (readonly [head: Uint8Array, tail: Uint8Array] | undefined)[] = [];
  readonly #scratch = new Writer();

  constructor(table: Table) {
    this.#table = table;
  }

  beginRound(): void {
    const rows = this.#table.mirrors.length;
    this.actions = enlarged(this.actions, rows);
    this.#headings = enlarged(this.#headings, rows);
    this.#spans = enlarged(this.#spans, SPANS_PER_ROW * rows).fill(0, 0, SPANS_PER_ROW * rows);
    this.changes = enlarged(this.changes, rows).fill(0);
    this.#variedFields = enlarged(this.#variedFields, rows);
    this.#deadReckoning.reserve(rows);
    this.#updates.length = 0;
  }

  /** Works out a row's action for this round, and returns it. */
  encode(row: number, flags: number, timing: RoundTiming): number {
    if (flags & ~FLAG.jumped) this.#appearances[row] = undefined;
    const action = flags & FLAG.gone ? ACTION.remove : this.#encodeUpdate(row, flags, timing);
    this.actions[row] = action;
    return action;
  }

  /** Appends the entry for an action from `update` up. */
  write(out: Writer, row: number, action: number): void {
    const spans = this.#spans;
    const at = SPANS_PER_ROW * row + 2 * (action - ACTION.update);
    if (spans[at + 1] === 0) {
      spans[at] = this.#updates.length;
      if (action === ACTION.appear) this.#writeAppearance(this.#updates, row);
      else this.#encodeMissed(row, action - ACTION.update);
      spans[at + 1] = this.#updates.length;
    }
    out.raw(this.#updates.buffer, spans[at], spans[at + 1]);
  }

  #writeAppearance(out: Writer, row: number): void {
    this.#appearances[row] ??= this.#encodeAppearance(this.#table.mirrors[row]!);
    out.raw(this.#appearances[row][0]);
    this.writePose(out, row);
    this.#deadReckoning.writeVelocity(out, row);
    out.raw(this.#appearances[row][1]);
  }

  /** Writes the position and heading that clients have after this round. */
  writePose(out: Writer, row: number): void {
    this.#deadReckoning.writePosition(out, row);
    out.int(this.#headings[row]!);
  }

  #encodeUpdate(row: number, flags: number, timing: RoundTiming): number {
    const { poses, mirrors } = this.#table;
    const out = this.#updates;
    const start = out.length;
    const heading = Math.round((poses[row * POSE_SIZE + 3]! * STEPS_PER_TURN) / (2 * Math.PI)) & (STEPS_PER_TURN - 1);
    let parts = partsOf(flags) | (flags & FLAG.fields ? PART.fields : 0);
    const turn = ((heading - this.#headings[row]! + STEPS_PER_TURN / 2) & (STEPS_PER_TURN - 1)) - STEPS_PER_TURN / 2;
    if (turn !== 0) parts |= PART.heading;
    this.#headings[row] = heading;
    out.u8(0);
    parts |= this.#deadReckoning.advance(out, poses, row, (flags & (FLAG.new | FLAG.jumped)) !== 0, timing);
    if (flags & FLAG.new) this.#variedFields[row] = 0;
    // No viewer lists a new row yet, so nobody needs its update.
    if (parts === 0 || flags & FLAG.new) {
      out.length = start;
      return this.#deadReckoning.isMoving(row) ? ACTION.extrapolated : ACTION.resting;
    }
    out.buffer[start] = parts;
    if (parts & PART.heading) out.int(turn);
    if (parts & PART.tilt) writeTilt(out, mirrors[row]!);
    if (parts & PART.fields) {
      const changed = mirrors[row]!.fields.changes!;
      writeFields(out, changed);
      for (let index = 0; index < changed.length; index++) if (changed[index]) this.#variedFields[row]! |= 1 << index;
    }
    this.changes[row] = (parts & PART.fields ? CHANGED.fields : 0) | (parts & ~PART.fields ? CHANGED.pose : 0);
    if (parts & PART.jump) this.changes[row]! |= CHANGED.jump;
    this.#spans[SPANS_PER_ROW * row] = start;
    this.#spans[SPANS_PER_ROW * row + 1] = out.length;
    return ACTION.update;
  }

  /** A field that has never changed, such as a name, cannot have been missed. */
  #encodeMissed(row: number, missed: number): void {
    const out = this.#updates;
    const mirror = this.#table.mirrors[row]!;
    const varied = this.#variedFields[row]!;
    out.u8(missed & CHANGED.pose ? ENTRY.resync : PART.fields);
    if (missed & CHANGED.pose) {
      this.writePose(out, row);
      this.#deadReckoning.writeVelocity(out, row);
      writeTilt(out, mirror);
    }
    const fields = missed & CHANGED.fields ? mirror.fields.whole() : [];
    writeFields(
      out,
      fields.map((bytes, index) => (varied & (1 << index) ? bytes : undefined)),
    );
  }

  #encodeAppearance(mirror: Mirror): [Uint8Array, Uint8Array] {
    const { id, type, portal, pitch, roll, fields } = mirror;
    const out = this.#scratch;
    const tilted = pitch !== 0 || roll !== 0;
    out.uint(
      APPEARANCE.type * type.index + (tilted ? APPEARANCE.tilted : 0) + (portal === null ? 0 : APPEARANCE.portal),
    );
    out.string(id);
    if (portal !== null) out.string(portal);
    const head = out.take();
    if (tilted) writeTilt(out, mirror);
    writeFields(out, fields.whole());
    return [head, out.take()];
  }
}

export function writeTilt(out: Writer, { pitch, roll }: Mirror): void {
  for (const angle of [pitch, roll]) out.int(Math.round((wrap(angle) * STEPS_PER_TURN) / (2 * Math.PI)));
}
