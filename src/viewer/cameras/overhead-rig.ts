import { MathUtils, type PerspectiveCamera } from "three";
import { type Box, boxAround, clamp } from "../../geometry/shapes.ts";
import type { CameraFrame, Rig } from "./rig.ts";
import { FROM_ABOVE, screenToGround } from "./view-angle.ts";

const HALF_FIELD = MathUtils.degToRad(7);

/** A top-down camera with a narrow field of view, for spaces with flat ground. */
export class OverheadRig implements Rig {
  viewAngle = FROM_ABOVE;
  /** The magnification before the player's zoom is applied. */
  scale = 1;
  #zoom = 1;
  #wantedZoom = 1;

  zoom(factor: number): void {
    this.#wantedZoom = clamp(this.#wantedZoom * factor, 0.35, 3);
  }

  aim(camera: PerspectiveCamera, { focus, groundZ, width, height, ease }: CameraFrame): Box {
    this.#zoom = MathUtils.lerp(this.#zoom, this.#wantedZoom, ease);
    // A large screen shows the same area larger. A phone shows a smaller area, so that things stay legible.
    const pixelsPerMetre = Math.max(28, Math.sqrt(width * height) / 28) * this.#zoom * this.scale;
    const distance = height / 2 / pixelsPerMetre / Math.tan(HALF_FIELD);
    const { pitch, yaw } = this.viewAngle;
    const setback = Math.cos(pitch) * distance;
    camera.position.set(Math.sin(yaw) * setback, Math.sin(pitch) * distance, Math.cos(yaw) * setback);
    camera.rotation.set(-pitch, yaw, 0, "YXZ");
    camera.fov = MathUtils.radToDeg(HALF_FIELD * 2);
    camera.near = distance / 10;
    camera.far = distance * 10;

    const altitude = camera.position.y + Math.max(0, focus.y - groundZ);
    const reach = (altitude / Math.sin(pitch - HALF_FIELD)) * Math.sin(HALF_FIELD) * camera.aspect;
    const corners = [pitch - HALF_FIELD, pitch + HALF_FIELD].flatMap((angle) =>
      [-reach, reach].map((right) => screenToGround(this.viewAngle, right, setback - altitude / Math.tan(angle))),
    );
    return boxAround(corners.flatMap(({ x, y }) => [focus.x + x, focus.z + y]));
  }
}
