// The realm's browser test checks the pixels.
import { expect, test } from "vitest";
import type { Scene } from "../space/scene.ts";
import { paintScene } from "./index.ts";

test("a scene that no canvas can hold is refused, and so is a missing scale", async () => {
  const scene = { bounds: { minX: -1000, minY: 0, maxX: 1000, maxY: 10 } } as Scene;
  await expect(paintScene(scene, { pixelsPerMetre: 16 })).rejects.toThrow("32000 by 160 pixels is too large");
  await expect(paintScene({ ...scene, bounds: null }, { pixelsPerMetre: 16 })).rejects.toThrow("without bounds");
  await expect(paintScene(scene, undefined as never)).rejects.toThrow("pixelsPerMetre");
});
