/**
 * Whether an originator that holds `held` of a table's `total` may add to it. It may while it holds less than is still
 * free, as with the dynamic thresholds of a switch's shared buffer. So one originator gets at most half of the table,
 * and an originator that holds little finds room for as long as there is any.
 */
export function isWithinShare(limit: number, total: number, held: number): boolean {
  return held < limit - total;
}

/** Counts how much of a bounded table each originator holds, so that one cannot use up everybody's room. */
export class Quota {
  readonly limit: number;
  total = 0;
  readonly #held = new Map<string, number>();
  #largest = "";

  constructor(limit: number) {
    this.limit = limit;
  }

  /** For a table that evicts and never refuses: the originator that holds more than half of the limit, if one does. */
  get overShare(): string | undefined {
    return 2 * this.heldBy(this.#largest) > this.limit ? this.#largest : undefined;
  }

  heldBy(originator: string): number {
    return this.#held.get(originator) ?? 0;
  }

  hasRoom(originator: string): boolean {
    return isWithinShare(this.limit, this.total, this.heldBy(originator));
  }

  /** Adds one if the originator has room for it, and returns whether it did. */
  admit(originator: string): boolean {
    const hasRoom = this.hasRoom(originator);
    if (hasRoom) this.add(originator, 1);
    return hasRoom;
  }

  /** A negative amount gives room back. */
  add(originator: string, amount: number): void {
    if (amount === 0) return;
    const held = this.heldBy(originator) + amount;
    this.total += amount;
    if (held === 0) this.#held.delete(originator);
    else this.#held.set(originator, held);
    if (2 * held > this.limit && held > this.heldBy(this.#largest)) this.#largest = originator;
  }

  absorb(other: Quota): void {
    for (const [originator, held] of other.#held) this.add(originator, held);
  }
}
