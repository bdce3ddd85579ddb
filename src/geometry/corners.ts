import type { Point } from "./shapes.ts";
import type { Wall } from "./walls.ts";

/**
 * A waypoint at which a disc can turn around the wall vertex `vertex`. `normals` are the outward normals before and after
 * the turn.
 */
export interface Corner extends Point {
  readonly vertex: Point;
  readonly normals: readonly [Point, Point];
}

/** Returns the waypoint that is `clearance` away from both sides of a vertex. The normals must be at most 90° apart. */
export function cornerAt(vertex: Point, a: Point, b: Point, clearance: number): Corner {
  const mitre = clearance / (1 + a.x * b.x + a.y * b.y);
  return { x: vertex.x + (a.x + b.x) * mitre, y: vertex.y + (a.y + b.y) * mitre, vertex, normals: [a, b] };
}

/**
 * Returns the waypoints outside each bend of a wall and around each open end. Some may lie inside this wall or another.
 */
export function cornersOf({ points, solid }: Wall, clearance: number): Corner[] {
  const all = Array.from({ length: points.length / 2 }, (_, i) => ({ x: points[2 * i]!, y: points[2 * i + 1]! }));
  const vertices = all.filter(({ x, y }, i) => (i === 0 && !solid) || x !== all.at(i - 1)!.x || y !== all.at(i - 1)!.y);
  if (vertices.length < 2) return [];
  return vertices.flatMap((vertex, i) => {
    const before = vertices[i - 1] ?? vertices.at(solid ? -1 : 1)!;
    const after = vertices[i + 1] ?? vertices.at(solid ? 0 : -2)!;
    const [inX, inY, outX, outY] = [vertex.x - before.x, vertex.y - before.y, after.x - vertex.x, after.y - vertex.y];
    const turn = Math.atan2(inX * outY - inY * outX, inX * outX + inY * outY);
    const parts = Math.ceil(Math.abs(turn) / (Math.PI / 2) - 1e-6);
    const normal = (part: number): Point => {
      const angle = Math.atan2(inY, inX) - (Math.sign(turn) * Math.PI) / 2 + (turn * part) / parts;
      return { x: Math.cos(angle), y: Math.sin(angle) };
    };
    return Array.from({ length: parts }, (_, part) => cornerAt(vertex, normal(part), normal(part + 1), clearance));
  });
}

/**
 * Whether a line through the corner in this direction is tangent to the wall, as every segment of a shortest path is.
 */
export function isTangentAt({ normals: [a, b] }: Corner, dx: number, dy: number, slack: number): boolean {
  const first = dx * a.x + dy * a.y;
  const second = dx * b.x + dy * b.y;
  return Math.min(first, second) <= slack && Math.max(first, second) >= -slack;
}
