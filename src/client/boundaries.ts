import type { Position } from "../geometry/spheres.ts";
import { sameValue } from "../schema/field.ts";
import type { Boundary } from "../space/boundaries/boundary.ts";
import { visibleWallOf, type WallSight, warns } from "../space/boundaries/visibility.ts";
import { eachOf, Listeners } from "./listeners.ts";
import type { BoundaryDetails } from "./types.ts";

/** The boundaries that apply to the player. Warnings and walls follow from where it is, so the server sends neither. */
export class Boundaries {
  list: readonly BoundaryDetails[] = [];
  readonly #drawnAt: () => Readonly<Position>;
  readonly #warning = new Set<BoundaryDetails>();
  readonly #started = new Listeners<[BoundaryDetails]>();
  readonly #ended = new Listeners<[BoundaryDetails]>();
  #given: readonly Boundary[] = [];

  constructor(drawnAt: () => Readonly<Position>) {
    this.#drawnAt = drawnAt;
  }

  set(given: readonly Boundary[]): void {
    if (sameValue(given, this.#given)) return;
    const drawnAt = this.#drawnAt;
    this.#given = given;
    this.list = given.map((boundary) => ({
      ...boundary,
      get wall(): WallSight | null {
        return visibleWallOf(given, boundary, drawnAt());
      },
    }));
  }

  /** Ends warnings, and then starts others. */
  check(at: Readonly<Position>): void {
    if (this.list.length + this.#warning.size === 0) return;
    const due = this.list.filter((_, index) => warns(this.#given, this.#given[index]!, at));
    for (const boundary of this.#warning) {
      if (!due.includes(boundary) && this.#warning.delete(boundary)) this.#ended.call(boundary);
    }
    for (const boundary of due) {
      if (this.#warning.size < this.#warning.add(boundary).size) this.#started.call(boundary);
    }
  }

  eachWarning(start: (boundary: BoundaryDetails) => unknown): () => void {
    return eachOf(this.#warning, this.#started, this.#ended, start);
  }
}
