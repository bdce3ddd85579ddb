import { type Box, boxAround, boxOfShape, grow, type Point, type Shape, shapeContains } from "../geometry/shapes.ts";
import type { MapPlace } from "../protocol/wire/inspector.ts";
import type { Painter } from "./painter.ts";
import { ACCENT, hexOf, INK, PLACE_COLORS } from "./palette.ts";

/** How close the pointer must be to a small target, in pixels. */
export const REACH_PIXELS = 9;

/** A marker or a portal is a circle without a radius. */
export function shapeOf({ value }: MapPlace): Shape {
  if ("shape" in value) return value.shape;
  if ("center" in value) return { kind: "circle", x: value.center[0], y: value.center[1], radius: value.radius };
  return { kind: "circle", x: value.x, y: value.y, radius: 0 };
}

const boxes = new WeakMap<MapPlace, Box>();

export function boxOf(place: MapPlace): Box {
  if (!boxes.has(place)) boxes.set(place, boxOfShape(shapeOf(place)));
  return boxes.get(place)!;
}

export function boxOfAll(places: readonly MapPlace[], entry: Point): Box {
  const corners = places.map(boxOf).flatMap(({ minX, minY, maxX, maxY }) => [minX, minY, maxX, maxY]);
  return grow(boxAround([entry.x, entry.y, ...corners]), 64);
}

/** The places under a point, smallest first. A boundary is hit only on its rim, since it may enclose everything. */
export function placesAt(places: readonly MapPlace[], at: Point, scale: number): MapPlace[] {
  const size = (place: MapPlace): number => {
    const { minX, minY, maxX, maxY } = boxOf(place);
    return (maxX - minX) * (maxY - minY);
  };
  const isHit = (place: MapPlace): boolean => {
    const shape = shapeOf(place);
    if (shape.kind !== "circle") return shapeContains(shape, at.x, at.y);
    const beyond = Math.hypot(at.x - shape.x, at.y - shape.y) - shape.radius;
    return (place.kind === "boundary" ? Math.abs(beyond) : beyond) * scale < REACH_PIXELS;
  };
  return places.filter(isHit).sort((a, b) => size(a) - size(b));
}

export function paintPlace(painter: Painter, place: MapPlace, emphasis: "faint" | "plain" | "selected"): void {
  const [shape, box] = [shapeOf(place), boxOf(place)];
  if (!painter.sees(box)) return;
  const selected = emphasis === "selected";
  const color = selected ? ACCENT : PLACE_COLORS[place.kind];
  const alpha = emphasis === "faint" ? 0.2 : 1;
  const { camera } = painter;
  const middle = { x: (box.minX + box.maxX) / 2, y: (box.minY + box.maxY) / 2 };
  let pixel = camera.toScreen(middle);
  let roomy = (box.maxX - box.minX) * camera.scale > 44;

  if (place.kind === "marker" || place.kind === "portal") {
    const { x, y, heading } = place.value;
    if (place.kind === "portal") {
      const half = (place.value.opening ?? 0) / 2;
      const [dx, dy] = [-Math.sin(heading) * half, Math.cos(heading) * half];
      painter.outlines([[x - dx, y - dy, x + dx, y + dy]], false).stroke(color, 4, alpha);
    }
    painter
      .teardrop(middle, heading, selected ? 6 : 4)
      .fill(INK, 0.7 * alpha)
      .stroke(color, 1.5, alpha);
    pixel = { x: pixel.x, y: pixel.y + 17 };
    roomy = place.kind === "portal" || camera.scale > 14;
  } else if (place.kind === "boundary") {
    painter.shape(shape).fill(color, place.value.reaction === "keep-out" ? 0.16 * alpha : 0);
    painter.stroke(color, 2, alpha, place.value.reaction === "damage" ? [3, 5] : [12, 5]);
    pixel = { x: pixel.x, y: pixel.y - place.value.radius * camera.scale - 14 };
  } else {
    const fog = place.kind === "zone" ? place.value.features.fog : undefined;
    painter.shape(shape).fill(fog ? hexOf(fog.color) : color, alpha * (fog || place.kind === "door" ? 0.4 : 0.08));
    painter.stroke(color, selected ? 2 : 1.25, alpha * 0.9, place.source === "running" ? [5, 4] : []);
  }
  if (selected || (roomy && emphasis === "plain")) painter.label(place.value.name, pixel, color, selected ? 5 : 2);
}
