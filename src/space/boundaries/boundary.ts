import type { Vector } from "../../geometry/rotation.ts";

export const REACTIONS = ["keep-in", "keep-out", "damage"] as const;

/** A sphere that keeps entities in, keeps them out, or hurts them outside. */
export interface Boundary {
  readonly name: string;
  readonly center: Vector;
  readonly radius: number;
  readonly reaction: (typeof REACTIONS)[number];
  /** A player is warned while farther than this from the centre or, for keep-out, while nearer than this. */
  readonly warnDistance: number;
  /** The wall is visible within this many metres, from either side. */
  readonly showDistance: number;
  /** The damage per second for each metre beyond the radius. */
  readonly damage: number;
  /** The entity types that the boundary applies to. Default: all. */
  readonly entities?: readonly string[];
}
