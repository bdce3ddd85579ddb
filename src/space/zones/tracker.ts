import { boxAround, grow, shapeContains } from "../../geometry/shapes.ts";
import { type Block, EDGE_SIZE, edgesOf, REACH_METRES, squaredDistance } from "./edges.ts";
import type { Shaped, ShapeIndex } from "./shape-index.ts";

export interface Crossing<Item> {
  readonly item: Item;
  readonly entering: boolean;
}

/**
 * The tolerance, well above the rounding error of the largest coordinate. Edges that are crossed closer together than
 * this count as crossed at once.
 */
const TOUCH_METRES = 1e-6;

/**
 * Scratch list of pairs: the fraction of the current step at which an edge is crossed, and the index of the edge's
 * shape.
 */
const hits: number[] = [];

/**
 * Tracks which shapes one entity enters and leaves. It remembers the distance to the nearest edge, so most steps cost
 * one comparison. Edges only select which shapes to test and where: `shapeContains` alone decides what is inside.
 */
export class ShapeTracker<Item extends Shaped> {
  readonly layout: ShapeIndex<Item>;
  /** `#clear` is the squared distance from this anchor point within which there is no edge. */
  #anchorX: number;
  #anchorY: number;
  #clear = 0;
  #block: Block | null = null;

  constructor(layout: ShapeIndex<Item>, x: number, y: number) {
    this.layout = layout;
    this.#anchorX = x;
    this.#anchorY = y;
  }

  /**
   * Returns the shapes that a straight step leaves and enters, in order, or null if there are none. At the same point,
   * leaving comes first. The step must begin where the previous step ended.
   */
  step(fromX: number, fromY: number, x: number, y: number): Crossing<Item>[] | null {
    const [dx, dy] = [x - this.#anchorX, y - this.#anchorY];
    return dx * dx + dy * dy < this.#clear ? null : this.#testEdges(fromX, fromY, x, y);
  }

  #testEdges(fromX: number, fromY: number, x: number, y: number): Crossing<Item>[] | null {
    const { layout } = this;
    if (!this.#block?.contains(x, y)) this.#block = layout.grid.blockAt(x, y);
    const block = this.#block;
    const { edges, starts } = block;
    const dx = x - fromX;
    const dy = y - fromY;
    const length = Math.sqrt(dx * dx + dy * dy);
    const short = length < REACH_METRES - TOUCH_METRES;
    const reach = short && length > 0 ? (length + TOUCH_METRES) ** 2 : -1;
    const cell = block.cellAt(x, y);
    let nearest = block.coveredRadius(x, y) ** 2;
    for (let at = starts[cell]!, end = starts[cell + 1]!; at < end; at += EDGE_SIZE) {
      const distance = squaredDistance(edges, at, x, y);
      if (distance < nearest) nearest = distance;
      if (distance <= reach) intersectEdge(edges, at, fromX, fromY, dx, dy, length);
    }
    if (!short) {
      for (const number of layout.numbersIn(grow(boxAround([fromX, fromY, x, y]), TOUCH_METRES))) {
        const all = edgesOf(layout.items[number]!.shape, number);
        for (let at = 0; at < all.length; at += EDGE_SIZE) intersectEdge(all, at, fromX, fromY, dx, dy, length);
      }
    }
    this.#anchorX = x;
    this.#anchorY = y;
    this.#clear = Math.max(0, Math.sqrt(nearest) - TOUCH_METRES) ** 2;
    if (hits.length === 0) return null;
    const crossings = this.#cross(fromX, fromY, x, y, TOUCH_METRES / length);
    hits.length = 0;
    return crossings.length > 0 ? crossings : null;
  }

  #cross(fromX: number, fromY: number, x: number, y: number, instant: number): Crossing<Item>[] {
    const { items } = this.layout;
    if (hits.length === 2) {
      const item = items[hits[1]!]!;
      const entering = shapeContains(item.shape, x, y);
      return entering === shapeContains(item.shape, fromX, fromY) ? [] : [{ item, entering }];
    }
    const sortedHits = Array.from({ length: hits.length / 2 }, (_, i) => ({
      time: hits[2 * i]!,
      number: hits[2 * i + 1]!,
    }));
    sortedHits.sort((a, b) => a.time - b.time);
    const crossings: Crossing<Item>[] = [];
    const inside = new Map<number, boolean>();
    const lastHit = new Map(sortedHits.map(({ number }, index) => [number, index]));
    let group = new Set<number>();
    sortedHits.forEach(({ time, number }, index) => {
      const next = sortedHits[index + 1]?.time;
      group.add(number);
      if (next !== undefined && next - time < instant) return;
      const between = (time + (next ?? 1)) / 2;
      const changed: Crossing<Item>[] = [];
      for (const each of [...group].sort((a, b) => a - b)) {
        const item = items[each]!;
        // After its last edge, test a shape at the step's exact end, so that the next step starts from the same result.
        const entering =
          lastHit.get(each)! <= index
            ? shapeContains(item.shape, x, y)
            : shapeContains(item.shape, fromX + (x - fromX) * between, fromY + (y - fromY) * between);
        if (entering !== (inside.get(each) ?? shapeContains(item.shape, fromX, fromY)))
          changed.push({ item, entering });
        inside.set(each, entering);
      }
      crossings.push(...changed.sort((a, b) => Number(a.entering) - Number(b.entering)));
      group = new Set();
    });
    return crossings;
  }
}

/** Records where a step crosses or touches an edge. A false positive costs only one extra containment test. */
function intersectEdge(
  edges: ArrayLike<number>,
  at: number,
  x: number,
  y: number,
  dx: number,
  dy: number,
  length: number,
): void {
  const number = edges[at + 4]!;
  const px = edges[at]! - x;
  const py = edges[at + 1]! - y;
  const slack = TOUCH_METRES / length;
  const area = length * length;
  // The point's signed distance from the step's line, times the step's length.
  const side = dx * py - dy * px;
  if (Number.isNaN(edges[at + 3]!)) {
    const radius = edges[at + 2]!;
    if (Math.abs(side) > (radius + TOUCH_METRES) * length) return;
    const middle = (px * dx + py * dy) / area;
    const half = Math.sqrt(Math.max(0, radius * radius - (side * side) / area)) / length;
    recordHit(middle - half, slack, number);
    recordHit(middle + half, slack, number);
    return;
  }
  const qx = edges[at + 2]! - x;
  const qy = edges[at + 3]! - y;
  const otherSide = dx * qy - dy * qx;
  const touch = TOUCH_METRES * length;
  if ((side > touch && otherSide > touch) || (side < -touch && otherSide < -touch)) return;
  const first = (px * dx + py * dy) / area;
  const second = (qx * dx + qy * dy) / area;
  const turn = Math.abs(side - otherSide);
  if (turn > touch) {
    // The shallower the angle, the less precise the crossing point, so the tolerance grows.
    const time = first + ((second - first) * side) / (side - otherSide);
    recordHit(time, slack + (Math.abs(second - first) * touch) / turn, number);
  } else if (Math.max(first, second) >= -slack && Math.min(first, second) <= 1 + slack) {
    recordHit(first, Infinity, number);
    recordHit(second, Infinity, number);
  }
}

function recordHit(time: number, slack: number, number: number): void {
  if (time >= -slack && time <= 1 + slack) hits.push(Math.max(0, Math.min(1, time)), number);
}
