import { Object3D, Vector3 } from "three";
import { afterEach, expect, test, vi } from "vitest";
import { Stage } from "./stage.ts";

vi.mock("three", async (original) => ({
  ...(await original<object>()),
  WebGLRenderer: class {
    getPixelRatio = (): number => 1;
    setDrawingBufferSize(): void {}
  },
}));

afterEach(() => vi.unstubAllGlobals());

/** Where a slow walker is in each frame, in the float32 that a shader gets. */
function drawn(originMetres: number): number[] {
  const stage = new Stage({} as HTMLCanvasElement);
  const walker = new Object3D();
  stage.world.add(walker);
  return Array.from({ length: 50 }, (_, frame) => {
    walker.position.set(originMetres + frame * 0.002, 0, -originMetres);
    stage.follow({ x: originMetres, y: -originMetres, z: 0, heading: 0 }, 0.02, frame * 20);
    return Math.fround(walker.getWorldPosition(new Vector3()).x) - Math.fround(stage.camera.position.x);
  });
}

test("far from the origin, a slow walker is drawn as steadily as at it", () => {
  for (const [name, value] of Object.entries({ innerWidth: 400, innerHeight: 300, devicePixelRatio: 1 })) {
    vi.stubGlobal(name, value);
  }
  const near = drawn(0);
  expect(new Set(near).size).toBe(near.length);
  expect(drawn(5_000_000)).toEqual(near.map((x) => expect.closeTo(x, 5)));
});
