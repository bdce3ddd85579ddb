import { boxOutline, type Outline } from "../../geometry/shapes.ts";
import type { TiledObject } from "./model.ts";

/** An object's points relative to its position. `sides` is how many a full circle gets, a multiple of four. */
export function outlineOf({ form, width, height, points }: TiledObject, sides: number): Outline {
  if (form === "polygon" || form === "polyline") return points;
  if (form === "point" || form === "text" || form === "tile" || (width === 0 && height === 0)) return [];
  if (width === 0 || height === 0) return [0, 0, width, height];
  if (form === "rectangle") return boxOutline({ minX: 0, minY: 0, maxX: width, maxY: height });

  // Four quarters of an ellipse, which a capsule pulls apart along its longer side.
  const [halfX, halfY] = [Math.abs(width) / 2, Math.abs(height) / 2];
  const [radiusX, radiusY] = form === "capsule" ? [Math.min(halfX, halfY), Math.min(halfX, halfY)] : [halfX, halfY];
  const outline: number[] = [];
  for (let quarter = 0; quarter < 4; quarter++) {
    const centreX = width / 2 + (quarter === 0 || quarter === 3 ? 1 : -1) * (halfX - radiusX);
    const centreY = height / 2 + (quarter < 2 ? 1 : -1) * (halfY - radiusY);
    const straightFollows = quarter % 2 === 0 ? halfX > radiusX : halfY > radiusY;
    for (let step = 0; step < sides / 4 + Number(straightFollows); step++) {
      const angle = (quarter / 4 + step / sides) * 2 * Math.PI;
      outline.push(centreX + radiusX * Math.cos(angle), centreY + radiusY * Math.sin(angle));
    }
  }
  return outline;
}

/** Looks for a bend rather than summing the area, in which the halves of a bow tie would cancel. */
export function hasArea({ form, width, height, points }: TiledObject): boolean {
  if (form === "point" || form === "polyline" || form === "text") return false;
  if (form !== "polygon") return width !== 0 && height !== 0;
  const [x = 0, y = 0] = points;
  for (let i = 4; i < points.length; i += 2) {
    if ((points[i - 2]! - x) * (points[i + 1]! - y) !== (points[i - 1]! - y) * (points[i]! - x)) return true;
  }
  return false;
}
