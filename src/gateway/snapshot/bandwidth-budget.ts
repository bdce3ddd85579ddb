import { enlarged } from "../../base/arrays.ts";
import type { InterestSet } from "../interest/interest-set.ts";
import { ACTION } from "./entries.ts";
import type { Round } from "./round.ts";

/** A viewer may save up this much of its budget, for its first frame or a sudden crowd. */
const SAVINGS_SECONDS = 2;
/** A resync costs about as many bytes as this many ticks of updates, so deferring for less would save nothing. */
const MIN_DEFERRAL_TICKS = 12;
const MAX_DEFERRAL_TICKS = 60;
/** An entity's priority is halved at this fraction of the view radius, and falls with the square of the distance. */
const NEAR = 1 / 8;
/** At the lowest priority threshold no entity is deferred. At the highest, all but the very nearest are. */
const MIN_THRESHOLD = MIN_DEFERRAL_TICKS / (1 + NEAR ** -2);
const MAX_THRESHOLD = 0.8 * MIN_DEFERRAL_TICKS;

/** Viewers are written one after another, so they share one result buffer. */
let actions = new Uint8Array(0);

/**
 * Keeps one viewer within its bandwidth, with a priority accumulator. While bandwidth is short, the updates of an entity
 * with low priority are left out, and the client goes on extrapolating it. The entity accumulates its priority on each
 * tick, and is resynced when the sum reaches the threshold.
 */
export class BandwidthBudget {
  /** Bytes that may still be spent. */
  credit = 0;
  #bytesPerTick = 0;
  #maxCredit = 0;
  /** 0 while there is enough bandwidth. */
  #threshold = 0;
  /** By list position: 0 if the entity is up to date, or else its accumulated priority. */
  #accumulated = new Float64Array(0);
  /** By list position, the `CHANGED` bits of the updates that were left out. */
  #missed = new Uint8Array(0);
  #hasDeferred = false;

  reset(bytesPerSecond: number, tickRate: number): void {
    this.#bytesPerTick = Math.floor(bytesPerSecond / tickRate);
    this.credit = this.#maxCredit = Math.floor(bytesPerSecond * SAVINGS_SECONDS);
    this.#accumulated.fill(0);
    this.#missed.fill(0);
    this.#hasDeferred = false;
  }

  /**
   * This viewer's `ACTION` for each row that it lists. `mark` is the result of `InterestSet.update`.
   *
   * An overloaded gateway also defers distant entities for a viewer that `isStill`, which may then need no frame at all.
   * A moving viewer needs a frame anyway, so deferring would only add work.
   */
  actionsFor(round: Round, interestSet: InterestSet, mark: number, isStill: boolean, ticks: number): Uint8Array {
    const shedding = round.overload > 0 && isStill;
    const threshold = Math.max(this.#threshold, shedding ? (round.overload * MAX_THRESHOLD) / 8 : 0);
    const shared = round.entries.actions;
    if (threshold === 0 && !this.#hasDeferred) return shared;
    const { marks, table, importance } = round;
    const { rows, squaredRadius } = interestSet;
    const { changes } = round.entries;
    this.#accumulated = enlarged(this.#accumulated, rows.length);
    this.#missed = enlarged(this.#missed, rows.length);
    const accumulated = this.#accumulated;
    const missedByIndex = this.#missed;
    // A client stops extrapolating at a key tick that brings no frame, so a key tick's frame is never shed.
    const deferred = shedding && !round.isKey ? ACTION.resting : ACTION.extrapolated;
    let kept = 0;
    this.#hasDeferred = false;
    actions = enlarged(actions, table.mirrors.length);
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index]!;
      let action = mark !== 0 && marks[row] !== mark ? ACTION.remove : shared[row]!;
      let sum = accumulated[index]!;
      let missed = missedByIndex[index]!;
      if (action !== ACTION.remove && (sum !== 0 || action === ACTION.update)) {
        // An entity with no more updates may have stopped, while the client extrapolates it ever farther off.
        const minimum = threshold / (action === ACTION.update ? MAX_DEFERRAL_TICKS : MIN_DEFERRAL_TICKS);
        const remoteness = interestSet.squaredDistance(table, row) / squaredRadius;
        const priority = Math.max(importance[row]! / (1 + remoteness / (NEAR * NEAR)), minimum);
        if (sum !== 0 || priority * MIN_DEFERRAL_TICKS < threshold) {
          if (action === ACTION.update) missed |= changes[row]!;
          // Sums start at different values, so that entities that are deferred together are not all resynced together.
          const total = (sum || (threshold * (row % 8)) / 64) + priority * ticks;
          // While shedding, resyncs wait for a round with a query, so that they share one frame.
          const due =
            (total >= threshold && (!shedding || mark !== 0)) || priority * MIN_DEFERRAL_TICKS >= 2 * threshold;
          action = due ? ACTION.update + missed : deferred;
          sum = due ? 0 : total;
          if (due) missed = 0;
          this.#hasDeferred ||= !due;
        }
      }
      actions[row] = action;
      if (action === ACTION.remove) continue;
      accumulated[kept] = sum;
      missedByIndex[kept++] = missed;
    }
    accumulated.fill(0, kept, rows.length);
    missedByIndex.fill(0, kept, rows.length);
    return actions;
  }

  /** Records the bytes that were sent for this many ticks, and adjusts the threshold. */
  spend(bytes: number, ticks: number): void {
    const rate = bytes / ticks;
    this.credit = Math.min(this.credit + this.#bytesPerTick * ticks - bytes, this.#maxCredit);
    // Half of the credit is reserved for entities that come into view.
    if (this.credit < this.#maxCredit / 2) {
      const growth = rate > this.#bytesPerTick ? 1.15 : 1;
      this.#threshold = Math.min(MAX_THRESHOLD, Math.max(MIN_THRESHOLD, this.#threshold) * growth);
    } else if (rate < this.#bytesPerTick) {
      this.#threshold = this.#threshold > MIN_THRESHOLD ? this.#threshold * 0.99 : 0;
    }
    this.credit = Math.max(this.credit, -this.#maxCredit);
  }
}
