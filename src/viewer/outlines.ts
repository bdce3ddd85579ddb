import { type Box, clamp, type Outline, overlap, type Shape } from "../geometry/shapes.ts";

/** From x, y, and to x, y. */
export type Side = readonly [number, number, number, number];

/** A circle becomes a polygon whose sides are about `step` long. */
export function outlinesOf(shape: Shape, step: number): readonly Outline[] {
  if (shape.kind === "polygon") return [shape.points];
  if (shape.kind === "tiles") return shape.pieces;
  const count = clamp(Math.round((2 * Math.PI * shape.radius) / step), 12, 1024);
  const angles = Array.from({ length: count }, (_, i) => (2 * Math.PI * i) / count);
  return [angles.flatMap((a) => [shape.x + Math.cos(a) * shape.radius, shape.y + Math.sin(a) * shape.radius])];
}

export function sidesOf(points: Outline, closed: boolean): Side[] {
  const sides: Side[] = [];
  for (let i = closed ? 0 : 2; i < points.length; i += 2) {
    sides.push([points.at(i - 2)!, points.at(i - 1)!, points[i]!, points[i + 1]!]);
  }
  return sides.filter(([ax, ay, bx, by]) => ax !== bx || ay !== by);
}

/** The rectangle that a side covers when it is drawn with a width. */
export function thicken([ax, ay, bx, by]: Side, width: number): Outline {
  const scale = width / 2 / Math.hypot(bx - ax, by - ay);
  const x = (ay - by) * scale;
  const y = (bx - ax) * scale;
  return [ax + x, ay + y, bx + x, by + y, bx - x, by - y, ax - x, ay - y];
}

export function overlapOf(a: Box, b: Box): Box | null {
  const both = overlap(a, b);
  return both.minX < both.maxX && both.minY < both.maxY ? both : null;
}
