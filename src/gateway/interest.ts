import { TIMES } from "../base/limits.ts";
import type { Node } from "../cluster/node.ts";
import type { WatchedCell } from "../feed/mirror.ts";
import type { Replica } from "../feed/replica.ts";
import { grow, overlap } from "../geometry/shapes.ts";
import type { Grid } from "../grid/grid.ts";
import type { Space } from "../world/space.ts";

/** A player moves this part of a cell before its interest follows, which reaches twice as far beyond its view. */
const SLACK = 3 / 8;

/** The cells that one player may soon see, and the regions that must run for that. */
export interface Interest {
  readonly space: Space;
  readonly grid: Grid;
  readonly x: number;
  readonly y: number;
  readonly cells: readonly WatchedCell[];
  readonly regions: readonly string[];
}

/** Keeps the cells of all a gateway's players watched, and their regions awake. */
export class Interests {
  readonly #node: Node;
  readonly #replica: Replica;
  readonly #regions = new Map<string, number>();
  #renewedMs = 0;

  constructor(node: Node, replica: Replica) {
    this.#node = node;
    this.#replica = replica;
  }

  /** Gives `old` if it still serves. */
  follow(old: Interest | null, space: Space, x: number, y: number): Interest {
    const { grid, strayMetres } = space;
    const slack = SLACK * space.cellMetres;
    const same = old?.space.name === space.name && (old.grid === grid || !space.isChangeable);
    if (same && Math.abs(x - old.x) < slack && Math.abs(y - old.y) < slack) return old;
    const box = grow({ minX: x, minY: y, maxX: x, maxY: y }, space.viewRadius + 2 * slack);
    const regions = grid.regionsIn(grow(box, strayMetres)).map(({ id }) => id);
    for (const id of regions) {
      const count = this.#regions.get(id) ?? 0;
      this.#regions.set(id, count + 1);
      if (count === 0 && this.#node.roster.holders.has(id)) this.#node.need(id, true);
    }
    const interest = {
      space,
      grid,
      x,
      y,
      cells: this.#replica.watch(space.name, overlap(box, grow(grid.extent, strayMetres))),
      regions,
    };
    if (old) this.drop(old);
    return interest;
  }

  drop({ cells, regions }: Interest): void {
    this.#replica.unwatch(cells);
    for (const id of regions) {
      const count = this.#regions.get(id)! - 1;
      if (count > 0) this.#regions.set(id, count);
      else this.#regions.delete(id);
    }
  }

  pump(nowMs: number): void {
    const renew = Math.abs(nowMs - this.#renewedMs) >= TIMES.pollMs;
    if (renew) this.#renewedMs = nowMs;
    for (const id of this.#regions.keys()) {
      if (!this.#node.roster.holders.has(id)) this.#node.summon(id, true);
      else if (renew) this.#node.need(id, true);
    }
  }
}
