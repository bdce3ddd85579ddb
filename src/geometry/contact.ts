/**
 * The share of a move by (dx, dy, dz) after which a point, now at (x, y, z), is first within `reach` of the origin.
 * Infinity if it never is.
 */
export function timeToReach(
  x: number,
  y: number,
  z: number,
  dx: number,
  dy: number,
  dz: number,
  reach: number,
): number {
  if (x * x + y * y + z * z <= reach * reach) return 0;
  const speedSquared = dx * dx + dy * dy + dz * dz;
  const nearest = -(x * dx + y * dy + z * dz) / speedSquared;
  if (!(nearest > 0)) return Infinity;
  // By the nearest point, since the quadratic's terms cancel for what is small and far away.
  const inside = reach * reach - (x + dx * nearest) ** 2 - (y + dy * nearest) ** 2 - (z + dz * nearest) ** 2;
  const time = nearest - Math.sqrt(inside / speedSquared);
  return time <= 1 ? time : Infinity;
}
