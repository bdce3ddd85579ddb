import type { Vector } from "./rotation.ts";

export interface Position {
  x: number;
  y: number;
  z: number;
}

export interface Sphere {
  readonly center: Vector;
  readonly radius: number;
}

/** A straight segment of a path. `direction` is a unit vector, or zero if the segment has no length. */
export interface Leg {
  readonly from: Readonly<Position>;
  readonly direction: Vector;
  readonly length: number;
}

export function legBetween(from: Readonly<Position>, to: Readonly<Position>): Leg {
  const [x, y, z] = [to.x - from.x, to.y - from.y, to.z - from.z];
  const length = Math.hypot(x, y, z);
  return { from, direction: length > 0 ? [x / length, y / length, z / length] : [0, 0, 0], length };
}

export function along({ from, direction: [x, y, z] }: Pick<Leg, "from" | "direction">, metres: number): Position {
  return { x: from.x + x * metres, y: from.y + y * metres, z: from.z + z * metres };
}

export function centerOf({ center: [x, y, z] }: Sphere): Position {
  return { x, y, z };
}

export function fromCenter({ center }: Sphere, { x, y, z }: Readonly<Position>): number {
  return Math.sqrt((x - center[0]) ** 2 + (y - center[1]) ** 2 + (z - center[2]) ** 2);
}

/** The unit vector from the sphere's centre towards a point. For the centre itself, it is +x. */
export function outwards(sphere: Sphere, at: Readonly<Position>): Vector {
  const { direction, length } = legBetween(centerOf(sphere), at);
  return length > 0 ? direction : [1, 0, 0];
}

/**
 * The distances along a segment's infinite line at which the line enters and leaves the sphere, or null if it misses.
 */
export function chord(sphere: Sphere, leg: Pick<Leg, "from" | "direction">): readonly [number, number] | null {
  const { from, direction } = leg;
  const [x, y, z] = sphere.center;
  const nearest = (x - from.x) * direction[0] + (y - from.y) * direction[1] + (z - from.z) * direction[2];
  // Work from the point of closest approach, since the quadratic formula loses precision for a small or distant sphere.
  const miss = fromCenter(sphere, along(leg, nearest));
  if (!(miss <= sphere.radius)) return null;
  const half = Math.sqrt((sphere.radius - miss) * (sphere.radius + miss));
  return [nearest - half, nearest + half];
}
