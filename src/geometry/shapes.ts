export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Pose {
  x: number;
  y: number;
  z: number;
  /** Radians from +x towards +y. */
  heading: number;
}

export interface Box {
  readonly minX: number;
  readonly minY: number;
  readonly maxX: number;
  readonly maxY: number;
}

/** Vertices as x0, y0, x1, y1, … A polygon is closed implicitly, so do not repeat the first vertex. */
export type Outline = readonly number[];

export type Shape =
  | { readonly kind: "polygon"; readonly points: Outline }
  | { readonly kind: "circle"; readonly x: number; readonly y: number; readonly radius: number }
  /** Painted tiles, as polygons that do not overlap. */
  | { readonly kind: "tiles"; readonly pieces: readonly Outline[] };

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

export function grow(box: Box, by: number): Box {
  return { minX: box.minX - by, minY: box.minY - by, maxX: box.maxX + by, maxY: box.maxY + by };
}

/** The intersection of two boxes. If they do not intersect, its minimum exceeds its maximum on some axis. */
export function overlap(a: Box, b: Box): Box {
  const [minX, minY] = [Math.max(a.minX, b.minX), Math.max(a.minY, b.minY)];
  return { minX, minY, maxX: Math.min(a.maxX, b.maxX), maxY: Math.min(a.maxY, b.maxY) };
}

/** Whether two intervals overlap by more than an end point. */
export function spansMeet(low: number, high: number, otherLow: number, otherHigh: number): boolean {
  return Math.max(low, otherLow) < Math.min(high, otherHigh);
}

export function boxesMeet(a: Box, b: Box): boolean {
  return spansMeet(a.minX, a.maxX, b.minX, b.maxX) && spansMeet(a.minY, a.maxY, b.minY, b.maxY);
}

/** A box includes its low edges and excludes its high edges, so an edge that two boxes share belongs to exactly one. */
export function boxContains(box: Box, x: number, y: number): boolean {
  return x >= box.minX && x < box.maxX && y >= box.minY && y < box.maxY;
}

export function boxOutline({ minX, minY, maxX, maxY }: Box): Outline {
  return [minX, minY, maxX, minY, maxX, maxY, minX, maxY];
}

export function boxAround(points: Outline): Box {
  const box = { minX: Infinity, minY: Infinity, maxX: -Infinity, maxY: -Infinity };
  for (let i = 0; i < points.length; i += 2) {
    box.minX = Math.min(box.minX, points[i]!);
    box.maxX = Math.max(box.maxX, points[i]!);
    box.minY = Math.min(box.minY, points[i + 1]!);
    box.maxY = Math.max(box.maxY, points[i + 1]!);
  }
  return box;
}

export function boxOfShape(shape: Shape): Box {
  if (shape.kind === "circle") return grow(boxAround([shape.x, shape.y]), shape.radius);
  return boxAround(shape.kind === "polygon" ? shape.points : shape.pieces.flat());
}

/** Uses the even-odd rule. Points on an edge are treated as in `boxContains`. */
export function polygonContains(points: Outline, x: number, y: number): boolean {
  let inside = false;
  for (let i = 0, j = points.length - 2; i < points.length; j = i, i += 2) {
    // Always compute from the lower vertex, so that two polygons that share an edge get the same rounding.
    const low = points[i + 1]! < points[j + 1]! ? i : j;
    const high = low === i ? j : i;
    const lowY = points[low + 1]!;
    const highY = points[high + 1]!;
    if (y < lowY || y >= highY) continue;
    if (x < points[low]! + ((y - lowY) * (points[high]! - points[low]!)) / (highY - lowY)) inside = !inside;
  }
  return inside;
}

export function shapeContains(shape: Shape, x: number, y: number): boolean {
  if (shape.kind === "circle") return Math.hypot(x - shape.x, y - shape.y) < shape.radius;
  if (shape.kind === "polygon") return polygonContains(shape.points, x, y);
  return shape.pieces.some((piece) => polygonContains(piece, x, y));
}
