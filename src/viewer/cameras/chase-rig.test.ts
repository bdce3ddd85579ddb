import { PerspectiveCamera, Vector3 } from "three";
import { expect, test } from "vitest";
import { quaternionOf, rotate, type Vector } from "../../geometry/rotation.ts";
import { ChaseRig, TO_STAGE } from "./chase-rig.ts";

function chase() {
  const ship = { x: 10_000, y: 0, z: 0, heading: 2, pitch: 1.2, roll: -2.5 };
  const rig = new ChaseRig(() => ship);
  const camera = new PerspectiveCamera();
  let nowMs = 0;
  const frame = (): void => {
    nowMs += 16;
    rig.aim(camera, { focus: new Vector3(), groundZ: 0, width: 1, height: 1, ease: 0.1, cut: false, nowMs });
    camera.updateMatrixWorld();
  };
  const onScreen = (offset: Vector): Vector3 =>
    new Vector3(...rotate(quaternionOf(ship), offset)).applyQuaternion(TO_STAGE).project(camera);
  frame();
  frame();
  return { ship, frame, onScreen };
}

test("the ship's left is on the left and its top is up, in any attitude", () => {
  const { onScreen } = chase();
  expect(onScreen([1000, 0, 0]).x).toBeCloseTo(0);
  expect(onScreen([0, 5, 0]).x).toBeLessThan(-0.2);
  expect(onScreen([0, 0, 5]).y).toBeGreaterThan(onScreen([0, 0, 0]).y + 0.2);
});

test("the camera lags in a turn, and snaps at a door", () => {
  const { ship, frame, onScreen } = chase();
  ship.heading += 0.5;
  frame();
  expect(Math.abs(onScreen([1000, 0, 0]).x)).toBeGreaterThan(0.1);
  Object.assign(ship, { x: 0, heading: -1 });
  frame();
  expect(onScreen([1000, 0, 0]).x).toBeCloseTo(0);
});
