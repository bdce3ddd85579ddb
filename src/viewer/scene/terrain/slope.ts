import { Matrix4, Quaternion, Vector3 } from "three";
import type { Lie } from "../triangles.ts";

const UP = new Vector3(0, 1, 0);

/** The rotation that tilts an object to match the ground's slope within `reach` of a point. */
export function slopeAt(lie: Lie, x: number, y: number, reach: number): Matrix4 {
  const here = lie(x, y) ?? 0;
  const fall = (dx: number, dy: number): number => (lie(x - dx, y - dy) ?? here) - (lie(x + dx, y + dy) ?? here);
  const normal = new Vector3(fall(reach, 0), 2 * reach, fall(0, reach)).normalize();
  return new Matrix4().makeRotationFromQuaternion(new Quaternion().setFromUnitVectors(UP, normal));
}
