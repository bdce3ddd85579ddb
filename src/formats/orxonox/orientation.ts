import {
  type Attitude,
  about,
  attitudeOf,
  compose,
  type Quaternion,
  rotate,
  type Vector,
} from "../../geometry/rotation.ts";
import type { LevelElement } from "./element.ts";

// These are all in Marchland's axes, in which an unturned Orxonox object faces +y.
const UP: Vector = [0, 0, 1];
const TURNS: readonly (readonly [key: string, axis: Vector])[] = [
  ["yaw", UP],
  ["pitch", [1, 0, 0]],
  ["roll", [0, -1, 0]],
];

export const UNTURNED: Quaternion = [0, 0, 0, 1];

/** In Marchland's axes. */
export function vectorOf(element: LevelElement, key: string): Vector {
  const [x, y, z] = element.numbers<Vector>(key, [0, 0, 0]);
  return [x, 0 - z, y];
}

/** Relative to the parent, as are `position` and `lookat`. The other turns are about the element's own axes. */
export function rotationOf(element: LevelElement, [x, y, z]: Vector): Quaternion {
  let rotation = statedOrientation(element);
  if (element.has("lookat")) {
    const [toX, toY, toZ] = vectorOf(element, "lookat");
    rotation = compose(rotation, towards(rotate(inverse(rotation), [toX - x, toY - y, toZ - z])));
  }
  rotation = compose(rotation, towards(vectorOf(element, "direction")));
  for (const [key, axis] of TURNS) {
    rotation = compose(rotation, about(axis, ((element.number(key, 0) % 360) * Math.PI) / 180));
  }
  return rotation;
}

/** The rotation itself, which is all zero for an unturned object. */
export function turnOf(rotation: Quaternion): Attitude {
  const { heading, pitch, roll } = attitudeOf(rotation);
  return { heading: heading + 0, pitch: pitch + 0, roll: roll + 0 };
}

/** The attitude of a ship that faces as the object does. */
export function facingOf(rotation: Quaternion): Attitude {
  return turnOf(compose(rotation, about(UP, Math.PI / 2)));
}

function statedOrientation(element: LevelElement): Quaternion {
  const [w, x, y, z] = element.numbers<readonly [number, number, number, number]>("orientation", [1, 0, 0, 0]);
  return unit([x, -z, y, w]) ?? element.reject("orientation", "a quaternion w,x,y,z that is not all zero");
}

/**
 * The shortest rotation that points the nose along `way`. As in Ogre, a zero vector gives no rotation, and straight
 * back gives a yaw.
 */
function towards(way: Vector): Quaternion {
  const length = Math.hypot(...way);
  if (length === 0) return UNTURNED;
  const [x, y, z] = way;
  if (y < 0 && Math.hypot(x, z) < length * 1e-9) return about(UP, Math.PI);
  return unit([z, 0, -x, length + y])!;
}

function inverse([x, y, z, w]: Quaternion): Quaternion {
  return [-x, -y, -z, w];
}

function unit([x, y, z, w]: Quaternion): Quaternion | null {
  const length = Math.hypot(x, y, z, w);
  return length === 0 ? null : [x / length, y / length, z / length, w / length];
}
