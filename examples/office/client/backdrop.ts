import type { Scene } from "marchland/client";

/** The maps' pixels to a metre. */
export const PIXELS = 16;

/** A space's map, painted once: what lies under the people, and what hangs over them. */
export interface Backdrop {
  readonly scene: Scene;
  readonly below: OffscreenCanvas;
  readonly above: OffscreenCanvas;
}

async function loadPicture(src: string): Promise<HTMLImageElement> {
  const image = Object.assign(new Image(), { crossOrigin: "anonymous", src });
  await image.decode();
  return image;
}

export async function loadBackdrop(scene: Scene): Promise<Backdrop> {
  const { images, stamps, layers } = scene.art;
  const pictures = await Promise.all(images.map(loadPicture));

  const paint = (overhead: boolean): OffscreenCanvas => {
    const canvas = new OffscreenCanvas(scene.bounds!.maxX * PIXELS, scene.bounds!.maxY * PIXELS);
    const pen = canvas.getContext("2d")!;
    for (const { cells, opacity } of layers.filter((layer) => layer.overhead === overhead)) {
      pen.globalAlpha = opacity;
      for (let i = 0; i < cells.length; i += 3) {
        const { image, source, corner, across, down } = stamps[cells[i]!]!;
        const picture = pictures[image]!;
        pen.setTransform(PIXELS, 0, 0, PIXELS, 0, 0);
        pen.transform(...across, ...down, cells[i + 1]! + corner[0], cells[i + 2]! + corner[1]);
        pen.drawImage(picture, ...(source ?? ([0, 0, picture.width, picture.height] as const)), 0, 0, 1, 1);
      }
    }
    return canvas;
  };
  return { scene, below: paint(false), above: paint(true) };
}
