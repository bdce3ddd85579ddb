import type { Outline, Point, Pose } from "../../geometry/shapes.ts";

/** The thickness of a portal's door. Movement is swept, so even the fastest entity hits it. */
const THRESHOLD_METRES = 0.001;

/** A local coordinate system on the ground: an origin and a heading. */
export type Frame = Readonly<Pose>;

/** How far ahead of a frame a point is, and how far to its left. */
export function localTo({ x, y, heading }: Frame, point: Readonly<Point>): [ahead: number, left: number] {
  const [dx, dy, cos, sin] = [point.x - x, point.y - y, Math.cos(heading), Math.sin(heading)];
  return [dx * cos + dy * sin, dy * cos - dx * sin];
}

export function fromLocal({ x, y, heading }: Frame, ahead: number, left: number): Point {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return { x: x + ahead * cos - left * sin, y: y + ahead * sin + left * cos };
}

/** Transforms a pose so that it has the same position and heading relative to `to` as it had relative to `from`. */
export function carry(pose: Readonly<Pose>, from: Frame, to: Frame): Pose {
  const { x, y } = fromLocal(to, ...localTo(from, pose));
  return { x, y, z: pose.z - from.z + to.z, heading: pose.heading - from.heading + to.heading };
}

export function turnedAbout({ x, y, z, heading }: Frame): Frame {
  return { x, y, z, heading: heading + Math.PI };
}

/**
 * Whether the line from an eye in front of an opening to a point behind it passes through the opening. Both are in the
 * portal's local coordinates, from `localTo`.
 */
export function seesThrough(width: number, eyeAhead: number, eyeLeft: number, ahead: number, left: number): boolean {
  // An entity that stands on the threshold counts as being on both sides.
  if (eyeAhead > THRESHOLD_METRES || ahead < -THRESHOLD_METRES) return false;
  const before = Math.max(-eyeAhead, THRESHOLD_METRES ** 2);
  return Math.abs(eyeLeft + ((left - eyeLeft) * before) / (before + Math.max(0, ahead))) <= width / 2;
}

export function thresholdOf(frame: Frame, width: number): Outline {
  const corner = (ahead: number, side: number): number[] => Object.values(fromLocal(frame, ahead, (side * width) / 2));
  return [corner(0, -1), corner(THRESHOLD_METRES, -1), corner(THRESHOLD_METRES, 1), corner(0, 1)].flat();
}
