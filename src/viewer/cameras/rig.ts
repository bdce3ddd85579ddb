import type { PerspectiveCamera, Vector3 } from "three";
import type { Box } from "../../geometry/shapes.ts";
import type { Outlook } from "./outlook.ts";

export interface Shot {
  /** Where the player is, in three.js's axes. It is drawn at the origin. */
  readonly focus: Vector3;
  readonly groundZ: number;
  /** Of the window, in pixels. */
  readonly width: number;
  readonly height: number;
  /** The fraction of the way that anything smoothed should go in this frame. */
  readonly ease: number;
  /** The player has just arrived, so nothing is to be smoothed. */
  readonly cut: boolean;
  /** The time that the poses are for. */
  readonly nowMs: number;
}

/** A way of carrying the camera. */
export interface Rig {
  readonly outlook: Outlook;
  /** The focus keeps up with the player at any speed, so only a new space is a cut. */
  readonly rigid?: boolean;
  /** Places the camera relative to the focus, and gives the ground whose details are worth building. */
  aim(camera: PerspectiveCamera, shot: Shot): Box;
  zoom(factor: number): void;
  /** In radians. A rig without it cannot be turned. */
  turn?(left: number, down: number): void;
}
