import type { ReplicatedFields } from "../../feed/replicated-fields.ts";
import type { EntityType } from "../../game/catalog.ts";
import type { InterestQuery } from "./interest-query.ts";
import { RecordedState } from "./recorded-state.ts";
import { SEEN_BY, type VisibilityFilters } from "./visibility.ts";

/** A player, as far as `visible` rules need to know. */
export interface ViewerSource {
  readonly id: string;
  readonly type: EntityType;
  /** Its public and private fields. */
  readonly fields: ReplicatedFields;
}

const MIN_SLOTS = 16;
const ANY_DISTANCE = -1;

/** The answers of `visible` rules for one viewer, for the entities that some players may see and others may not. */
export class VisibilityCache {
  /** Whether an answer since the last `filter` depended on the distance. */
  dependsOnDistance = false;
  readonly player: ViewerSource | null;
  /** `argument` is the rules' second argument. Null until a rule needs it. */
  #viewer: { readonly recorded: RecordedState; readonly argument: object } | null = null;
  /**
   * A hash table with linear probing, because a `Map` of objects costs more than most rules. A slot has two numbers: the
   * row plus 1, and twice the row's version plus 1 if the row is hidden.
   */
  #slots = new Int32Array(0);
  /** By slot, the squared distance that the answer is for, or `ANY_DISTANCE`. */
  #distances = new Float64Array(0);
  #usedSlots = 0;

  /** `player` is null for a spectator. */
  constructor(player: ViewerSource | null) {
    this.player = player;
  }

  /** Call it when some of the player's own fields have changed. Returns whether a rule has read one of them. */
  noteOwnChanges(changedFields: readonly unknown[]): boolean {
    if (!this.#viewer?.recorded.hasRead(changedFields)) return false;
    this.#viewer = null;
    this.#clear();
    return true;
  }

  /** Takes the hidden rows out of a query's result. */
  filter(filters: VisibilityFilters, query: InterestQuery): void {
    const { rows, distances, count } = query;
    let needed = 0;
    for (let index = 0; index < count; index++) if (this.#isPerPair(filters, rows[index]!)) needed++;
    if (2 * needed > this.#distances.length) this.#allocate(2 * needed);
    this.dependsOnDistance = false;
    query.count = 0;
    for (let index = 0; index < count; index++) {
      if (!this.hides(filters, rows[index]!, distances[index]!)) query.add(rows[index]!, distances[index]!);
    }
  }

  hides(filters: VisibilityFilters, row: number, squaredDistance: number): boolean {
    if (this.#isPerPair(filters, row)) return this.#lookUp(filters, row, squaredDistance);
    return filters.seenBy[row] === SEEN_BY.nobody;
  }

  /** An answer that is the same for all players may be different for a spectator, which a rule gets as null. */
  #isPerPair(filters: VisibilityFilters, row: number): boolean {
    return this.player ? filters.seenBy[row] === SEEN_BY.some : filters.hasRule(row);
  }

  #lookUp(filters: VisibilityFilters, row: number, squaredDistance: number): boolean {
    if (this.#distances.length === 0) this.#allocate(MIN_SLOTS);
    // A table this full holds many entities that have gone out of range.
    if (4 * this.#usedSlots > 3 * this.#distances.length) this.#clear();
    const slots = this.#slots;
    const distances = this.#distances;
    const mask = distances.length - 1;
    // An odd factor keeps consecutive rows apart, so that they do not form one long run of used slots.
    let slot = Math.imul(row, 0x9e3779b1) & mask;
    while (slots[2 * slot] !== row + 1 && slots[2 * slot] !== 0) slot = (slot + 1) & mask;
    const version = filters.versions[row]! << 1;
    const isNew = slots[2 * slot] === 0;
    const isKnown = !isNew && (slots[2 * slot + 1]! & ~1) === version;
    if (!isKnown || (distances[slot] !== ANY_DISTANCE && distances[slot] !== squaredDistance)) {
      if (isNew) this.#usedSlots++;
      slots[2 * slot] = row + 1;
      slots[2 * slot + 1] = version | Number(filters.hides(row, Math.sqrt(squaredDistance), this.#argument(filters)));
      distances[slot] = filters.readDistance ? squaredDistance : ANY_DISTANCE;
    }
    if (distances[slot] !== ANY_DISTANCE) this.dependsOnDistance = true;
    return (slots[2 * slot + 1]! & 1) === 1;
  }

  #argument({ viewerShapes }: VisibilityFilters): object | null {
    if (!this.player) return null;
    if (!this.#viewer) {
      const { id, type, fields } = this.player;
      const recorded = new RecordedState(viewerShapes[type.index]!, fields);
      this.#viewer = { recorded, argument: Object.freeze({ id, type: type.name, state: recorded.state }) };
    }
    return this.#viewer.argument;
  }

  #allocate(leastSlots: number): void {
    const size = Math.max(MIN_SLOTS, 2 ** Math.ceil(Math.log2(leastSlots)));
    this.#slots = new Int32Array(2 * size);
    this.#distances = new Float64Array(size);
    this.#usedSlots = 0;
  }

  #clear(): void {
    this.#slots.fill(0);
    this.#usedSlots = 0;
  }
}
