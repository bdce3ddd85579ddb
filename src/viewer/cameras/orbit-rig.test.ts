import { PerspectiveCamera, Vector3 } from "three";
import { expect, test } from "vitest";
import { OrbitRig } from "./orbit-rig.ts";

const shotAt = (focus: Vector3) => ({ focus, groundZ: 0, width: 400, height: 300, ease: 0.1, cut: false, nowMs: 0 });

test.each([true, false])("the camera is never under the ground, however it turns (north up: %s)", (northUp) => {
  const crags = (x: number, y: number): number => 40 * Math.sin(x / 9) * Math.cos(y / 5) + x;
  const rig = new OrbitRig(crags, () => null);
  const camera = new PerspectiveCamera();
  rig.face(northUp);
  for (let i = 0; i < 500; i++) {
    const focus = new Vector3(i, crags(i, i / 3), i / 3);
    rig.turn(0.7, Math.sin(i));
    rig.zoom(Math.exp(Math.cos(i / 20)));
    rig.aim(camera, shotAt(focus));
    const eye = camera.position
      .clone()
      .multiply(new Vector3(northUp ? -1 : 1, 1, 1))
      .add(focus);
    expect(eye.y - crags(eye.x, eye.z)).toBeGreaterThan(1);
  }
});

test("it rises out of shallow water, and stays with the player in deep water", () => {
  const aboveWater = (depth: number): number => {
    const camera = new PerspectiveCamera();
    new OrbitRig(
      () => 0,
      () => depth,
    ).aim(camera, { ...shotAt(new Vector3()), cut: true });
    return camera.position.y - depth;
  };
  expect(aboveWater(5)).toBeGreaterThan(1);
  expect(aboveWater(30)).toBeLessThan(-20);
});
