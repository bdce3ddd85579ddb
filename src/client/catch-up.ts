import type { Position } from "../geometry/spheres.ts";

/** The player is drawn at most this much faster or slower than it moves. The client's clock can add another 10%. */
const SHARE = 0.3;
/** A player who is not moving is put right at this speed, in m/s. */
const CREEP = 1;
/** The part of an error beyond this many metres fades as an ordinary correction does. */
const LONGEST_METRES = 8;
const AXES = ["x", "y", "z"] as const;

/** One drawn frame of the predicted player. */
export interface DrawnFrame {
  readonly seconds: number;
  /** How far the prediction has moved in this frame. */
  readonly metres: number;
  /** The share of an ordinary correction that would fade in this frame. */
  readonly fading: number;
  readonly isPushed: boolean;
  /** False if the player is trying to go on, and the correction would take it back. */
  readonly mayCreep: boolean;
}

/**
 * A client hears of a push or a changed predicted field a round trip late, by when it has drawn the player a metre or
 * more off. Fading that out as quickly as other corrections would jerk the player. This shrinks the offset of the drawn
 * position by a share of the player's own speed, and plays the missed part of a push at the push's `velocity`.
 */
export function catchUp(offset: Position, velocity: Readonly<Position>, frame: DrawnFrame): void {
  const { seconds, metres, fading, isPushed, mayCreep } = frame;
  const squared = velocity.x ** 2 + velocity.y ** 2 + velocity.z ** 2;
  const behind = -(offset.x * velocity.x + offset.y * velocity.y + offset.z * velocity.z);
  // While the rest of the push is being predicted, the missed part waits, or the two speeds would add up.
  const missedSeconds = isPushed || behind <= 0 ? 0 : behind / squared;
  for (const axis of AXES) offset[axis] += velocity[axis] * missedSeconds;
  const size = Math.hypot(offset.x, offset.y, offset.z);
  const most = metres > 1e-6 ? SHARE * metres : mayCreep ? CREEP * seconds : 0;
  const kept = size > 0 ? 1 - Math.min(fading, Math.max(most, (size - LONGEST_METRES) * fading) / size) : 0;
  for (const axis of AXES) offset[axis] = offset[axis] * kept - velocity[axis] * Math.max(0, missedSeconds - seconds);
}
