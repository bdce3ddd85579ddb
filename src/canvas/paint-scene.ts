import { InputError } from "../base/errors.ts";
import { checkRange } from "../base/options.ts";
import type { Scene } from "../space/scene.ts";
import { drawLayers } from "./draw-layers.ts";

/** Browsers leave a larger canvas blank, with no error. */
const MAX_SIDE_PIXELS = 16_384;

export interface PaintOptions {
  /** For a Tiled map, the width of a tile in pixels keeps the art as it was drawn. */
  readonly pixelsPerMetre: number;
}

/** The top left corner of both canvases is at `minX` and `minY` of the scene's bounds. */
export interface PaintedScene {
  readonly scene: Scene;
  /** What lies under the entities. It is transparent where the map has no art. */
  readonly below: OffscreenCanvas;
  /** What hangs over them, such as roofs. */
  readonly above: OffscreenCanvas;
}

/** Loads the images of a scene, and paints its art once. An animated tile stands still. */
export async function paintScene(scene: Scene, options: PaintOptions): Promise<PaintedScene> {
  const scale = checkRange(options?.pixelsPerMetre, 0.001, MAX_SIDE_PIXELS, "pixelsPerMetre");
  if (!scene.bounds) throw new InputError("a space without bounds does not fit on a canvas");
  const { minX, minY, maxX, maxY } = scene.bounds;
  const [width, height] = [Math.ceil((maxX - minX) * scale), Math.ceil((maxY - minY) * scale)];
  if (Math.max(width, height) > MAX_SIDE_PIXELS) {
    throw new InputError(`a canvas of ${width} by ${height} pixels is too large: give fewer pixelsPerMetre`);
  }
  const pictures = await Promise.all(scene.art.images.map(loadPicture));
  const paint = (overhead: boolean): OffscreenCanvas => {
    const context = new OffscreenCanvas(width, height).getContext("2d")!;
    context.setTransform(scale, 0, 0, scale, -minX * scale, -minY * scale);
    drawLayers(context, scene.art, pictures, overhead);
    context.resetTransform();
    return context.canvas;
  };
  return { scene, below: paint(false), above: paint(true) };
}

async function loadPicture(src: string): Promise<HTMLImageElement> {
  const image = Object.assign(new Image(), { crossOrigin: "anonymous", src });
  await image.decode();
  return image;
}
