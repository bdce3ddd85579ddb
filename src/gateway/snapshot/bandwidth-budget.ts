import { enlarged } from "../../base/arrays.ts";
import { FLAG } from "../../feed/table.ts";
import { COASTS, type Entries, GONE, NEWS, STILL, SYNC, SYNC_FIELDS } from "./entries.ts";
import type { Round } from "./round.ts";

/** A viewer may save up this much of its budget, for a first view or a sudden crowd. */
const SAVINGS_SECONDS = 2;
/** A sync costs as much as this many ticks of a walker who is in step, so nothing is gained by a shorter wait. */
const SHORTEST_WAIT = 12;
const LONGEST_WAIT = 60;
/** Priority is half at this part of the view's radius, and falls with the square of the distance. */
const NEAR = 1 / 8;
/** At the first of these nobody has to wait, and at the second all but the very nearest do. */
const LOWEST_BAR = SHORTEST_WAIT / (1 + NEAR ** -2);
const HIGHEST_BAR = 0.8 * SHORTEST_WAIT;

interface Views {
  readonly lists: { rows(viewer: number): Int32Array };
  remoteness(round: Round, viewer: number, row: number): number;
  entriesOf(round: Round, viewer: number): Entries;
  ticksOf(round: Round, viewer: number): number;
}

let codes = new Int32Array(0);

/**
 * Keeps one viewer within its bandwidth. While that is short, an entity of low priority falls out of step: its client
 * carries it straight on, and it gathers its priority tick by tick until that reaches the bar and it is sent whole.
 */
export class BandwidthBudget {
  /** Bytes that may still be spent. These are whole numbers, which need no box of their own on the heap. */
  credit = 0;
  #perRound = 0;
  #savings = 0;
  /** 0 while there is enough. */
  #bar = 0;
  /** By place in the viewer's list: the priority gathered, negative if fields were missed too, and 0 while in step. */
  readonly #debts: number[] = [];
  #owing = false;

  reset(bytesPerSecond: number, tickRate: number): void {
    this.#perRound = Math.floor(bytesPerSecond / tickRate);
    this.credit = this.#savings = Math.floor(bytesPerSecond * SAVINGS_SECONDS);
    this.#debts.length = 0;
    this.#owing = false;
  }

  /**
   * The viewer's own codes for this round, by row. Under strain the far ones wait for a viewer that is `still`, which may
   * then need no frame. For any other, waiting would only add work.
   */
  codesFor(round: Round, mark: number, still: boolean, views: Views, viewer: number): Int32Array {
    const strained = round.strain > 0 && still;
    const bar = Math.max(this.#bar, strained ? (round.strain * HIGHEST_BAR) / 8 : 0);
    const entries = views.entriesOf(round, viewer);
    const shared = entries.codes;
    if (bar === 0 && !this.#owing) return shared;
    const { marks, table, importance } = round;
    const ticks = views.ticksOf(round, viewer);
    const [debts, list] = [this.#debts, views.lists.rows(viewer)];
    // A client that reckons would stop at a key tick that brought no frame.
    const waiting = strained && !(round.isKey && entries === round.reckoned) ? STILL : COASTS | STILL;
    let kept = 0;
    let owing = false;
    codes = enlarged(codes, table.mirrors.length);
    for (let index = 0; index < list.length; index++) {
      const row = list[index]!;
      let code = mark !== 0 && marks[row] !== mark ? GONE : shared[row]!;
      let debt = index < debts.length ? debts[index]! : 0;
      if (code !== GONE && (debt !== 0 || code & NEWS)) {
        // One that has stopped needs only one more word, and its client is carrying it ever farther off.
        const least = bar / (code & NEWS ? LONGEST_WAIT : SHORTEST_WAIT);
        const priority = Math.max(importance[row]! / (1 + views.remoteness(round, viewer, row) / (NEAR * NEAR)), least);
        if (debt !== 0 || priority * SHORTEST_WAIT < bar) {
          const fields = debt < 0 || (table.flags[row]! & FLAG.fields) !== 0;
          // Those that fall out of step together should not all come due together, unless that saves frames.
          const gathered = (Math.abs(debt) || (bar * (row % 8)) / 64) + priority * ticks;
          const due = (gathered >= bar && (!strained || mark !== 0)) || priority * SHORTEST_WAIT >= 2 * bar;
          code = due ? (fields ? SYNC_FIELDS : SYNC) : waiting;
          debt = due ? 0 : fields ? -gathered : gathered;
          owing ||= !due;
        }
      }
      codes[row] = code;
      if (code !== GONE) debts[kept++] = debt;
    }
    if (debts.length > kept) debts.length = kept;
    this.#owing = owing;
    return codes;
  }

  /** While it is saving all that it may, spending no more than this for each tick changes nothing here. Otherwise -1. */
  get spare(): number {
    return this.#bar === 0 && !this.#owing && this.credit === this.#savings ? this.#perRound : -1;
  }

  /** For the end of each round. */
  spend(spent: number, ticks: number): void {
    const bytes = spent / ticks;
    this.credit = Math.min(this.credit + this.#perRound * ticks - spent, this.#savings);
    // The other half is kept for those who come into view.
    if (this.credit < this.#savings / 2)
      this.#bar = Math.min(HIGHEST_BAR, Math.max(LOWEST_BAR, this.#bar) * (bytes > this.#perRound ? 1.15 : 1));
    else if (this.#bar > 0 && bytes < this.#perRound) this.#bar = this.#bar > LOWEST_BAR ? this.#bar * 0.99 : 0;
    this.credit = Math.max(this.credit, -this.#savings);
  }
}
