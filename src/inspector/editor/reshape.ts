import type { Outline, Point, Shape } from "../../geometry/shapes.ts";
import type { MapPlace } from "../../protocol/wire/inspector.ts";
import type { Boundary } from "../../space/boundaries/boundary.ts";
import { fillBoundary } from "../../space/boundaries/checks.ts";
import { shapeOf } from "../places.ts";

/** The distance from a marker to the handle that sets its heading. */
const HEADING_PIXELS = 32;
/** An edge shorter than this has no handle at its midpoint. */
const EDGE_PIXELS = 36;

/** A draggable handle. A `minor` handle is at an edge's midpoint, and adds a vertex. */
export interface Handle extends Point {
  readonly minor?: boolean;
  moved(to: Point): MapPlace;
  removed?(): MapPlace;
}

export const rounded = (value: number): number => Number(value.toFixed(3));

/**
 * Updates a boundary's warn and show distances for its new radius and reaction, if they still have their default
 * values.
 */
function follow(old: Boundary, next: Boundary): Boundary {
  const usual = ({ name, radius, reaction }: Boundary): Boundary => fillBoundary({ name, radius, reaction });
  if (!(next.radius > 0.001 && next.radius < 1e8)) return next;
  const [was, is] = [usual(old), usual(next)];
  const keys = (["warnDistance", "showDistance"] as const).filter((key) => next[key] === was[key]);
  return { ...next, ...Object.fromEntries(keys.map((key) => [key, is[key]])) };
}

export function changed(place: MapPlace, fields: object): MapPlace {
  const next = { ...place, value: { ...place.value, ...fields } } as MapPlace;
  return place.kind === "boundary" && next.kind === "boundary"
    ? { ...next, value: follow(place.value, next.value) }
    : next;
}

function withShape(place: MapPlace, shape: Shape): MapPlace {
  const { value } = place;
  if ("shape" in value || shape.kind !== "circle") return changed(place, { shape });
  const { x, y, radius } = shape;
  return changed(place, "center" in value ? { center: [x, y, value.center[2]], radius } : { x, y });
}

export function shifted(place: MapPlace, dx: number, dy: number): MapPlace {
  const shape = shapeOf(place);
  const shift = (points: Outline): Outline => points.map((value, i) => rounded(value + (i % 2 ? dy : dx)));
  if (shape.kind === "polygon") return withShape(place, { ...shape, points: shift(shape.points) });
  if (shape.kind === "tiles") return withShape(place, { ...shape, pieces: shape.pieces.map(shift) });
  return withShape(place, { ...shape, x: rounded(shape.x + dx), y: rounded(shape.y + dy) });
}

export function radiusTo(center: Point, { x, y }: Point): number {
  return Math.max(0.1, Number(Math.hypot(x - center.x, y - center.y).toFixed(1)));
}

export function headingTo(from: Point, { x, y }: Point): number {
  return rounded(Math.atan2(y - from.y, x - from.x));
}

function cornersOf(points: Outline, scale: number, make: (points: Outline) => MapPlace): Handle[] {
  const [corners, middles]: [Handle[], Handle[]] = [[], []];
  for (let i = 0; i < points.length; i += 2) {
    const [x, y, nextX, nextY] = [0, 1, 2, 3].map((step) => points[(i + step) % points.length]!) as [
      number,
      number,
      number,
      number,
    ];
    const removed = points.length > 6 ? (): MapPlace => make(points.toSpliced(i, 2)) : undefined;
    corners.push({ x, y, moved: (to) => make(points.toSpliced(i, 2, to.x, to.y)), removed });
    if (Math.hypot(nextX - x, nextY - y) * scale < EDGE_PIXELS) continue;
    const middle = { x: (x + nextX) / 2, y: (y + nextY) / 2, minor: true };
    middles.push({ ...middle, moved: (to) => make(points.toSpliced(i + 2, 0, to.x, to.y)) });
  }
  return [...corners, ...middles];
}

export function handlesOf(place: MapPlace, scale: number): Handle[] {
  const shape = shapeOf(place);
  if (place.kind === "marker") {
    const { x, y, heading } = place.value;
    const reach = HEADING_PIXELS / scale;
    const at = { x: x + Math.cos(heading) * reach, y: y + Math.sin(heading) * reach };
    return [{ ...at, moved: (to) => changed(place, { heading: headingTo(place.value, to) }) }];
  }
  if (shape.kind === "polygon")
    return cornersOf(shape.points, scale, (points) => withShape(place, { ...shape, points }));
  if (shape.kind === "tiles") {
    return shape.pieces.flatMap((piece, index) =>
      cornersOf(piece, scale, (points) => withShape(place, { ...shape, pieces: shape.pieces.with(index, points) })),
    );
  }
  const moved = (to: Point): MapPlace => withShape(place, { ...shape, radius: radiusTo(shape, to) });
  return [0, 1, 2, 3].map((quarter) => {
    const angle = (quarter * Math.PI) / 2;
    return { x: shape.x + Math.cos(angle) * shape.radius, y: shape.y + Math.sin(angle) * shape.radius, moved };
  });
}
