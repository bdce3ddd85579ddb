import { drawLayers } from "../canvas/draw-layers.ts";
import { type Box, boxAround } from "../geometry/shapes.ts";
import type { Art } from "../space/map.ts";
import type { Scene } from "../space/scene.ts";
import { fetchAsAdmin } from "./api.ts";
import type { Painter } from "./painter.ts";
import { hexOf, INK } from "./palette.ts";

const MAX_PIXELS = 4096;
const PIXELS_PER_METRE = 32;

/** Returns null if the image is missing, or in a format that the browser cannot read. */
async function loadPicture(url: string): Promise<HTMLImageElement | null> {
  const src = URL.createObjectURL(await (await fetchAsAdmin(`../${url}`)).blob());
  return new Promise<HTMLImageElement | null>((resolve) => {
    const image = new Image();
    Object.assign(image, { onload: () => resolve(image), onerror: () => resolve(null), src });
  }).finally(() => URL.revokeObjectURL(src));
}

/** Renders all of a map's art into one canvas, so that a frame needs only one copy. */
async function bake(art: Art, box: Box): Promise<HTMLCanvasElement> {
  const { images, background } = art;
  const pictures = await Promise.all(images.map(loadPicture));
  const [width, height] = [box.maxX - box.minX, box.maxY - box.minY];
  const fitting = Math.min(PIXELS_PER_METRE, MAX_PIXELS / Math.max(width, height));
  // A whole number of pixels per metre leaves no seams between tiles.
  const scale = Math.floor(fitting) || fitting;
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
  const context = canvas.getContext("2d")!;
  context.fillStyle = background ? hexOf(background) : "transparent";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(scale, 0, 0, scale, -box.minX * scale, -box.minY * scale);
  for (const overhead of [false, true]) drawLayers(context, art, pictures, overhead);
  return canvas;
}

/** A space's art and walls. */
export class Backdrop {
  readonly scene: Scene;
  readonly #art: HTMLCanvasElement | null;
  readonly #boxes: readonly Box[];

  static async load(space: string): Promise<Backdrop> {
    const scene: Scene = await (await fetchAsAdmin(`../scene?${new URLSearchParams({ space })}`)).json();
    return new Backdrop(
      scene,
      scene.bounds && scene.art.layers.length > 0 ? await bake(scene.art, scene.bounds) : null,
    );
  }

  constructor(scene: Scene, art: HTMLCanvasElement | null) {
    this.scene = scene;
    this.#art = art;
    this.#boxes = scene.walls.map(({ points }) => boxAround(points));
  }

  /**
   * Draws the art dimmed, so that places stand out. `muted` also desaturates it, so that the workers' colours stand
   * out.
   */
  paintArt(painter: Painter, muted: boolean): void {
    const { context, camera } = painter;
    const { bounds } = this.scene;
    if (!this.#art || !bounds) return;
    const { x, y } = camera.toScreen({ x: bounds.minX, y: bounds.minY });
    const [width, height] = [bounds.maxX - bounds.minX, bounds.maxY - bounds.minY];
    context.save();
    context.imageSmoothingEnabled = camera.scale * width < this.#art.width;
    context.imageSmoothingQuality = "medium";
    context.transform(camera.scale, 0, 0, camera.scaleY, x, y);
    context.drawImage(this.#art, 0, 0, width, height);
    context.restore();
    context.globalCompositeOperation = "saturation";
    if (muted) painter.box(bounds).fill("gray", 0.6);
    context.globalCompositeOperation = "source-over";
    painter.box(bounds).fill(INK, muted ? 0.55 : 0.3);
  }

  paintWalls(painter: Painter, overArt: boolean): void {
    const seen = this.scene.walls.filter((_, index) => painter.sees(this.#boxes[index]!));
    const [color, alpha] = overArt && this.#art ? [INK, 0.3] : ["#66758c", 0.6];
    painter.outlines(seen.flatMap(({ points, solid }) => (solid ? [points] : []))).fill(color, alpha);
    const lines = seen.flatMap(({ points, solid }) => (solid ? [] : [points]));
    painter.outlines(lines, false).stroke(color, 2, 0.8);
  }
}
