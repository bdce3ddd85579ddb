import { TIMES } from "../../base/limits.ts";
import type { WatchedCell } from "../../feed/mirror.ts";
import { type Box, grow, type Point } from "../../geometry/shapes.ts";
import type { Grid } from "../../space/grid/grid.ts";
import type { Region } from "../region.ts";

interface Neighbour {
  readonly id: string;
  readonly box: Box;
  /** When it was last found to have no holder. */
  missingMs: number;
}

/**
 * Where a region can be sure that it has a mirror of every solid. A solid without a mirror would let entities through,
 * so the entities that solids block do not move anywhere else.
 */
export class Coverage {
  readonly #region: Region;
  readonly #watched: readonly WatchedCell[];
  /** Every solid that touches this box is in a watched cell. */
  readonly #box: Box;
  #fedMs = -Infinity;
  #grid: Grid | null = null;
  #neighbours: readonly Neighbour[] = [];

  constructor(region: Region, watched: readonly WatchedCell[]) {
    const { space, stray } = region;
    this.#region = region;
    this.#watched = watched;
    this.#box = grow(stray, space.queryRadius + space.strayMetres);
  }

  /** Call it at the start of each tick. */
  update(): void {
    const { context, steadyMs, warmUp } = this.#region;
    if (warmUp.isOver && context.isFed(this.#watched)) this.#fedMs = steadyMs;
  }

  /** The mirrors of a feed that has ended stay for longer than this, so a short break stops nobody. */
  get isFed(): boolean {
    return this.#region.steadyMs - this.#fedMs < TIMES.pollMs;
  }

  /** The share of a move that may be made. `reach` is how far from a solid's position the mover can touch it. */
  allowed(from: Point, dx: number, dy: number, reach: number): number {
    const { x, y } = from;
    const metres = Math.sqrt(dx * dx + dy * dy);
    const { square, space } = this.#region;
    const near = metres + reach + space.grid.margin;
    if (outside(square.box, x, y) < -near) return 1;
    // A worker that is heard again after a partition holds its regions at once, but its solids come only with its feed.
    if (this.#fedMs !== this.#region.steadyMs) return 0;
    for (const neighbour of this.#currentNeighbours()) {
      const gap = outside(neighbour.box, x, y);
      // A solid reaches out of its region, so even a move away from the border can meet one.
      const isLeaving = gap >= near - metres && outside(neighbour.box, x + dx, y + dy) > gap;
      if (gap < near && !isLeaving && !this.#isAwake(neighbour)) return 0;
    }
    return Math.min(1, Math.max(0, -outside(this.#box, x, y)) / metres || 0);
  }

  /** This also wakes a region that sleeps. A region that is only moving to another worker keeps its mirrors. */
  #isAwake(neighbour: Neighbour): boolean {
    const { context, steadyMs } = this.#region;
    if (!context.reach(neighbour.id) && !context.wasJustHeld(neighbour.id)) neighbour.missingMs = steadyMs;
    // Its entities are published a few ticks after its claim.
    return steadyMs - neighbour.missingMs > Math.max(TIMES.retryMs, 3 * context.rules.catalog.tickMs);
  }

  #currentNeighbours(): readonly Neighbour[] {
    const { id: own, space, context } = this.#region;
    if (this.#grid === space.grid) return this.#neighbours;
    this.#grid = space.grid;
    const ids = space.grid.idsIn(this.#box).filter((id) => id !== own);
    this.#neighbours = ids.map((id) => ({ id, box: context.rules.atlas.region(id).square.box, missingMs: -Infinity }));
    return this.#neighbours;
  }
}

/** How far a point is outside a box, along the axis where that is most. Inside the box it is negative. */
function outside({ minX, minY, maxX, maxY }: Box, x: number, y: number): number {
  return Math.max(minX - x, x - maxX, minY - y, y - maxY);
}
