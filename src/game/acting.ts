import type { Id } from "../base/ids.ts";
import type { Point } from "../geometry/shapes.ts";
import type { TypeName } from "./game.ts";
import type { Other } from "./handlers/me.ts";
import type { Scope } from "./handlers/scope.ts";

/**
 * The point that a ray is cast to. Without `z`, the point is level with the entity that casts the ray, or on the
 * terrain in a 2D space.
 */
export interface Aim extends Point {
  readonly z?: number;
}

export interface QueryOptions {
  /**
   * In a player's action or request handler, finds the other entities where that player saw them, at most the space's
   * `rewindSeconds` ago. It has no effect in any other handler. Default: false.
   */
  readonly asSeen?: boolean;
}

export interface RayOptions<Type extends string> {
  /**
   * The entity types that the ray can hit, besides walls and terrain. Default: every type that is solid, or has a radius
   * and is not a projectile. A solid of any other type stops the ray as a wall does.
   */
  readonly types?: readonly Type[];
  /** Gives the ray a thickness, in metres: it becomes a swept disc, or a swept sphere in a 3D space. */
  readonly radius?: number;
  /** Entities that the ray passes through. It always passes through the entity that casts it. */
  readonly ignore?: readonly (Id | null)[];
  /** Raises both ends of the ray by this many metres. Default: 1 in a 2D space with terrain, and otherwise 0. */
  readonly height?: number;
  /**
   * In a player's action or request handler, tests the other entities where that player saw them, at most the space's
   * `rewindSeconds` ago. It has no effect in any other handler. Default: true.
   */
  readonly asSeen?: boolean;
}

/** The first thing that a ray or a projectile hit. */
export interface Hit<S extends Scope, Type extends string = TypeName<S["game"]>> {
  /** `x`, `y` and `z` are the centre of the ray or projectile at the moment of contact. */
  readonly x: number;
  readonly y: number;
  readonly z: number;
  /** How far the ray or projectile had travelled, in metres. */
  readonly distance: number;
  /** The entity that was hit, or null for a wall, the terrain or the edge of the space. */
  readonly entity: { [K in Type]: Other<S, K> }[Type] | null;
}
