import { MathUtils } from "three";
import type { Point } from "../../geometry/shapes.ts";
import type { Art } from "../../space/map.ts";

/** The direction that the camera looks from. */
export interface ViewAngle {
  /** Radians below the horizon. */
  readonly pitch: number;
  /** The ground direction that runs down the screen, in radians from +y towards +x. */
  readonly yaw: number;
  /**
   * Whether x is reversed. Swapping y and z for three.js mirrors a map whose +y is north, and reversing x undoes that.
   */
  readonly mirrored?: boolean;
  /**
   * Whether the camera is within the scene and not far above it. Figures then stand upright, and hide what is behind
   * them.
   */
  readonly atEyeLevel?: boolean;
}

/** Most tile art is drawn to be seen from above, so the pitch is steep. */
export const FROM_ABOVE: ViewAngle = { pitch: MathUtils.degToRad(64), yaw: 0 };
export const FROM_THE_SOUTH: ViewAngle = { ...FROM_ABOVE, yaw: Math.PI, mirrored: true };
const LOWEST_PITCH = MathUtils.degToRad(25);

/**
 * Chooses the angle from which a map's art looks as it was drawn. Isometric art lies on the ground rotated by 45° and
 * stretched, because the world uses the tile grid's axes.
 */
export function viewAngleFor({ stamps }: Art): ViewAngle {
  const stamp = stamps.find(({ source }) => source) ?? stamps[0];
  if (!stamp) return FROM_ABOVE;
  const { across, down, source } = stamp;
  const diagonal = [across, down].every(([x, y]) => Math.abs(Math.abs(x / y) - 1) < 1e-3);
  if (!diagonal) return FROM_ABOVE;
  // A stamp without a source rectangle has no size in pixels, so assume the usual 2:1 tiles.
  const ratio = source ? (Math.hypot(...across) * source[3]) / (Math.hypot(...down) * source[2]) : 0.5;
  const squash = Math.min(ratio, 1 / ratio);
  // An object of an orthogonal map may also be rotated by 45°, but it is not stretched.
  if (squash > 0.99) return FROM_ABOVE;
  return { pitch: Math.max(LOWEST_PITCH, Math.asin(squash)), yaw: Math.PI / 4 };
}

/** Converts an offset right and down the screen into an offset along the ground. */
export function screenToGround({ yaw, mirrored }: ViewAngle, right: number, down: number): Point {
  const x = right * Math.cos(yaw) + down * Math.sin(yaw);
  return { x: mirrored ? -x : x, y: down * Math.cos(yaw) - right * Math.sin(yaw) };
}
