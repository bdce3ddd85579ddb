import {
  type Box,
  boxAround,
  boxOutline,
  clamp,
  grow,
  type Outline,
  overlap,
  type Point,
  type Shape,
  shapeContains,
} from "../../geometry/shapes.ts";
import { type Wall, Walls } from "../../geometry/walls.ts";
import { snap } from "../values.ts";
import { openAreas } from "./open-areas.ts";

const BODY_RADIUS = 0.4;
const SAMPLES_PER_SIDE = 16;
const MAX_WALLS_SEARCHED = 2000;
/** The void around a building is often larger than its rooms, so ground that is not painted counts for little. */
const UNPAINTED_WEIGHT = 0.01;
/** The gap that is left between a body and a wall, which puts the body in the middle of a tile. */
const ELBOW_ROOM = 0.1;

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
   * Returns the free spot nearest the middle of `box`, within the largest area there that a player can walk all over.
   * Where walls are too many, it compares the areas around the middle. Null if there is no free spot anywhere.
   */
  inLargestArea(box: Box, floor?: () => readonly Outline[]): Point | null {
    const middle = centreOf(box);
    const nearest = this.near(middle);
    if (!nearest || this.#list.length === 0) return nearest;
    for (let reach = Math.max(box.maxX - box.minX, box.maxY - box.minY) / 2; ; reach /= 2) {
      const window = overlap(box, grow(boxAround([middle.x, middle.y]), reach));
      const areas = reach < BODY_RADIUS ? [] : openAreas(this.#walls.within(window), window, BODY_RADIUS);
      if (!areas) continue;
      const open = areas.filter(([first]) => !this.#walls.blocked(centreOf(first!).x, centreOf(first!).y));
      if (open.length === 0) return nearest;
      const area = open.length === 1 ? open[0]! : largestOf(open, floor?.() ?? []);
      return this.#leadsTo(nearest, pointInArea(area, nearest)) ? nearest : pointInArea(area, middle);
    }
  }

  /** Areas are found for a square body, so a spot by a wall's corner may lie just outside the area that it belongs to. */
  #leadsTo(from: Point, to: Point): boolean {
    return this.#walls.cast(from, to.x - from.x, to.y - from.y, BODY_RADIUS) >= 1;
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

function largestOf(areas: readonly Box[][], floor: readonly Outline[]): Box[] {
  const painted = new Walls(
    floor.map((points) => ({ points, solid: true })),
    null,
  );
  const weigh = (sum: number, piece: Box): number => {
    const { x, y } = centreOf(piece);
    return sum + (piece.maxX - piece.minX) * (piece.maxY - piece.minY) * (painted.blocked(x, y) ? 1 : UNPAINTED_WEIGHT);
  };
  const sizes = areas.map((area) => area.reduce(weigh, 0));
  return areas[sizes.indexOf(sizes.reduce((a, b) => Math.max(a, b)))]!;
}

function pointInArea(area: readonly Box[], target: Point): Point {
  return nearestFirst(
    area.map((piece) => pointIn(piece, target)),
    target,
  )[0]!;
}

/** The point of a box that is nearest to `target`, and leaves elbow room if the box is wide enough. */
function pointIn({ minX, minY, maxX, maxY }: Box, target: Point): Point {
  const along = (value: number, low: number, high: number): number => {
    const gap = Math.min(ELBOW_ROOM, (high - low) / 2);
    return snap(clamp(value, low + gap, high - gap));
  };
  return { x: along(target.x, minX, maxX), y: along(target.y, minY, maxY) };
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
