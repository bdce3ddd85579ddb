import { fromCenter, type Position } from "../../geometry/spheres.ts";
import type { Boundary } from "../../space/boundaries/boundary.ts";

/** A warning is urgent within this fraction of the radius from the wall, or within this many metres if that is less. */
const URGENT = { part: 0.25, mostMetres: 200 } as const;

const WORDS = {
  "keep-in": { calm: "Space ends at a wall", urgent: "Turn back: you will bounce off the wall", to: "the wall" },
  "keep-out": { calm: "A closed area is near", urgent: "Keep clear: this area is closed", to: "its wall" },
  damage: { calm: "Safe space has an edge", urgent: "Turn back: damage begins at the edge", to: "the edge" },
} as const;

export interface Warning {
  readonly headline: string;
  readonly detail: string;
  readonly urgent: boolean;
  /** The distance to the wall. It is negative while the player is taking damage. */
  readonly metres: number;
}

export function lengthText(metres: number): string {
  return metres < 999.5 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`;
}

/** The warning to show to a player who is near this boundary. */
export function warningOf(boundary: Pick<Boundary, "center" | "radius" | "reaction">, at: Readonly<Position>): Warning {
  const inside = boundary.radius - fromCenter(boundary, at);
  const metres = Math.abs(inside);
  if (boundary.reaction === "damage" && inside < 0) {
    return {
      headline: "Taking damage: fly back",
      detail: `${lengthText(metres)} to safety`,
      urgent: true,
      metres: inside,
    };
  }
  const words = WORDS[boundary.reaction];
  const urgent = metres < Math.min(boundary.radius * URGENT.part, URGENT.mostMetres);
  return {
    headline: urgent ? words.urgent : words.calm,
    detail: `${lengthText(metres)} to ${words.to}`,
    urgent,
    metres,
  };
}
