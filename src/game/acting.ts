import type { Id } from "../base/ids.ts";
import type { Point } from "../geometry/shapes.ts";
import type { TypeName } from "./game.ts";
import type { Other, Scope } from "./handlers.ts";

/** Without `z`, a point is level with the one who asks, or on the terrain in a space of two dimensions. */
export interface Aim extends Point {
  readonly z?: number;
}

export interface RayOptions<Type extends string> {
  /** What it can hit besides walls and terrain. Unless given, every type that has a radius and is no projectile. */
  readonly types?: readonly Type[];
  /** Makes it a swept disc or, in three dimensions, a sphere. */
  readonly radius?: number;
  /** It passes through these, and through the one who asks. */
  readonly ignore?: readonly (Id | null)[];
  /** Raises both its ends: 1 m over the terrain of a space of two dimensions unless given, and otherwise 0. */
  readonly height?: number;
}

/** The first thing that a ray or a projectile met. */
export interface Hit<S extends Scope, Type extends string = TypeName<S["game"]>> {
  /** Where its centre was when it touched. */
  readonly x: number;
  readonly y: number;
  readonly z: number;
  /** How far it had come. */
  readonly distance: number;
  /** Null for a wall, the terrain or the space's edge. */
  readonly entity: { [K in Type]: Other<S, K> }[Type] | null;
}
