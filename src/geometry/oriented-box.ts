import type { Point } from "./shapes.ts";
import type { Wall } from "./walls.ts";

/** A rectangle about a centre, turned by a heading. It is also a wall, so it can be swept like any other. */
export interface OrientedBox extends Wall, Point {
  readonly cos: number;
  readonly sin: number;
  /** Half its size along its heading, and across it. */
  readonly halfX: number;
  readonly halfY: number;
}

export function orientedBox(x: number, y: number, heading: number, size: readonly [number, number]): OrientedBox {
  const [cos, sin, halfX, halfY] = [Math.cos(heading), Math.sin(heading), size[0] / 2, size[1] / 2];
  const corner = (u: number, v: number): number[] => [x + u * cos - v * sin, y + u * sin + v * cos];
  const points = [corner(-halfX, -halfY), corner(halfX, -halfY), corner(halfX, halfY), corner(-halfX, halfY)].flat();
  return { x, y, cos, sin, halfX, halfY, points, solid: true };
}

/** The distance from a point to the box, which is 0 inside it. */
export function distanceToBox(box: OrientedBox, x: number, y: number): number {
  const u = Math.max(0, Math.abs((x - box.x) * box.cos + (y - box.y) * box.sin) - box.halfX);
  const v = Math.max(0, Math.abs((y - box.y) * box.cos - (x - box.x) * box.sin) - box.halfY);
  return Math.sqrt(u * u + v * v);
}

/** A point that only rounding keeps outside counts as inside, since a sweep could not tell its side. */
export function isInBox(box: OrientedBox, { x, y }: Point): boolean {
  return distanceToBox(box, x, y) < 1e-6;
}

/** The moves that take an overlapping disc out of the box, shortest first. Only from inside is there more than one. */
export function exitsFrom(box: OrientedBox, at: Point, radius: number): Point[] {
  const { cos, sin, halfX, halfY } = box;
  const [x, y] = [at.x - box.x, at.y - box.y];
  const [u, v] = [x * cos + y * sin, y * cos - x * sin];
  const move = (du: number, dv: number): Point => ({ x: du * cos - dv * sin, y: du * sin + dv * cos });
  if (isInBox(box, at)) {
    return [1, -1]
      .flatMap((side) => [move(side * (halfX + radius) - u, 0), move(0, side * (halfY + radius) - v)])
      .sort((a, b) => Math.hypot(a.x, a.y) - Math.hypot(b.x, b.y));
  }
  const scale = radius / distanceToBox(box, at.x, at.y) - 1;
  const beyond = (value: number, half: number): number => Math.sign(value) * Math.max(0, Math.abs(value) - half);
  return [move(beyond(u, halfX) * scale, beyond(v, halfY) * scale)];
}
