import { TIMES } from "../../base/limits.ts";
import type { WatchedCell } from "../../feed/mirror.ts";
import type { Replica } from "../../feed/replica.ts";
import { type Box, grow, overlap } from "../../geometry/shapes.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Grid } from "../../space/grid/grid.ts";
import type { Space } from "../../space/space.ts";

/**
 * A player's interest is recomputed when the player has moved this fraction of a cell. It reaches twice that far
 * beyond the view.
 */
const SLACK = 3 / 8;

/** The cells that a player may soon see or that a portal shows, and the regions that must run for that. */
export interface Interest {
  readonly space: Space;
  readonly grid: Grid;
  readonly x: number;
  readonly y: number;
  readonly reach: number;
  readonly cells: readonly WatchedCell[];
  /** The regions of `grid` that overlap this box must stay awake. */
  readonly awake: Box;
}

/** Keeps the cells of all a gateway's players watched, and their regions awake. */
export class Interests {
  readonly #member: MemberContext;
  readonly #replica: Replica;
  /** By region id, how many interests need the region. */
  readonly #regions = new Map<string, number>();

  constructor(member: MemberContext, replica: Replica) {
    this.#member = member;
    this.#replica = replica;
    member.timers.every(TIMES.pollMs, () => this.#keepRegionsAwake());
  }

  get regions(): string[] {
    return [...this.#regions.keys()];
  }

  watchersOf(region: string): number {
    return this.#regions.get(region) ?? 0;
  }

  /** Returns the interest for a player at this position, which is `old` if the player has not moved far. */
  follow(old: Interest | null, space: Space, x: number, y: number): Interest {
    const slack = SLACK * space.cellMetres;
    const same = old?.space.name === space.name && (old.grid === space.grid || !space.isChangeable);
    if (same && Math.abs(x - old.x) < slack && Math.abs(y - old.y) < slack) return old;
    return this.watch(space, x, y, space.viewRadius + 2 * slack, old);
  }

  /** Updates an interest that does not move, if regions have been added or removed. */
  renew(old: Interest): Interest {
    return old.grid === old.space.grid ? old : this.watch(old.space, old.x, old.y, old.reach, old);
  }

  watch(space: Space, x: number, y: number, reach: number, old: Interest | null = null): Interest {
    const { grid, strayMetres } = space;
    const box = grow({ minX: x, minY: y, maxX: x, maxY: y }, reach);
    const awake = grow(box, strayMetres);
    // A step changes few of many small regions, so those that both interests need are left as they are.
    const shared = old?.grid === grid ? overlap(awake, old.awake) : undefined;
    for (const id of grid.idsIn(awake, shared)) this.#demand(id);
    const cells = this.#replica.watch(space.name, overlap(box, grow(grid.extent, strayMetres)));
    if (old) this.drop(old, shared);
    return { space, grid, x, y, reach, cells, awake };
  }

  /** The regions in `kept` stay in demand. */
  drop({ cells, grid, awake }: Interest, kept?: Box): void {
    this.#replica.unwatch(cells);
    for (const id of grid.idsIn(awake, kept)) {
      const count = this.watchersOf(id) - 1;
      if (count > 0) this.#regions.set(id, count);
      else this.#regions.delete(id);
    }
  }

  /** Asks for each needed region that no worker holds. Call it on every tick. */
  requestUnheldRegions(): void {
    const { holders } = this.#member.membership;
    for (const id of this.#regions.keys()) if (!holders.has(id)) this.#member.requestHolder(id, true);
  }

  #keepRegionsAwake(): void {
    const { holders } = this.#member.membership;
    for (const id of this.#regions.keys()) if (holders.has(id)) this.#member.need(id, true);
  }

  #demand(id: string): void {
    const count = this.watchersOf(id);
    this.#regions.set(id, count + 1);
    if (count > 0) return;
    if (this.#member.membership.holders.has(id)) this.#member.need(id, true);
  }
}
