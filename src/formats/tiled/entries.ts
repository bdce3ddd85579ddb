import { type Box, boxAround, boxOutline, type Point, type Shape, shapeContains } from "../../geometry/shapes.ts";
import { type Wall, Walls } from "../../geometry/walls.ts";
import { snap } from "./matrix.ts";

const BODY_RADIUS = 0.4;
const SAMPLES_PER_SIDE = 16;
const MAX_WALLS_SEARCHED = 2000;

/** Finds places where a player fits. */
export class FreeSpots {
  readonly #walls: Walls;
  readonly #list: readonly Wall[];

  constructor(walls: readonly Wall[], bounds: Box) {
    this.#walls = new Walls(walls, bounds);
    this.#list = walls;
  }

  /** Returns a free spot inside the area, or else the nearest outside it. Null if there is no free spot anywhere. */
  near(target: Shape | Point): Point | null {
    const spots = "kind" in target ? spotsIn(target) : [target];
    const first = spots[0]!;
    const spot =
      spots.find(({ x, y }) => !this.#walls.blocked(x, y, BODY_RADIUS)) ??
      this.#walls.nearestFree(first.x, first.y, BODY_RADIUS) ??
      this.#besideAWall(first);
    return spot && { x: snap(spot.x), y: snap(spot.y) };
  }

  /**
   * For a target deep inside a lake or a mountain: searches from the walls' corners, since any free ground begins at
   * one.
   */
  #besideAWall(target: Point): Point | null {
    const stride = Math.ceil(this.#list.length / MAX_WALLS_SEARCHED);
    const corners = this.#list
      .filter((_, i) => i % stride === 0)
      .flatMap(({ points }) => {
        const box = boxOutline(boxAround(points));
        return [0, 2, 4, 6].map((i) => ({ x: box[i]!, y: box[i + 1]! }));
      });
    for (const { x, y } of nearestFirst(corners, target)) {
      const spot = this.#walls.nearestFree(x, y, BODY_RADIUS, 1);
      if (spot) return spot;
    }
    return null;
  }
}

export function centreOf({ minX, minY, maxX, maxY }: Box): Point {
  return { x: snap((minX + maxX) / 2), y: snap((minY + maxY) / 2) };
}

/** At least one point, those nearest the middle first. The middle itself may lie outside, as in a ring or an L. */
export function spotsIn(shape: Shape): Point[] {
  if (shape.kind === "tiles") {
    const centres = shape.pieces.map((piece) => centreOf(boxAround(piece)));
    return nearestFirst(centres, centreOf(boxAround(centres.flatMap(({ x, y }) => [x, y]))));
  }
  const box =
    shape.kind === "polygon"
      ? boxAround(shape.points)
      : boxAround([shape.x - shape.radius, shape.y - shape.radius, shape.x + shape.radius, shape.y + shape.radius]);
  const inside: Point[] = [];
  for (let i = 1; i < SAMPLES_PER_SIDE; i++) {
    for (let j = 1; j < SAMPLES_PER_SIDE; j++) {
      const x = snap(box.minX + ((box.maxX - box.minX) * i) / SAMPLES_PER_SIDE);
      const y = snap(box.minY + ((box.maxY - box.minY) * j) / SAMPLES_PER_SIDE);
      if (shapeContains(shape, x, y)) inside.push({ x, y });
    }
  }
  return inside.length > 0 ? nearestFirst(inside, centreOf(box)) : [centreOf(box)];
}

function nearestFirst(points: Point[], to: Point): Point[] {
  const distanceSquared = ({ x, y }: Point): number => (x - to.x) ** 2 + (y - to.y) ** 2;
  return points.sort((a, b) => distanceSquared(a) - distanceSquared(b));
}
