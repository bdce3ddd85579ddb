import type { Art } from "../space/map.ts";

/** Draws the layers that are under the entities, or those over them. The context's transform must take metres. */
export function drawLayers(
  context: CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D,
  { stamps, layers }: Art,
  pictures: readonly (HTMLImageElement | null)[],
  overhead: boolean,
): void {
  const metres = context.getTransform();
  context.save();
  context.imageSmoothingEnabled = false;
  for (const { cells, opacity } of layers.filter((layer) => layer.overhead === overhead)) {
    context.globalAlpha = opacity;
    for (let i = 0; i < cells.length; i += 3) {
      const { image, source, corner, across, down } = stamps[cells[i]!]!;
      const picture = pictures[image];
      if (!picture) continue;
      const [left, top, width, height] = source ?? [0, 0, picture.width, picture.height];
      context.setTransform(metres);
      context.transform(...across, ...down, cells[i + 1]! + corner[0], cells[i + 2]! + corner[1]);
      context.drawImage(picture, left, top, width, height, 0, 0, 1, 1);
    }
  }
  context.restore();
}
