import { type Mesh, ShaderMaterial } from "three";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Art, Stamp } from "../../../space/map.ts";
import { FROM_ABOVE, screenToGround, viewAngleFor } from "../../cameras/view-angle.ts";
import type { LoadedPicture } from "./picture.ts";
import { TileArt } from "./tile-art.ts";

const AREA = { minX: 0, minY: 0, maxX: 8, maxY: 8 };
const [GLASS, SMOKE, BRICK, BROKEN] = [0, 1, 2, 3];

const pictures = ["glass", "smoke", "brick"].map(
  (name): LoadedPicture => ({
    width: 16,
    height: 16,
    material: new ShaderMaterial({ name }),
    isOpaque: () => name === "brick",
    dispose: () => {},
  }),
);

const tile = (image: number): Stamp => ({
  image,
  source: [0, 0, 16, 16],
  corner: [0, 0],
  across: [1, 0],
  down: [0, 1],
});

function artOf(...layers: number[][]): Art {
  return {
    images: [],
    stamps: [GLASS, SMOKE, BRICK, BROKEN].map(tile),
    animations: [],
    layers: layers.map((cells) => ({ name: "", opacity: 1, overhead: false, cells })),
    background: null,
  };
}

const build = (art: Art, area = AREA): Mesh[] => new TileArt(art, pictures, false).build(area);

/** Each draw call's picture and number of tiles, in order. */
const calls = (art: Art): string[] =>
  build(art)
    .sort((a, b) => a.renderOrder - b.renderOrder)
    .map((mesh) => `${(mesh.material as ShaderMaterial).name} ${mesh.geometry.getAttribute("position").count / 4}`);

test("tiles of one picture share a draw call, unless that would change what covers what", () => {
  expect(calls(artOf([GLASS, 0, 0, SMOKE, 1, 0, GLASS, 2, 0]))).toEqual(["glass 2", "smoke 1"]);
  expect(calls(artOf([GLASS, 0, 0, SMOKE, 1, 0], [GLASS, 1, 0]))).toEqual(["glass 1", "smoke 1", "glass 1"]);
});

test("a tile is left out only if it is wholly hidden, outside the visible area, or from a broken picture", () => {
  expect(calls(artOf([GLASS, 0, 0], [BRICK, 0, 0, SMOKE, 20, 0, BROKEN, 3, 3]))).toEqual(["brick 1"]);
  expect(calls(artOf([GLASS, 0, 0], [BRICK, 0.125, 0]))).toEqual(["glass 1", "brick 1"]);
  expect(new TileArt(artOf([BROKEN, 0, 0]), pictures, false).isEmpty).toBe(true);
});

test("an animated tile shows each frame for its time, from any picture, and hides nothing beneath it", () => {
  const now = vi.spyOn(Date, "now");
  onTestFinished(() => now.mockRestore());
  const frame = (image: number, x: number, durationMs: number) => ({
    image,
    source: [x, 0, 8, 8] as const,
    durationMs,
  });
  const meshes = build({
    ...artOf([0, 0, 0], [1, 0, 0]),
    stamps: [tile(GLASS), { ...tile(BRICK), animation: 0 }],
    animations: [[frame(BRICK, 2, 100), frame(BRICK, 4, 300), frame(SMOKE, 6, 100)]],
  });
  const shownAt = (timeMs: number): string[] => {
    now.mockReturnValue(timeMs);
    return meshes.flatMap((mesh) => {
      (mesh.onBeforeRender as () => void)();
      const texel = mesh.geometry.getAttribute("texel");
      return texel.getZ(0) > 0 ? `${(mesh.material as ShaderMaterial).name} ${texel.getX(0)}` : [];
    });
  };
  expect([99, 100, 400, 500].map(shownAt)).toEqual(
    ["brick 2", "brick 4", "smoke 6", "brick 2"].map((top) => ["glass 0", top]),
  );
});

test("vertices are exact 5,000 km from the origin", () => {
  const [mesh] = build(artOf([GLASS, 5e6 + 0.0625, 0]), { ...AREA, minX: 5e6, maxX: 5e6 + 8 });
  expect(mesh!.geometry.getAttribute("position").getX(0)).toBe(0.0625);
});

test("isometric art is seen from its corner, where down the screen is +x and +y", () => {
  const diamond: Stamp = { ...tile(GLASS), source: [0, 0, 64, 32], across: [1, -1], down: [1, 1] };
  const viewAngle = viewAngleFor({ ...artOf(), stamps: [diamond] });
  expect(viewAngle.pitch).toBeCloseTo(Math.PI / 6);
  expect(screenToGround(viewAngle, 0, Math.SQRT2)).toEqual({ x: expect.closeTo(1), y: expect.closeTo(1) });
  expect(viewAngleFor(artOf())).toBe(FROM_ABOVE);
});
