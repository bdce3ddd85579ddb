import { type BufferGeometry, CircleGeometry, ConeGeometry, CylinderGeometry, Vector3 } from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Vector } from "../../../geometry/rotation.ts";
import { paint } from "../graphics/paint.ts";

// A ship is about 9 m long, in the world's axes: its nose points along +x, and its top along +z.

const SIDES = [-1, 1];
const NOZZLE = { x: -3.5, y: 1.25, z: 0, radius: 0.46 } as const;
export const NOZZLE_X = NOZZLE.x;

const solid = (corners: Vector[]): BufferGeometry => new ConvexGeometry(corners.map((at) => new Vector3(...at)));
const flipped = (corners: Vector[]): Vector[] => corners.map(([x, y, z]) => [x, -y, z]);
/** A convex solid that is symmetric about the centre plane, from the vertices of its left half. */
const whole = (color: string, ...half: Vector[]): BufferGeometry => paint(solid([...half, ...flipped(half)]), color);
const pair = (color: string, ...left: Vector[]): BufferGeometry[] =>
  [left, flipped(left)].map((corners) => paint(solid(corners), color));
const onEngines = (shape: BufferGeometry, x: number): BufferGeometry[] =>
  SIDES.map((side) =>
    shape
      .toNonIndexed()
      .deleteAttribute("uv")
      .translate(x, side * NOZZLE.y, NOZZLE.z),
  );

export function hullShape(): BufferGeometry {
  const engine = paint(new CylinderGeometry(0.64, 0.48, 3, 8).rotateZ(Math.PI / 2), "#6b7488");
  const nozzle = paint(new CircleGeometry(NOZZLE.radius + 0.06, 8).rotateY(-Math.PI / 2), "#141824");
  return mergeGeometries([
    whole(
      "#e4e8ef",
      [5.2, 0.12, -0.1],
      [0.6, 1, 0],
      [0.2, 0.45, 0.65],
      [0.4, 0.5, -0.55],
      [-2.9, 0.8, 0],
      [-2.6, 0.35, 0.55],
    ),
    whole("#2f6f9f", [2.7, 0.15, 0.3], [1.2, 0.28, 1], [0, 0.26, 1.1], [0.6, 0.55, 0.45], [-1.2, 0.2, 0.6]),
    ...pair("#c3cad8", [1.4, 0.8, 0], [-2.4, 0.8, 0.22], [-2.4, 0.8, -0.2], [-1.5, 3.7, -0.25], [-3, 3.7, -0.25]),
    ...onEngines(engine, NOZZLE.x + 1.52),
    ...onEngines(nozzle, NOZZLE.x + 0.01),
  ]);
}

/** The parts that take the ship's own colour. */
export function trimShape(): BufferGeometry {
  return mergeGeometries([
    ...pair(
      "#ffffff",
      [-1.3, 3.6, -0.2],
      [-3.05, 3.6, -0.12],
      [-3.05, 3.6, -0.36],
      [-2.5, 4.9, -0.5],
      [-3.6, 4.9, -0.5],
    ),
    ...pair("#ffffff", [0.9, 3.65, -0.25], [-1.6, 3.5, -0.25], [-1.6, 3.8, -0.25], [-1.6, 3.65, 0]),
    ...pair("#ffffff", [-1, 1.25, 0.4], [-3, 1.1, 0.5], [-3, 1.4, 0.5], [-2.9, 1.9, 2], [-3.7, 1.9, 2]),
    whole("#ffffff", [-1.2, 0.16, 0.68], [-2.7, 0.2, 0.62], [-2.95, 0.25, 0.1], [-1.2, 0.16, 0.3]),
  ]);
}

/** Both flames, from x = 0 back to x = -1. */
export function flameShape(): BufferGeometry {
  const cones = [1, 0.7, 0.4].map((part) =>
    new ConeGeometry(NOZZLE.radius * (0.25 + part), part, 12, 1, true).translate(0, part / 2, 0).rotateZ(Math.PI / 2),
  );
  return mergeGeometries(cones.flatMap((cone) => onEngines(cone, 0)));
}
