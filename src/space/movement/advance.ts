import { checkSync } from "../../base/sync.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Boundary } from "../boundaries/boundary.ts";
import { confine } from "../boundaries/confine.ts";
import { limitShove } from "./ground.ts";
import { applyPushes, type Motion, withPresses } from "./motion.ts";
import type { Body, Movement, StepContext } from "./movement.ts";

/** The constraints that a space puts on the movement of one entity type. */
export interface MovementConstraints {
  readonly boundaries: readonly Boundary[];
  /** True in a 2D space, where bounces are horizontal. */
  readonly level: boolean;
}

const NO_BOUNCES: readonly Position[] = [];

/**
 * Runs one tick of movement: any pushes, the game's step function, and then the boundaries. It uses only data that a client also
 * has, so client prediction gets the same result as the server. Returns the points at which the body bounced.
 */
export function advance(
  movement: Movement,
  body: Body,
  input: Parameters<Movement["step"]>[1],
  context: StepContext,
  { boundaries, level }: MovementConstraints,
  motion?: Motion | null,
): readonly Position[] {
  const { x, y, z } = body;
  context.collider?.beforeStep(body);
  if (motion) applyPushes(body, motion.pushes, context, movement.radius);
  if (body.x !== x || body.y !== y || body.z !== z) limitShove(body, { x, y, z }, context, movement);
  checkSync(movement.step(body, motion ? withPresses(input, motion) : input, context));
  context.collider?.afterStep(body);
  if (
    !Number.isFinite(body.x + body.y + body.z + body.heading + body.pitch + body.roll + body.vx + body.vy + body.vz)
  ) {
    throw new RangeError("the step left a value in the body that is not a finite number");
  }
  if (boundaries.length === 0) return NO_BOUNCES;
  const bounces = confine(boundaries, body, { x, y, z }, level);
  if (bounces.length === 0) return NO_BOUNCES;
  // A bounce must not carry the body through a wall.
  const reached = { ...body, x, y };
  context.slide(reached, body.x - x, body.y - y, movement.radius);
  if (Math.hypot(reached.x - body.x, reached.y - body.y) < 1e-6) return bounces;
  Object.assign(body, { x, y, z });
  return NO_BOUNCES;
}
