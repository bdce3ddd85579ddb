import type { Vector } from "../../geometry/rotation.ts";
import { t } from "../../schema/t.ts";
import type { Boundary } from "../../space/boundaries/boundary.ts";
import type { Recipe } from "../../space/movement/movement.ts";

/** The middle of the own pose's motion state. The index of a type comes before it, and that type's predicted fields after it. */
export const MOTION_CODEC = t.record({
  pushes: t.list(t.record({ x: t.f64(), y: t.f64(), z: t.f64(), ticks: t.u16() })),
  presses: t.list(t.string(32)),
  /** The number of the last press that has been applied before its turn, or 0. */
  pressed: t.u32(),
}).codec;

/** An entity that moves with a vehicle, and its offset from the vehicle: ahead, left and up. */
export type Seat = readonly [id: string, offset: Readonly<Vector>];

/** The vehicle that a player is steering. */
export interface VehicleNews {
  readonly type: number;
  /** If that type's movement is built in. */
  readonly movement?: Recipe;
  /** Those that apply to that type. */
  readonly boundaries: readonly Boundary[];
  /** The player, and then whichever of the vehicle and its other riders the player can see. */
  readonly seats: readonly Seat[];
}
