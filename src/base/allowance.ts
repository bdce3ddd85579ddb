/** A token bucket. It begins full, and may go into debt, since some costs are known only afterwards. */
export class Allowance {
  readonly #perMs: number;
  readonly #burst: number;
  #left: number;
  #lastMs = 0;

  constructor(perSecond: number, burst: number) {
    this.#perMs = perSecond / 1000;
    this.#burst = burst;
    this.#left = burst;
  }

  left(nowMs: number): number {
    this.#left = Math.min(this.#burst, this.#left + (nowMs - this.#lastMs) * this.#perMs);
    this.#lastMs = nowMs;
    return this.#left;
  }

  /** Gives false if that has left it in debt. */
  spend(amount: number, nowMs: number): boolean {
    this.#left = this.left(nowMs) - amount;
    return this.#left >= 0;
  }

  /** Spends only what it has. */
  afford(amount: number, nowMs: number): boolean {
    return this.left(nowMs) >= amount && this.spend(amount, nowMs);
  }
}
