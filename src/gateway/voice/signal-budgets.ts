import { LIMITS } from "../../base/limits.ts";
import { TokenBucket } from "../../base/token-bucket.ts";

/** What one connection may still send to each peer. It outlasts calls, so that joining again does not refill it. */
export class SignalBudgets {
  readonly #byPeer = new Map<string, TokenBucket>();

  afford(to: string, text: string, steadyMs: number): boolean {
    let budget = this.#byPeer.get(to);
    if (!budget) {
      // A full bucket is the same as a new one.
      for (const [id, old] of this.#byPeer) if (old.left(steadyMs) >= LIMITS.signalBurstBytes) this.#byPeer.delete(id);
      budget = new TokenBucket(LIMITS.signalBytesPerSecond, LIMITS.signalBurstBytes);
      this.#byPeer.set(to, budget);
    }
    return budget.afford(Math.max(text.length, LIMITS.leastSignalBytes), steadyMs);
  }
}
