import { TIMES } from "../../base/limits.ts";
import type { WatchedCell } from "../../feed/mirror.ts";
import { boxesMeet, grow } from "../../geometry/shapes.ts";
import { reachOf } from "../extent.ts";
import type { Region } from "../region.ts";

/**
 * The wait of a region that has just been claimed, until its worker has mirrors of what lies over its borders. Until
 * then a query would miss entities, and a projectile would fly through them.
 */
export class WarmUp {
  /** It lasts for at least a tick, in which the region's own entities are published, and for at most about a second. */
  isOver = false;
  readonly #region: Region;
  readonly #watched: readonly WatchedCell[];
  #hadNeighbours = false;

  constructor(region: Region, watched: readonly WatchedCell[]) {
    this.#region = region;
    this.#watched = watched;
  }

  /** Call it at the start of each tick. */
  update(): void {
    if (this.isOver) return;
    const { context, age } = this.#region;
    const isLate = (age - 1) * context.rules.catalog.tickMs >= TIMES.pollMs;
    // A neighbour publishes its entities within a tick of the heartbeat that tells of its claim.
    this.isOver = isLate || (this.#hadNeighbours && context.isFed(this.#watched));
    this.#hadNeighbours = this.#expectedNeighbours().filter((id) => !context.reach(id)).length === 0;
  }

  /** The regions that may be moving together with this one, and those that its players are waking. */
  #expectedNeighbours(): string[] {
    const { id, context, space, square, players, running } = this.#region;
    if (!running) return [];
    const radius = Math.min(space.queryRadius, space.viewRadius);
    const surroundings = Array.from(players, ({ body: { x, y } }) =>
      grow({ minX: x, minY: y, maxX: x, maxY: y }, radius),
    );
    return space.grid.idsIn(reachOf(space, square)).filter((other) => {
      if (other === id) return false;
      const { box } = context.rules.atlas.region(other).square;
      return context.wasJustHeld(other) || surroundings.some((around) => boxesMeet(around, box));
    });
  }
}
