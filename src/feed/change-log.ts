import { enlarged } from "../base/arrays.ts";
import { Writer } from "../base/bytes.ts";

/** What the log keeps in a cell: its place among those that have changed, or -1. */
export interface Logged {
  place: number;
}

/** The operations of one tick, in the order in which they happened, and the cell of each. */
export class ChangeLog<Cell extends Logged> {
  readonly #bytes = new Writer(4096);
  readonly #changed: Cell[] = [];
  /** For each run of operations in one cell: where it starts, and the cell's place. */
  #runs = new Int32Array(0);
  #runsLength = 0;
  #lastPlace = -1;
  #wanted = new Uint8Array(0);

  /** Returns where to write the cell's next operation. */
  in(cell: Cell): Writer {
    if (cell.place < 0) cell.place = this.#changed.push(cell) - 1;
    if (cell.place === this.#lastPlace) return this.#bytes;
    if (this.#runsLength === this.#runs.length) this.#runs = enlarged(this.#runs, this.#runsLength + 2);
    this.#runs[this.#runsLength++] = this.#bytes.length;
    this.#runs[this.#runsLength++] = this.#lastPlace = cell.place;
    return this.#bytes;
  }

  /** Appends the operations of those cells, or of all. */
  copy(out: Writer, cells: ReadonlySet<Cell> | null): void {
    const { buffer, length } = this.#bytes;
    const count = cells ? this.#select(cells) : this.#changed.length;
    if (count === 0) return;
    const runs = this.#runs;
    const wanted = this.#wanted;
    let start = 0;
    for (let at = 0; count < this.#changed.length && at < this.#runsLength; at += 2) {
      if (wanted[runs[at + 1]!] === 1) continue;
      if (runs[at]! > start) out.raw(buffer, start, runs[at]);
      start = at + 2 < this.#runsLength ? runs[at + 2]! : length;
    }
    out.raw(buffer, start, length);
  }

  /** Begins again, and gives the cells that had changed. */
  clear(): Cell[] {
    for (const cell of this.#changed) cell.place = -1;
    this.#bytes.length = this.#runsLength = 0;
    this.#lastPlace = -1;
    return this.#changed.splice(0);
  }

  /** Returns how many of them have changed. */
  #select(cells: ReadonlySet<Cell>): number {
    const changed = this.#changed;
    this.#wanted = enlarged(this.#wanted, changed.length);
    let count = 0;
    for (let place = 0; place < changed.length; place++) {
      const wanted = Number(cells.has(changed[place]!));
      this.#wanted[place] = wanted;
      count += wanted;
    }
    return count;
  }
}
