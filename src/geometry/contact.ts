/**
 * Swept sphere test. Returns the fraction of a move by (dx, dy, dz) at which a point that starts at (x, y, z) first
 * comes within `reach` of the origin, or Infinity if it never does.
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
  // Work from the point of closest approach, since the quadratic formula loses precision for small, distant targets.
  const inside = reach * reach - (x + dx * nearest) ** 2 - (y + dy * nearest) ** 2 - (z + dz * nearest) ** 2;
  const time = nearest - Math.sqrt(inside / speedSquared);
  return time <= 1 ? time : Infinity;
}
