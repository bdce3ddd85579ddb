import Flatbush from "flatbush";
import {
  type Box,
  boxAround,
  boxContains,
  boxOutline,
  clamp,
  grow,
  type Outline,
  type Point,
  polygonContains,
} from "./shapes.ts";
import { SKIN, Sweep } from "./sweep.ts";

export interface Wall {
  readonly points: Outline;
  /** A solid wall is a filled polygon. Any other wall is a thin line through its points. */
  readonly solid: boolean;
}

const sweep = new Sweep();

/** Everything in a space that stops movement, its edge included. */
export class Walls {
  readonly #walls: readonly Wall[];
  readonly #bounds: Box | null;
  /** The bounds, if the space has no walls. Movement well inside them skips the index. */
  readonly #open: Box | null;
  readonly #hasGround: (x: number, y: number) => boolean;
  readonly #index: Flatbush | null = null;
  readonly #base: Walls | undefined;

  /** Wherever `hasGround` changes between true and false, there must be a wall in `walls`. They add to those of `base`. */
  constructor(
    walls: readonly Wall[],
    bounds: Box | null,
    hasGround = (_x: number, _y: number): boolean => true,
    base?: Walls,
  ) {
    this.#base = base;
    this.#bounds = bounds;
    this.#open = walls.length === 0 && !base ? bounds : null;
    this.#hasGround = hasGround;
    const edges: Wall[] = [];
    if (bounds) {
      const ring = [...boxOutline(bounds), bounds.minX, bounds.minY];
      for (let i = 0; i < 8; i += 2) edges.push({ points: ring.slice(i, i + 4), solid: false });
    }
    this.#walls = walls.concat(edges);
    if (this.#walls.length === 0) return;
    this.#index = new Flatbush(this.#walls.length);
    for (const wall of this.#walls) {
      const box = boxAround(wall.points);
      this.#index.add(box.minX, box.minY, box.maxX, box.maxY);
    }
    this.#index.finish();
  }

  /** Returns the walls whose bounding boxes touch the box. */
  within(box: Box): Wall[] {
    const own = (this.#index?.search(box.minX, box.minY, box.maxX, box.maxY) ?? []).map((found) => this.#walls[found]!);
    return this.#base ? this.#base.within(box).concat(own) : own;
  }

  /** Whether a disc of this radius overlaps a wall or lies beyond the edge. With no radius, tests the point. */
  blocked(x: number, y: number, radius = 0): boolean {
    if ((this.#bounds && !boxContains(this.#bounds, x, y)) || !this.#hasGround(x, y)) return true;
    if (this.#base?.blocked(x, y, radius)) return true;
    for (const found of this.#index?.search(x - radius, y - radius, x + radius, y + radius) ?? []) {
      const { points, solid } = this.#walls[found]!;
      if (solid && polygonContains(points, x, y)) return true;
      for (let i = solid ? 0 : 2; i < points.length; i += 2) {
        const j = (i || points.length) - 2;
        if (distanceToSegment(x, y, points[j]!, points[j + 1]!, points[i]!, points[i + 1]!) < radius) return true;
      }
    }
    return false;
  }

  /**
   * Returns the point itself if a disc fits there, or else the nearest point where it fits, searched in half-metre
   * steps. `suits` can rule out further points.
   */
  nearestFree(
    x: number,
    y: number,
    radius: number,
    withinMetres = 128,
    suits?: (spot: Point) => boolean,
  ): Point | null {
    let best: Point | null = null;
    let bestDistance = Infinity;
    for (let ring = 0; ring / 2 <= withinMetres && ring < bestDistance; ring++) {
      for (let i = -ring; i <= ring; i++) {
        for (let j = -ring; j <= ring; j += Math.abs(i) === ring ? 1 : 2 * ring) {
          const distance = Math.hypot(i, j);
          if (distance >= bestDistance || this.blocked(x + i / 2, y + j / 2, radius + SKIN)) continue;
          const spot = { x: x + i / 2, y: y + j / 2 };
          if (suits && !suits(spot)) continue;
          best = spot;
          bestDistance = distance;
        }
      }
    }
    return best;
  }

  /**
   * Moves a disc by (dx, dy), sliding along walls. The whole path is swept, so a fast disc cannot tunnel through a
   * wall.
   */
  slide(body: { x: number; y: number }, dx: number, dy: number, radius: number, more?: readonly Wall[]): void {
    const size = Math.max(radius, SKIN);
    const reach = Math.sqrt(dx * dx + dy * dy) + size + SKIN;
    const { x, y } = body;
    const open = this.#open;
    const clear = open !== null && Math.min(x - open.minX, open.maxX - x, y - open.minY, open.maxY - y) > reach;
    const near = clear ? null : this.within({ minX: x - reach, minY: y - reach, maxX: x + reach, maxY: y + reach });
    if (!near?.length && !more?.length) {
      body.x += dx;
      body.y += dy;
      return;
    }
    sweep.slide(body, dx, dy, radius, [...(near ?? []), ...(more ?? [])]);
  }

  /** Returns the fraction of a move by (dx, dy) that a disc can make before it hits a wall. */
  cast(from: Point, dx: number, dy: number, radius: number, more: readonly Wall[] = []): number {
    const size = Math.max(radius, SKIN);
    const near = this.within(grow(boxAround([from.x, from.y, from.x + dx, from.y + dy]), size + SKIN));
    return sweep.cast(from, dx, dy, radius, near.concat(more));
  }
}

function distanceToSegment(x: number, y: number, ax: number, ay: number, bx: number, by: number): number {
  const along = clamp(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2) || 0, 0, 1);
  return Math.hypot(x - ax - along * (bx - ax), y - ay - along * (by - ay));
}
