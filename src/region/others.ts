import type { Mirror } from "../feed/mirror.ts";
import type { Other } from "../game/handlers/me.ts";
import type { Scope } from "../game/handlers/scope.ts";
import type { Pose } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import type { Space } from "../space/space.ts";

/** What game code gets to see of another entity, in its present pose unless an earlier one is given. */
export function otherOf(mirror: Mirror, distance: number, pose: Readonly<Pose> = mirror): Other<Scope, string> {
  const { id, type, pitch, roll, state } = mirror;
  const { x, y, z, heading } = pose;
  return { id, type: type.name, x, y, z, heading, pitch, roll, distance, state: state as never };
}

export function metresApart({ dimensions }: Space, a: Readonly<Position>, b: Readonly<Position>): number {
  return Math.hypot(a.x - b.x, a.y - b.y, (dimensions - 2) * (a.z - b.z));
}
