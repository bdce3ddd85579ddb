import { along, centerOf, fromCenter, outwards, type Position } from "../../geometry/spheres.ts";
import type { Boundary } from "./boundary.ts";
import { holds } from "./confine.ts";
import { nearestHarmful } from "./damage.ts";

/** The point of a boundary that is nearest to the player, and the wall's opacity there, from 0 to 1. */
export interface WallSight extends Readonly<Position> {
  readonly opacity: number;
}

export function warns(all: readonly Boundary[], boundary: Boundary, at: Readonly<Position>): boolean {
  const distance = fromCenter(boundary, at);
  if (boundary.reaction === "keep-out") return distance < boundary.warnDistance;
  return distance > boundary.warnDistance && (holds(boundary, at) || nearestHarmful(all, at) === boundary);
}

/**
 * Returns null if the wall is too far away, or if its nearest point is inside another sphere with the same reaction.
 */
export function visibleWallOf(all: readonly Boundary[], boundary: Boundary, at: Readonly<Position>): WallSight | null {
  const gap = Math.abs(boundary.radius - fromCenter(boundary, at));
  if (gap >= boundary.showDistance) return null;
  const point = along({ from: centerOf(boundary), direction: outwards(boundary, at) }, boundary.radius);
  const covers = (other: Boundary): boolean =>
    other.reaction === boundary.reaction && fromCenter(other, point) < other.radius * (1 - 1e-9) && other !== boundary;
  return all.some(covers) ? null : { ...point, opacity: 1 - gap / boundary.showDistance };
}
