import type { Outline, Point, Shape } from "../../geometry/shapes.ts";
import { EDGE_SIZE, edgesOf, squaredDistance } from "./edges.ts";

/** A client is told of a zone's edge within this distance. */
export const BARRIER_METRES = 8;
const MAX_SEGMENTS = 32;

/** The part of a shape's edge that is nearest to a point, as segments of x, y, x, y. A circle is given by chords. */
export function barrierNear(shape: Shape, at: Point): Outline[] {
  if (shape.kind === "circle") {
    const { x, y, radius } = shape;
    const half = Math.min(Math.PI, BARRIER_METRES / radius);
    const point = (index: number): number[] => {
      const angle = Math.atan2(at.y - y, at.x - x) + half * ((2 * index) / MAX_SEGMENTS - 1);
      return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
    };
    return Array.from({ length: MAX_SEGMENTS }, (_, index) => [...point(index), ...point(index + 1)]);
  }
  const edges = edgesOf(shape, 0);
  const found: { points: Outline; squared: number }[] = [];
  for (let index = 0; index < edges.length; index += EDGE_SIZE) {
    const squared = squaredDistance(edges, index, at.x, at.y);
    if (squared <= BARRIER_METRES ** 2) found.push({ points: edges.slice(index, index + 4), squared });
  }
  found.sort((a, b) => a.squared - b.squared);
  return found.slice(0, MAX_SEGMENTS).map(({ points }) => points);
}
