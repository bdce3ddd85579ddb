import { clamp } from "../../geometry/shapes.ts";
import { along, chord, fromCenter, legBetween, type Position } from "../../geometry/spheres.ts";
import type { Boundary } from "./boundary.ts";

export interface Damage {
  readonly amount: number;
  /** The name of the boundary that caused the damage. */
  readonly boundary: string;
}

/** Returns the nearest damage boundary. Only that boundary does damage, so a point inside any of them is safe. */
export function nearestHarmful(boundaries: readonly Boundary[], at: Readonly<Position>): Boundary | undefined {
  const beyond = (boundary: Boundary): number => fromCenter(boundary, at) - boundary.radius;
  let nearest: Boundary | undefined;
  for (const boundary of boundaries) {
    if (boundary.reaction === "damage" && (!nearest || beyond(boundary) < beyond(nearest))) nearest = boundary;
  }
  return nearest;
}

/** The damage for a straight move. It is integrated along the path, so it does not depend on the tick rate. */
export function damageAlong(
  boundaries: readonly Boundary[],
  from: Readonly<Position>,
  to: Readonly<Position>,
  seconds: number,
): Damage | null {
  const boundary = nearestHarmful(boundaries, to);
  if (!boundary) return null;
  const leg = legBetween(from, to);
  const beyond = (part: number): number =>
    Math.max(0, fromCenter(boundary, along(leg, part * leg.length)) - boundary.radius);
  const simpson = (a: number, b: number): number => ((b - a) * (beyond(a) + 4 * beyond((a + b) / 2) + beyond(b))) / 6;
  if (beyond(0) + beyond(1) === 0) return null;
  const inside = leg.length > 0 && chord(boundary, leg);
  const [enters = 0.5, leaves = 0.5] = inside ? inside.map((metres) => clamp(metres / leg.length, 0, 1)) : [];
  const amount = (simpson(0, enters) + simpson(leaves, 1)) * boundary.damage * seconds;
  return amount > 0 ? { amount, boundary: boundary.name } : null;
}
