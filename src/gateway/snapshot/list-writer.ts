import { enlarged } from "../../base/arrays.ts";
import { Writer } from "../../base/bytes.ts";
import { LIMITS } from "../../base/limits.ts";
import { FLAG } from "../../feed/table.ts";
import { ENTRY, REMOVAL, SECTION } from "../../protocol/wire/constants.ts";
import { writeFields } from "../../protocol/wire/fields.ts";
import type { InterestSet } from "../interest/interest-set.ts";
import { BandwidthBudget } from "./bandwidth-budget.ts";
import { ACTION } from "./entries.ts";
import type { Round } from "./round.ts";

/** This many entities may appear in a frame, however short the bandwidth is. */
const MIN_APPEARANCES = 2;

/** `ListWriter.write` adds this bit to its `SECTION` bits if a listed entity has moved or changed. It is not sent. */
export const LIST_CHANGED = 256;

/** More than any table has rows. */
const ROW_RANGE = 2 ** 24;
/** Squared distances are sorted in this many steps, so that a sort key fits the 53 bits of a number at any view radius. */
const DISTANCE_STEPS = 2 ** 27;

const appearances = new Writer();
let sortKeys = new Float64Array(0);

/** Writes the entries and appearances of one viewer's frames, within the viewer's bandwidth budget. */
export class ListWriter {
  readonly #interestSet: InterestSet;
  readonly #budget = new BandwidthBudget();
  /** The ticks of the rounds that `skipRound` has left out since the last `write`. */
  #skippedTicks = 0;

  constructor(interestSet: InterestSet) {
    this.#interestSet = interestSet;
  }

  reset(bytesPerSecond: number, tickRate: number): void {
    this.#budget.reset(bytesPerSecond, tickRate);
  }

  /** Leaves the round out and returns true, unless a listed entity has an update. */
  skipRound({ hasUpdates, entries: { actions }, spanTicks }: Round): boolean {
    if (hasUpdates) for (const row of this.#interestSet.rows) if (actions[row]! >= ACTION.remove) return false;
    this.#skippedTicks += spanTicks;
    return true;
  }

  /**
   * Returns the `SECTION` bits that it has written. `mark` is the result of `InterestSet.update`. With
   * `listAll`, every visible entity appears in this frame, whatever the budget says.
   */
  write(out: Writer, round: Round, mark: number, isStill: boolean, listAll: boolean): number {
    const start = out.length;
    const ticks = round.spanTicks + this.#skippedTicks;
    const actions = this.#budget.actionsFor(round, this.#interestSet, mark, isStill, ticks);
    let sections = this.#writeEntries(out, round, actions, mark) ? LIST_CHANGED : 0;
    if (mark !== 0) sections |= this.#writeAppearances(out, round, listAll);
    this.#skippedTicks = 0;
    this.#budget.spend(sections === 0 ? 0 : out.length - start, ticks);
    return sections;
  }

  /** Also takes the removed rows out of the list. Returns whether any entity has moved or changed. */
  #writeEntries(out: Writer, round: Round, actions: Uint8Array, mark: number): boolean {
    const { entries, marks } = round;
    const { rows } = this.#interestSet;
    let kept = 0;
    let unchanged = 0;
    let activity = 0;
    if (round.spanTicks > 1 && rows.length > 0) {
      out.u8(ENTRY.gap);
      out.uint(round.spanTicks - 1);
    }
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index]!;
      const action = mark !== 0 && marks[row] !== mark ? ACTION.remove : actions[row]!;
      activity |= action;
      if (action !== ACTION.remove) rows[kept++] = row;
      if (action < ACTION.remove) {
        unchanged++;
        continue;
      }
      writeUnchanged(out, unchanged);
      unchanged = 0;
      if (action === ACTION.remove) this.#writeRemoval(out, round, row, actions !== entries.actions);
      else entries.write(out, row, action);
    }
    writeUnchanged(out, unchanged);
    if (kept < rows.length) rows.length = kept;
    return activity !== ACTION.resting;
  }

  /** An entity that became hidden in its last tick reveals neither its last fields nor why it was removed. */
  #writeRemoval(out: Writer, round: Round, row: number, mayHaveMissedFields: boolean): void {
    const { table } = round;
    const [flags, mirror] = [table.flags[row]!, table.mirrors[row]!];
    const hasLastChanges = flags & FLAG.gone && flags & (FLAG.despawned | FLAG.fields);
    const interestSet = this.#interestSet;
    const reveals = hasLastChanges && !interestSet.isHidden(round, row, interestSet.squaredDistance(table, row));
    const fields = reveals && (mayHaveMissedFields ? mirror.fields.whole() : mirror.fields.changes);
    out.u8(ENTRY.remove);
    out.u8((reveals && flags & FLAG.despawned ? REMOVAL.despawned : 0) | (fields ? REMOVAL.fields : 0));
    if (fields) writeFields(out, fields);
  }

  /** Players appear first, and the nearest of each kind. Those that do not fit wait for a later frame. */
  #writeAppearances(out: Writer, round: Round, listAll: boolean): number {
    const { entries } = round;
    const interestSet = this.#interestSet;
    const { credit } = this.#budget;
    if (interestSet.newRows.length === 0) {
      interestSet.hasBacklog = false;
      return 0;
    }
    const rows = inOrderOfAppearance(interestSet, round);
    const most = listAll ? rows.length : Math.min(rows.length, LIMITS.appearancesPerFrame);
    let count = 0;
    appearances.length = 0;
    while (count < most && (listAll || count < MIN_APPEARANCES || appearances.length < credit)) {
      const row = (rows[count++]! % ROW_RANGE) | 0;
      entries.write(appearances, row, ACTION.appear);
      interestSet.rows.push(row);
    }
    interestSet.hasBacklog = count < rows.length && appearances.length < credit;
    interestSet.waiting += rows.length - count;
    out.uint(count);
    out.raw(appearances.buffer, 0, appearances.length);
    return SECTION.appear;
  }
}

/** Each result is a new row plus a multiple of `ROW_RANGE`. Sorting numbers is several times faster than comparing rows. */
function inOrderOfAppearance(interestSet: InterestSet, { table, isPlayer }: Round): Float64Array {
  const { newRows, squaredRadius } = interestSet;
  sortKeys = enlarged(sortKeys, newRows.length);
  for (let index = 0; index < newRows.length; index++) {
    const row = newRows[index]!;
    const share = interestSet.squaredDistance(table, row) / (squaredRadius + 1);
    sortKeys[index] = Math.floor((1 - isPlayer[row]! + share) * DISTANCE_STEPS) * ROW_RANGE + row;
  }
  return sortKeys.subarray(0, newRows.length).sort();
}

function writeUnchanged(out: Writer, count: number): void {
  if (count === 1) out.u8(ENTRY.unchanged);
  if (count <= 1) return;
  out.u8(ENTRY.skip);
  out.uint(count);
}
