import type { Point } from "./shapes.ts";
import type { Wall } from "./walls.ts";

/** The gap kept between a body and a wall, so that rounding never starts a step inside one. */
export const SKIN = 1e-4;
const MAX_SLIDES = 4;

/** Swept collision tests of a disc against a list of walls. It needs no spatial index, so clients can use it too. */
export class Sweep {
  // The earliest contact of the sweep in progress.
  #hitTime = 1;
  #normalX = 0;
  #normalY = 0;

  /** Returns the fraction of a move by (dx, dy) that the disc can make before it hits a wall. */
  cast(from: Point, dx: number, dy: number, radius: number, walls: Iterable<Wall>): number {
    this.#hitTime = 1;
    for (const wall of walls) this.#sweepWall(wall, from, dx, dy, Math.max(radius, SKIN));
    return this.#hitTime;
  }

  slide(body: { x: number; y: number }, dx: number, dy: number, radius: number, walls: readonly Wall[]): void {
    let restX = dx;
    let restY = dy;
    for (let slide = 0; slide < MAX_SLIDES; slide++) {
      const time = this.cast(body, restX, restY, radius, walls);
      body.x += restX * time;
      body.y += restY * time;
      if (time === 1) return;
      const into = restX * this.#normalX + restY * this.#normalY;
      restX = (restX - into * this.#normalX) * (1 - time);
      restY = (restY - into * this.#normalY) * (1 - time);
      // In a corner, the slide would point against the requested direction and make the body jitter.
      if (restX * dx + restY * dy <= 0) return;
    }
  }

  #sweepWall({ points, solid }: Wall, { x, y }: Point, dx: number, dy: number, radius: number): void {
    for (let i = 0; i < points.length; i += 2) {
      const fromX = x - points[i]!;
      const fromY = y - points[i + 1]!;
      this.#sweepCorner(fromX, fromY, dx, dy, radius);
      if (i === 0 && !solid) continue;
      const j = (i || points.length) - 2;
      this.#sweepSide(fromX, fromY, points[j]! - points[i]!, points[j + 1]! - points[i + 1]!, dx, dy, radius);
    }
  }

  /** The side runs from the origin to (sideX, sideY). */
  #sweepSide(x: number, y: number, sideX: number, sideY: number, dx: number, dy: number, radius: number): void {
    const length = Math.sqrt(sideX * sideX + sideY * sideY);
    if (length === 0) return;
    const across = (y * sideX - x * sideY) / length;
    const normalX = (across < 0 ? sideY : -sideY) / length;
    const normalY = (across < 0 ? -sideX : sideX) / length;
    const approach = -(dx * normalX + dy * normalY);
    const gap = Math.abs(across) - radius;
    if (approach <= 1e-9 || gap > approach) return;
    const touch = Math.max(0, gap / approach);
    const along = ((x + dx * touch) * sideX + (y + dy * touch) * sideY) / length;
    if (along >= 0 && along <= length) this.#hit((gap - SKIN) / approach, normalX, normalY);
  }

  /** The corner is at the origin. */
  #sweepCorner(x: number, y: number, dx: number, dy: number, radius: number): void {
    const approach = -(x * dx + y * dy);
    const speedSquared = dx * dx + dy * dy;
    const distanceSquared = x * x + y * y;
    const entry = (reach: number): number =>
      (approach - Math.sqrt(approach * approach - speedSquared * (distanceSquared - reach * reach))) / speedSquared;
    if (approach <= 1e-9 || !(entry(radius) <= 1)) return;
    const time = Math.max(0, entry(radius + SKIN));
    const length = Math.hypot(x + dx * time, y + dy * time);
    this.#hit(time, (x + dx * time) / length, (y + dy * time) / length);
  }

  #hit(time: number, normalX: number, normalY: number): void {
    if (Math.max(0, time) >= this.#hitTime) return;
    this.#hitTime = Math.max(0, time);
    this.#normalX = normalX;
    this.#normalY = normalY;
  }
}
