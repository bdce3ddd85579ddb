import { enlarged } from "../../base/arrays.ts";
import type { InterestSet } from "../interest/interest-set.ts";
import { ACTION, CHANGED } from "./entries.ts";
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
/** Priorities are worked out once in this many ticks. In between, each entity stays deferred or not, as it was. */
const REVIEW_TICKS = 4;

/** An entity's status has the `CHANGED` bits that the client has missed, and above them those that are being deferred. */
const MISSED = CHANGED.pose | CHANGED.fields;
const DEFERRING_SHIFT = 2;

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
  /** By list position: the status, and the priority that has accumulated since the first missed update. */
  #statuses = new Uint8Array(0);
  #accumulated = new Float64Array(0);
  /** How many of the list's entities have a status. The others have appeared since. */
  #knownCount = 0;
  #ticksSinceReview = 0;
  /** Some entity has a status other than 0. */
  #isDeferring = false;
  #hasRemovals = false;

  reset(bytesPerSecond: number, tickRate: number): void {
    this.#bytesPerTick = Math.floor(bytesPerSecond / tickRate);
    this.credit = this.#maxCredit = Math.floor(bytesPerSecond * SAVINGS_SECONDS);
    this.#knownCount = 0;
    this.#isDeferring = false;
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
    if (threshold === 0 && !this.#isDeferring) {
      this.#knownCount = 0;
      return round.entries.actions;
    }
    const { rows } = interestSet;
    actions = enlarged(actions, round.table.mirrors.length);
    this.#statuses = enlarged(this.#statuses, rows.length).fill(0, this.#knownCount, rows.length);
    this.#accumulated = enlarged(this.#accumulated, rows.length).fill(0, this.#knownCount, rows.length);
    // A client stops extrapolating at a key tick that brings no frame, so a key tick's frame is never shed.
    const changes = this.#defer(round, rows, mark, shedding && !round.isKey ? ACTION.resting : ACTION.extrapolated);
    this.#ticksSinceReview += ticks;
    // While shedding, resyncs wait for a round with a query, so that they share one frame.
    const mayResync = !shedding || mark !== 0;
    if (this.#ticksSinceReview >= REVIEW_TICKS || changes & CHANGED.jump || (shedding && mayResync)) {
      this.#isDeferring = false;
      this.#review(round, interestSet, 0, threshold, mayResync);
      this.#ticksSinceReview = 0;
    } else this.#review(round, interestSet, this.#knownCount, threshold, mayResync);
    this.#dropRemoved(rows);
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

  /**
   * Sets each listed row's action, which is `deferred` once the client has missed an update. Returns the `CHANGED` bits
   * of all the rows. Which rows are deferred cannot be predicted, so the loop uses a mask in place of a branch.
   */
  #defer({ marks, entries }: Round, rows: readonly number[], mark: number, deferred: number): number {
    const { actions: shared, changes } = entries;
    const [statuses, result] = [this.#statuses, actions];
    let allChanges = 0;
    let removals = 0;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index]!;
      const action = shared[row]!;
      const status = statuses[index]! | (changes[row]! & (statuses[index]! >> DEFERRING_SHIFT));
      const upToDate = ((status & MISSED) - 1) >> 31;
      statuses[index] = status;
      result[row] = (action & upToDate) | (deferred & ~upToDate);
      allChanges |= changes[row]!;
      if (action === ACTION.remove || (mark !== 0 && marks[row] !== mark)) {
        result[row] = ACTION.remove;
        removals++;
      }
    }
    this.#hasRemovals = removals > 0;
    return allChanges;
  }

  /** Decides which entities to defer, from the list position `first` on, and resyncs those that are due. */
  #review(round: Round, interestSet: InterestSet, first: number, threshold: number, mayResync: boolean): void {
    const { table, importance } = round;
    const { changes } = round.entries;
    const { rows, squaredRadius } = interestSet;
    const [statuses, accumulated, ticks] = [this.#statuses, this.#accumulated, this.#ticksSinceReview];
    const perSquareMetre = 1 / (squaredRadius * NEAR * NEAR);
    let allStatuses = 0;
    for (let index = first; index < rows.length; index++) {
      const row = rows[index]!;
      const priority = importance[row]! / (1 + interestSet.squaredDistance(table, row) * perSquareMetre);
      let missed = statuses[index]! & MISSED;
      if (missed !== 0 && actions[row] !== ACTION.remove) {
        // An entity with no more updates may have stopped, while the client extrapolates it ever farther off.
        const minimum = threshold / (changes[row] === 0 ? MIN_DEFERRAL_TICKS : MAX_DEFERRAL_TICKS);
        // Sums start at different values, so that entities that are deferred together are not all resynced together.
        const total = (accumulated[index]! || (threshold * (row % 8)) / 64) + Math.max(priority, minimum) * ticks;
        const isDue = (total >= threshold && mayResync) || priority * MIN_DEFERRAL_TICKS >= 2 * threshold;
        accumulated[index] = isDue ? 0 : total;
        if (isDue) {
          actions[row] = ACTION.update + missed;
          missed = 0;
        }
      }
      // After one missed update the later ones make no sense, so they are left out too until the resync.
      const defers = missed !== 0 || priority * MIN_DEFERRAL_TICKS < threshold;
      statuses[index] = defers ? missed | (MISSED << DEFERRING_SHIFT) : 0;
      allStatuses |= statuses[index]!;
    }
    this.#isDeferring ||= allStatuses !== 0;
  }

  /** Keeps the list positions in step with the list, from which `ListWriter` is about to take the removed rows. */
  #dropRemoved(rows: readonly number[]): void {
    this.#knownCount = rows.length;
    if (!this.#hasRemovals) return;
    const [statuses, accumulated] = [this.#statuses, this.#accumulated];
    let kept = 0;
    for (let index = 0; index < rows.length; index++) {
      statuses[kept] = statuses[index]!;
      accumulated[kept] = accumulated[index]!;
      kept += Number(actions[rows[index]!] !== ACTION.remove);
    }
    this.#knownCount = kept;
  }
}
