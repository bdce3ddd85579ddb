import type { Id } from "../base/ids.ts";
import type { CapacityRecord } from "../protocol/rows/rows.ts";
import type { Capacity } from "../space/zones/access.ts";

/** How many holders each poll checks, for departures whose announcement was lost. */
const HOLDERS_PER_POLL = 16;

/**
 * What a member remembers of a capacity that it has found full, so that those who wait cost the store nothing. This only
 * ever turns players away. A place is still granted by a commit alone.
 */
export class FullCapacity {
  /** When a player was last turned away, by the steady clock. */
  deniedMs = -Infinity;
  /** The players who have been told to ask the store, and have no answer yet. */
  applicants = 0;
  /** How often it has been given the capacity's row. */
  updates = 0;
  /** The holders that seem to have left, each with a number that says when that was learned. */
  readonly #vacated = new Map<Id, number>();
  #vacancies = 0;
  #space: string | null = null;
  #holders = new Set<Id>();
  #nextToPoll = 0;

  update({ space, holders }: CapacityRecord): void {
    this.updates++;
    this.#space = space;
    this.#holders = new Set(holders);
    for (const id of this.#vacated.keys()) if (!this.#holders.has(id)) this.#vacated.delete(id);
  }

  /** Before the first `update`, the holders are being checked, and that check may be older than this news. */
  vacate(id: Id): void {
    if (this.#space === null || this.#holders.has(id)) this.#vacated.set(id, ++this.#vacancies);
  }

  hasVacated(id: Id): boolean {
    return this.#vacated.has(id);
  }

  /** Call it before holders' rows are read, and give the result to what it returns. A later announcement still counts. */
  beginCheck(): (live: readonly Id[], gone: Iterable<Id>) => void {
    const known = this.#vacancies;
    return (live, gone) => {
      for (const id of live) if ((this.#vacated.get(id) ?? 0) <= known) this.#vacated.delete(id);
      for (const id of gone) this.vacate(id);
    };
  }

  /** Lets one player ask for each place that seems free, so that a vacancy does not make everybody write. */
  mayApply({ capacity, only }: Capacity, id: Id, steadyMs: number): boolean {
    if (this.#space === null || (only ?? this.#space) !== this.#space) return true;
    if (!this.#holders.has(id) && this.#holders.size - this.#vacated.size + this.applicants >= capacity) {
      this.deniedMs = steadyMs;
      return false;
    }
    this.applicants++;
    return true;
  }

  /** The next few of the holders, in turn. */
  nextToPoll(holders: readonly Id[]): Id[] {
    const first = this.#nextToPoll < holders.length ? this.#nextToPoll : 0;
    this.#nextToPoll = first + HOLDERS_PER_POLL;
    return holders.slice(first, this.#nextToPoll);
  }
}
