import Flatbush from "flatbush";
import type { Box } from "../../../geometry/shapes.ts";

/**
 * Builds a spatial index. The returned function gives the indexes of the boxes that touch an area, in ascending order.
 */
export function indexBoxes(count: number, boxOf: (index: number) => Box): (area: Box) => number[] {
  if (count === 0) return () => [];
  const index = new Flatbush(count);
  for (let i = 0; i < count; i++) {
    const box = boxOf(i);
    index.add(box.minX, box.minY, box.maxX, box.maxY);
  }
  index.finish();
  return (area) => index.search(area.minX, area.minY, area.maxX, area.maxY).sort((a, b) => a - b);
}
