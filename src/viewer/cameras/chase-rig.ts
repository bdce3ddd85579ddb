import { MathUtils, Matrix4, type PerspectiveCamera, Quaternion, Vector3 } from "three";
import { type Attitude, quaternionOf } from "../../geometry/rotation.ts";
import { type Box, boxAround, clamp, type Pose } from "../../geometry/shapes.ts";
import type { CameraFrame, Rig } from "./rig.ts";
import { Speedometer } from "./speedometer.ts";
import { FROM_THE_SOUTH, type ViewAngle } from "./view-angle.ts";

const BOOM_METRES = { least: 12, usual: 21, most: 120 } as const;
/** The camera's height above the ship, for each metre that it is behind the ship. */
const RISE = 0.33;
const FIELD_DEGREES = { still: 60, fast: 70 } as const;
const FAST_METRES_PER_SECOND = 150;

const turnOf = (x: Vector3, y: Vector3, z: Vector3): Quaternion =>
  new Quaternion().setFromRotationMatrix(new Matrix4().makeBasis(x, y, z));
/** Rotates from world axes to the axes of the camera's parent. A mirrored stage draws (x, y, z) at (-x, z, y). */
export const TO_STAGE = turnOf(new Vector3(-1, 0, 0), new Vector3(0, 0, 1), new Vector3(0, 1, 0));
/** Rotates from the camera's axes to the ship's, so that the camera looks along the nose and slightly down. */
const AHEAD = turnOf(new Vector3(0, -1, 0), new Vector3(0, 0, 1), new Vector3(-1, 0, 0)).multiply(
  new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), -0.09),
);

/** A chase camera behind a ship, which rolls with the ship. It lags in turns, so that the ship is seen to turn. */
export class ChaseRig implements Rig {
  readonly viewAngle: ViewAngle = { ...FROM_THE_SOUTH, atEyeLevel: true };
  readonly rigid = true;
  readonly speedometer = new Speedometer();
  readonly #ship: () => Readonly<Pose & Attitude>;
  readonly #turn = new Quaternion();
  #boom: number = BOOM_METRES.usual;
  #wantedBoom: number = BOOM_METRES.usual;
  #speedFraction = 0;

  constructor(ship: () => Readonly<Pose & Attitude>) {
    this.#ship = ship;
  }

  zoom(factor: number): void {
    this.#wantedBoom = clamp(this.#wantedBoom / factor, BOOM_METRES.least, BOOM_METRES.most);
  }

  aim(camera: PerspectiveCamera, { focus, ease, cut, nowMs }: CameraFrame): Box {
    const ship = this.#ship();
    this.speedometer.advance(ship, nowMs);
    this.#turn.slerp(new Quaternion(...quaternionOf(ship)), cut || this.speedometer.jumped ? 1 : ease);
    this.#boom = MathUtils.lerp(this.#boom, this.#wantedBoom, ease);
    this.#speedFraction = MathUtils.lerp(
      this.#speedFraction,
      Math.min(1, this.speedometer.speed / FAST_METRES_PER_SECOND),
      ease / 3,
    );

    camera.quaternion.multiplyQuaternions(TO_STAGE, this.#turn);
    camera.position.set(-this.#boom, 0, this.#boom * RISE).applyQuaternion(camera.quaternion);
    camera.quaternion.multiply(AHEAD);
    camera.fov = MathUtils.lerp(FIELD_DEGREES.still, FIELD_DEGREES.fast, this.#speedFraction);
    camera.near = 2;
    camera.far = 200_000;
    return boxAround([focus.x, focus.z]);
  }
}
