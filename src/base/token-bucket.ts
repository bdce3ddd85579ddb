/** A token bucket. It begins full, and may go into debt, since some costs are known only afterwards. */
export class TokenBucket {
  readonly #perMs: number;
  readonly #burst: number;
  #left: number;
  #lastMs = 0;

  constructor(perSecond: number, burst: number) {
    this.#perMs = perSecond / 1000;
    this.#burst = burst;
    this.#left = burst;
  }

  left(steadyMs: number): number {
    this.#left = Math.min(this.#burst, this.#left + (steadyMs - this.#lastMs) * this.#perMs);
    this.#lastMs = steadyMs;
    return this.#left;
  }

  /** Always spends the amount. Returns false if the bucket is then in debt. */
  spend(amount: number, steadyMs: number): boolean {
    this.#left = this.left(steadyMs) - amount;
    return this.#left >= 0;
  }

  /** Spends the amount only if the bucket has it, and returns whether it did. */
  afford(amount: number, steadyMs: number): boolean {
    return this.left(steadyMs) >= amount && this.spend(amount, steadyMs);
  }
}
