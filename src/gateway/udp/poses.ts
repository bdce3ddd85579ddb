import { enlarged } from "../../base/arrays.ts";
import { Writer } from "../../base/bytes.ts";
import { LIMITS } from "../../base/limits.ts";
import { PART } from "../../protocol/wire/constants.ts";
import { poseKey } from "../../protocol/wire/datagrams.ts";
import type { InterestSet } from "../interest/interest-set.ts";
import { writeTilt } from "../snapshot/entries.ts";
import type { Round } from "../snapshot/round.ts";

/** A stop or a jump is repeated in this many rounds, because any one datagram may be lost. */
const REPEATS = 5;

/** For each row: the rounds until which its move and its jump are said, the jump's tick, and its entry's round and span. */
const [MOVED, JUMPED, JUMP_TICK, ENCODED, START, END, NOTE_SIZE] = [0, 1, 2, 3, 4, 5, 6];

/** The entries of datagrams. Each is encoded once a round, and only if a viewer with a channel lists its entity. */
export class Poses {
  readonly #entries = new Writer(4096);
  #notes = new Float64Array(0);
  #round = 0;

  /** Appends those of the viewer's list that are moving or have just stopped. If not all fit, the nearest do. */
  write(out: Writer, round: Round, interestSet: InterestSet): void {
    if (round.number !== this.#round) this.#begin(round);
    const notes = this.#notes;
    const moving = interestSet.rows.filter((row) => this.#note(round, row));
    moving.sort((a, b) => interestSet.squaredDistance(round.table, a) - interestSet.squaredDistance(round.table, b));
    for (const row of moving) {
      const at = row * NOTE_SIZE;
      if (notes[at + ENCODED] !== round.number) this.#encode(round, row);
      const [start, end] = [notes[at + START]!, notes[at + END]!];
      if (out.length + end - start > LIMITS.datagramBytes) return;
      out.raw(this.#entries.buffer, start, end);
    }
  }

  #begin({ number, table }: Round): void {
    this.#round = number;
    this.#entries.length = 0;
    this.#notes = enlarged(this.#notes, table.mirrors.length * NOTE_SIZE);
  }

  /** Records whether the row has moved or jumped, and returns whether its pose should be sent. */
  #note({ changedParts: parts, number, tick }: Round, row: number): boolean {
    const notes = this.#notes;
    const at = row * NOTE_SIZE;
    if (parts[row] !== 0) notes[at + MOVED] = number + REPEATS;
    if (parts[row]! & PART.jump) [notes[at + JUMPED], notes[at + JUMP_TICK]] = [number + REPEATS, tick];
    return notes[at + MOVED]! > number;
  }

  #encode({ table, number, entries }: Round, row: number): void {
    const [out, notes, at] = [this.#entries, this.#notes, row * NOTE_SIZE];
    const mirror = table.mirrors[row]!;
    const tilted = mirror.pitch !== 0 || mirror.roll !== 0;
    const jumped = notes[at + JUMPED]! > number;
    notes[at + ENCODED] = number;
    notes[at + START] = out.length;
    out.uint(poseKey(mirror.id, mirror.portal));
    out.u8((tilted ? PART.tilt : 0) | (jumped ? PART.jump : 0));
    entries.writePose(out, row);
    if (tilted) writeTilt(out, mirror);
    if (jumped) out.uint(notes[at + JUMP_TICK]!);
    notes[at + END] = out.length;
  }
}
