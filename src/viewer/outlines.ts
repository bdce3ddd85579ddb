import type { Box, Outline } from "../geometry/shapes.ts";

/** From x, y, and to x, y. */
export type Side = readonly [number, number, number, number];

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
  const minX = Math.max(a.minX, b.minX);
  const minY = Math.max(a.minY, b.minY);
  const maxX = Math.min(a.maxX, b.maxX);
  const maxY = Math.min(a.maxY, b.maxY);
  return minX < maxX && minY < maxY ? { minX, minY, maxX, maxY } : null;
}
