import { enlarged } from "../../base/arrays.ts";
import { Writer } from "../../base/bytes.ts";
import type { Mirror } from "../../feed/mirror.ts";
import { wrap } from "../../geometry/rotation.ts";
import { APPEARANCE, STEPS_PER_TURN } from "../../protocol/wire/constants.ts";
import { writeFields } from "../../protocol/wire/fields.ts";
import { Blocks } from "./blocks.ts";

/** For each row: its block's place and size, and the bytes before and after the pose. The size is 0 without a block. */
const [PLACE, SIZE, BEFORE, AFTER, NOTE_SIZE] = [0, 1, 2, 3, 4];

const scratch = new Writer();

/** All of an entity's appearance but its pose. That is encoded when a viewer first meets it, and kept until it changes. */
export class Appearances {
  readonly #blocks = new Blocks();
  #notes = new Int32Array(0);

  /** For a row that is new, has gone, or has other fields or another tilt. */
  forget(row: number): void {
    this.#notes = enlarged(this.#notes, (row + 1) * NOTE_SIZE);
    const at = row * NOTE_SIZE;
    this.#blocks.give(this.#notes[at + PLACE]!, this.#notes[at + SIZE]!);
    this.#notes[at + SIZE] = 0;
  }

  writeBeforePose(out: Writer, mirrors: readonly (Mirror | undefined)[], row: number): void {
    const at = row * NOTE_SIZE;
    if (this.#notes[at + SIZE] === 0) this.#encode(mirrors[row]!, at);
    const start = 4 * this.#notes[at + PLACE]!;
    out.raw(this.#blocks.bytes, start, start + this.#notes[at + BEFORE]!);
  }

  writeAfterPose(out: Writer, row: number): void {
    const at = row * NOTE_SIZE;
    const start = 4 * this.#notes[at + PLACE]! + this.#notes[at + BEFORE]!;
    out.raw(this.#blocks.bytes, start, start + this.#notes[at + AFTER]!);
  }

  #encode(mirror: Mirror, at: number): void {
    const { id, type, portal, pitch, roll, fields } = mirror;
    const tilted = pitch !== 0 || roll !== 0;
    const traits = (tilted ? APPEARANCE.tilted : 0) | (portal === null ? 0 : APPEARANCE.portal);
    scratch.uint(APPEARANCE.type * type.index + traits);
    scratch.string(id);
    if (portal !== null) scratch.string(portal);
    const before = scratch.length;
    if (tilted) writeTilt(scratch, mirror);
    writeFields(scratch, fields);
    const size = Blocks.sizeFor(Math.ceil(scratch.length / 4));
    const place = this.#blocks.take(size);
    this.#notes.set([place, size, before, scratch.length - before], at);
    this.#blocks.bytes.set(scratch.take(), 4 * place);
  }
}

export function writeTilt(out: Writer, { pitch, roll }: Mirror): void {
  for (const angle of [pitch, roll]) out.int(Math.round((wrap(angle) * STEPS_PER_TURN) / (2 * Math.PI)));
}
