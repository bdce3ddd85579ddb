import type { Vector } from "../../geometry/rotation.ts";

export const REACTIONS = ["keep-in", "keep-out", "damage"] as const;

/** A sphere that keeps entities in, keeps them out, or hurts them outside. */
export interface Boundary {
  readonly name: string;
  readonly center: Vector;
  readonly radius: number;
  readonly reaction: (typeof REACTIONS)[number];
  /** A player is warned while it is farther than this from the centre or, for keep-out, nearer. */
  readonly warnDistance: number;
  /** The wall shows from this far away, on either side. */
  readonly showDistance: number;
  /** For each second and each metre beyond the radius. */
  readonly damage: number;
  /** The entity types that it applies to. All, unless given. */
  readonly entities?: readonly string[];
}
