import { LIMITS } from "../base/limits.ts";
import { refuse } from "./files.ts";

export const MAX_METRES = LIMITS.coordinateMetres;
/** The most plants of one kind in one zone. */
export const MAX_PLANTS = 1_000_000;

/** Keeps totals over all the files that are read together, since small files can multiply one another. */
export class Budget<What extends string> {
  readonly #totals: Readonly<Record<What, number>>;
  readonly #left: Record<What, number>;

  constructor(totals: Readonly<Record<What, number>>) {
    this.#totals = totals;
    this.#left = { ...totals };
  }

  spend(what: What, amount: number, place: string): void {
    this.#left[what] -= amount;
    if (this.#left[what] < 0) refuse(place, `more than ${this.#totals[what]} ${what} in all, which is the limit`);
  }
}
