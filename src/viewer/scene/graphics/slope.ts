import { Matrix4, Quaternion, Vector3 } from "three";
import type { HeightSampler } from "./mesh-builder.ts";

const UP = new Vector3(0, 1, 0);

/** The rotation that tilts an object to match the ground's slope within `reach` of a point. */
export function slopeAt(groundAt: HeightSampler, x: number, y: number, reach: number): Matrix4 {
  const here = groundAt(x, y) ?? 0;
  const fall = (dx: number, dy: number): number =>
    (groundAt(x - dx, y - dy) ?? here) - (groundAt(x + dx, y + dy) ?? here);
  const normal = new Vector3(fall(reach, 0), 2 * reach, fall(0, reach)).normalize();
  return new Matrix4().makeRotationFromQuaternion(new Quaternion().setFromUnitVectors(UP, normal));
}
