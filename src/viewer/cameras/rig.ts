import type { PerspectiveCamera, Vector3 } from "three";
import type { Box } from "../../geometry/shapes.ts";
import type { ViewAngle } from "./view-angle.ts";

/** What a camera rig needs to know about the current frame. */
export interface CameraFrame {
  /** Where the player is, in three.js's axes. It is drawn at the origin. */
  readonly focus: Vector3;
  readonly groundZ: number;
  /** The size of the window, in pixels. */
  readonly width: number;
  readonly height: number;
  /** The interpolation factor for anything that is smoothed in this frame, from 0 to 1. */
  readonly ease: number;
  /** True if the player has just teleported, so that the camera should jump and not glide. */
  readonly cut: boolean;
  /** The time that the entities' poses were interpolated for. */
  readonly nowMs: number;
}

/** A camera controller. */
export interface Rig {
  readonly viewAngle: ViewAngle;
  /** If true, the focus follows the player without lag at any speed, and only a change of space is a cut. */
  readonly rigid?: boolean;
  /** Places the camera relative to the focus. Returns the area of ground for which details should be built. */
  aim(camera: PerspectiveCamera, shot: CameraFrame): Box;
  zoom(factor: number): void;
  /** Orbits the camera, in radians. A rig without this method cannot be turned. */
  turn?(left: number, down: number): void;
}
