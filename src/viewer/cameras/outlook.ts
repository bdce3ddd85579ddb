import { MathUtils } from "three";
import type { Point } from "../../geometry/shapes.ts";
import type { Art } from "../../space/map.ts";

/** Where the camera looks from. */
export interface Outlook {
  /** Radians below the horizon. */
  readonly pitch: number;
  /** Radians from +y towards +x, of the direction that runs down the screen. */
  readonly yaw: number;
  /** The world's x is reversed. Swapping y and z for three.js mirrors a map whose +y is north, and this undoes it. */
  readonly mirrored?: boolean;
  /** The camera stands in the scene, not far above it, so things keep their true shapes and hide what is behind. */
  readonly immersed?: boolean;
}

/** Most tile art is drawn for a view from above, so this stays close to one. */
export const FROM_ABOVE: Outlook = { pitch: MathUtils.degToRad(64), yaw: 0 };
export const FROM_THE_SOUTH: Outlook = { ...FROM_ABOVE, yaw: Math.PI, mirrored: true };
const LOWEST_PITCH = MathUtils.degToRad(25);

/**
 * Isometric art lies on the ground turned by 45 degrees and stretched, since the world uses the grid's own axes.
 * From the right corner and height it looks as it was drawn.
 */
export function outlookOn({ stamps }: Art): Outlook {
  const stamp = stamps.find(({ source }) => source) ?? stamps[0];
  if (!stamp) return FROM_ABOVE;
  const { across, down, source } = stamp;
  const diagonal = [across, down].every(([x, y]) => Math.abs(Math.abs(x / y) - 1) < 1e-3);
  if (!diagonal) return FROM_ABOVE;
  // Without its size in pixels a picture does not tell the tiles' shape, which is nearly always 2 to 1.
  const ratio = source ? (Math.hypot(...across) * source[3]) / (Math.hypot(...down) * source[2]) : 0.5;
  const squash = Math.min(ratio, 1 / ratio);
  // An upright map's object may also be turned by 45 degrees, but is not stretched.
  if (squash > 0.99) return FROM_ABOVE;
  return { pitch: Math.max(LOWEST_PITCH, Math.asin(squash)), yaw: Math.PI / 4 };
}

/** Turns a step right and down the screen into one along the ground. */
export function onGround({ yaw, mirrored }: Outlook, right: number, down: number): Point {
  const x = right * Math.cos(yaw) + down * Math.sin(yaw);
  return { x: mirrored ? -x : x, y: down * Math.cos(yaw) - right * Math.sin(yaw) };
}
