import { MathUtils, type PerspectiveCamera } from "three";
import { type Box, boxAround, clamp, grow } from "../../geometry/shapes.ts";
import type { HeightSampler } from "../scene/graphics/mesh-builder.ts";
import type { CameraFrame, Rig } from "./rig.ts";
import { screenToGround } from "./view-angle.ts";

const FIELD_DEGREES = 55;
const EYE_HEIGHT = 1.8;
const BOOM_METRES = { least: 4, usual: 12, most: 160 };
const PITCH = { least: 0.02, usual: 0.24, most: 1.45 };
/** The camera's distance from the ground. It is more than the distance to a corner of the near plane. */
const CLEARANCE_METRES = 1.2;
/** If the camera would be deeper than this, it stays under water with the player. */
const DIVE_METRES = 2;
/** Tilts the camera up, so that the player is below the centre of the screen and the hills are in view. */
const TILT_RADIANS = 0.12;
const SIGHT_SAMPLES = 12;
/** Plants, walls and zones are built within this distance of the player. */
const DETAIL_METRES = 128;

/** A third-person camera that the player can orbit. It rises to see over hills, and to stay above shallow water. */
export class OrbitRig implements Rig {
  readonly viewAngle = { pitch: PITCH.usual, yaw: 0, mirrored: false, atEyeLevel: true };
  readonly #ground: HeightSampler;
  readonly #water: HeightSampler;
  #boom = BOOM_METRES.usual;
  #wantedBoom = BOOM_METRES.usual;
  /** How far the camera is raised above the end of its boom. */
  #lift = 0;

  constructor(ground: HeightSampler, water: HeightSampler) {
    this.#ground = ground;
    this.#water = water;
  }

  /** Turns the camera to face the top of the map. */
  face(northUp: boolean): void {
    Object.assign(this.viewAngle, { yaw: northUp ? Math.PI : 0, mirrored: northUp });
  }

  zoom(factor: number): void {
    this.#wantedBoom = clamp(this.#wantedBoom / factor, BOOM_METRES.least, BOOM_METRES.most);
  }

  turn(left: number, down: number): void {
    this.viewAngle.yaw += left;
    this.viewAngle.pitch = clamp(this.viewAngle.pitch + down, PITCH.least, PITCH.most);
  }

  aim(camera: PerspectiveCamera, { focus, ease, cut }: CameraFrame): Box {
    this.#boom = MathUtils.lerp(this.#boom, this.#wantedBoom, ease);
    const { pitch, yaw } = this.viewAngle;
    const [setback, rise] = [Math.cos(pitch) * this.#boom, Math.sin(pitch) * this.#boom];
    const back = screenToGround(this.viewAngle, 0, setback);
    const [x, y] = [focus.x + back.x, focus.z + back.y];
    const aboveEye = (height: number | null): number => (height ?? -Infinity) - focus.y - EYE_HEIGHT;

    let lowest = -Infinity;
    for (const dx of [-1, 0, 1]) {
      for (const dy of [-1, 0, 1]) lowest = Math.max(lowest, aboveEye(this.#ground(x + dx, y + dy)));
    }
    lowest += CLEARANCE_METRES;
    let clear = lowest;
    for (let i = 1; i <= SIGHT_SAMPLES; i++) {
      const part = i / SIGHT_SAMPLES;
      const hill = aboveEye(this.#ground(focus.x + back.x * part, focus.z + back.y * part));
      clear = Math.max(clear, (hill + CLEARANCE_METRES) / part);
    }
    const surface = aboveEye(this.#water(x, y));
    if (Math.max(clear, rise) > surface - DIVE_METRES) clear = Math.max(clear, surface + CLEARANCE_METRES);
    // Limit the lift, since at the foot of a cliff no height gives a clear line of sight.
    const wanted = clamp(clear - rise, 0, this.#boom * 3);
    this.#lift = Math.max(MathUtils.lerp(this.#lift, wanted, cut ? 1 : ease), lowest - rise);

    const height = rise + this.#lift;
    camera.position.set(Math.sin(yaw) * setback, EYE_HEIGHT + height, Math.cos(yaw) * setback);
    camera.rotation.set(TILT_RADIANS - Math.atan2(height, setback), yaw, 0, "YXZ");
    camera.fov = FIELD_DEGREES;
    camera.near = 0.5;
    camera.far = 4000 + height;
    return grow(boxAround([focus.x, focus.z]), DETAIL_METRES);
  }
}
