import { TIMES } from "../../base/limits.ts";
import type { WatchedCell } from "../../feed/mirror.ts";
import { type Box, grow, type Point } from "../../geometry/shapes.ts";
import type { Grid } from "../../space/grid/grid.ts";
import type { Region } from "../region.ts";

interface Source {
  readonly id: string;
  readonly box: Box;
  /** When this worker last had a mirror of each of that region's solids. */
  mirroredMs: number;
}

/**
 * Where a region can be sure that it has a mirror of every solid. A solid without a mirror would let entities through,
 * so the entities that solids block do not move anywhere else.
 *
 * That a region has a holder proves nothing, since heartbeats and feeds arrive apart. So each feed names the regions
 * whose solids it carries.
 */
export class Coverage {
  readonly #region: Region;
  readonly #watched: readonly WatchedCell[];
  /** Every solid that touches this box is in a watched cell. */
  readonly #box: Box;
  readonly #own: Source;
  #neighbours: readonly Source[] = [];
  #grid: Grid | null = null;
  #isAnnounced = false;

  constructor(region: Region, watched: readonly WatchedCell[]) {
    const { id, square, space, stray } = region;
    this.#region = region;
    this.#watched = watched;
    this.#box = grow(stray, space.queryRadius + space.strayMetres);
    this.#own = { id, box: square.box, mirroredMs: -Infinity };
  }

  /** Call it at the start of each tick. */
  update(): void {
    const { context, steadyMs, warmUp, space } = this.#region;
    if (this.#grid !== space.grid) this.#listNeighbours();
    if (!warmUp.isOver || !context.isFed(this.#watched)) return;
    if (context.isPublished(this.#own.id)) this.#own.mirroredMs = steadyMs;
    for (const neighbour of this.#neighbours) if (context.isPublished(neighbour.id)) neighbour.mirroredMs = steadyMs;
  }

  /** Call it in each tick, once the entities have been published. An entity is published only when it has started. */
  announce(): void {
    if (this.#isAnnounced) return;
    const { id, context, entities, ownership } = this.#region;
    for (const { type, entry } of entities.values()) if (type.solid && !entry) return;
    this.#isAnnounced = true;
    context.publisher.addRegion(id, ownership.record.epoch);
  }

  /** Whether the region's own solids have mirrors. */
  get isFed(): boolean {
    return this.#hasMirrors(this.#own);
  }

  /** The share of a move that may be made. `reach` is how far from a solid's position the mover can touch it. */
  allowed(from: Point, dx: number, dy: number, reach: number): number {
    const { x, y } = from;
    const metres = Math.sqrt(dx * dx + dy * dy);
    const { square, space, context } = this.#region;
    const near = metres + reach + space.grid.margin;
    if (outside(square.box, x, y) < -near) return 1;
    let share = Math.min(1, Math.max(0, -outside(this.#box, x, y)) / metres || 0);
    for (const neighbour of this.#neighbours) {
      const gap = outside(neighbour.box, x, y);
      // A solid reaches out of its region, so even a move away from the border can meet one.
      const isLeaving = gap >= near - metres && outside(neighbour.box, x + dx, y + dy) > gap;
      if (gap >= near || isLeaving) continue;
      // This wakes a region that sleeps.
      context.reach(neighbour.id);
      if (!this.#hasMirrors(neighbour)) share = 0;
    }
    return share;
  }

  /** Mirrors outlast their feed by more than this, so a region's move to another worker stops nobody. */
  #hasMirrors({ mirroredMs }: Source): boolean {
    return this.#region.steadyMs - mirroredMs < TIMES.pollMs;
  }

  #listNeighbours(): void {
    const { id: own, space, context } = this.#region;
    this.#grid = space.grid;
    const ids = space.grid.idsIn(this.#box).filter((id) => id !== own);
    this.#neighbours = ids.map((id) => ({ id, box: context.rules.atlas.region(id).square.box, mirroredMs: -Infinity }));
  }
}

/** How far a point is outside a box, along the axis where that is most. Inside the box it is negative. */
function outside({ minX, minY, maxX, maxY }: Box, x: number, y: number): number {
  return Math.max(minX - x, x - maxX, minY - y, y - maxY);
}
