import {
  type Box,
  boxContains,
  boxesMeet,
  clamp,
  grow,
  type Outline,
  overlap,
  type Shape,
} from "../../../geometry/shapes.ts";

/** A line segment: x and y of its start, then x and y of its end. */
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

/**
 * Cuts a side into pieces about `step` long. Pieces outside the box are skipped, since a side may be kilometres long.
 */
export function piecesOf([ax, ay, bx, by]: Side, { minX, minY, maxX, maxY }: Box, step: number, gap = 0): Side[] {
  const length = Math.hypot(bx - ax, by - ay);
  const count = Math.max(1, Math.round(length / step));
  const nearest = (((minX + maxX) / 2 - ax) * (bx - ax) + ((minY + maxY) / 2 - ay) * (by - ay)) / length ** 2;
  const reach = Math.hypot(maxX - minX, maxY - minY) / 2 / length;
  const at = (i: number): [number, number] => [ax + ((bx - ax) * i) / count, ay + ((by - ay) * i) / count];
  const pieces: Side[] = [];
  for (let i = Math.max(0, Math.floor((nearest - reach) * count)); i < Math.min(1, nearest + reach) * count; i++) {
    pieces.push([...at(i + gap / 2), ...at(i + 1 - gap / 2)]);
  }
  const within = grow({ minX, minY, maxX, maxY }, step);
  return pieces.filter(([x, y]) => boxContains(within, x, y));
}

/** The rectangle that a side covers when it is drawn with a width. */
export function thicken([ax, ay, bx, by]: Side, width: number): Outline {
  const scale = width / 2 / Math.hypot(bx - ax, by - ay);
  const x = (ay - by) * scale;
  const y = (bx - ax) * scale;
  return [ax + x, ay + y, bx + x, by + y, bx - x, by - y, ax - x, ay - y];
}

export function overlapOf(a: Box, b: Box): Box | null {
  return boxesMeet(a, b) ? overlap(a, b) : null;
}
