import { type Box, boxAround, boxesMeet, boxOutline, grow, overlap } from "../../geometry/shapes.ts";
import type { Wall } from "../../geometry/walls.ts";
import { unite } from "../spans.ts";

/** Edges are rounded to this fraction of a metre, so that walls which nearly line up share their bands. */
const STEPS_PER_METRE = 20;
/** A slanted edge becomes a staircase, with steps of this size if that takes no more than `MAX_STAIRS`. */
const STAIR_METRES = 0.25;
const MAX_STAIRS = 256;
/** The most times that obstacles may cross bands, which bounds the time of a search. */
const MAX_CROSSINGS = 300_000;

/**
 * Divides the positions of a body's centre within `window` into areas between which the body cannot walk. Each area
 * is a list of boxes. The inside of a solid polygon may be among them. Returns null if there are too many walls.
 *
 * The ground is cut into a band at each obstacle's top and bottom, so the cost follows the walls and not the map's size.
 */
export function openAreas(walls: readonly Wall[], window: Box, radius: number): Box[][] | null {
  const inner = rounded(grow(window, -radius));
  if (inner.minX >= inner.maxX || inner.minY >= inner.maxY) return [];
  const obstacles: Box[] = [];
  for (const wall of walls) {
    for (const box of boxesAlong(wall)) {
      const grown = rounded(grow(box, radius));
      if (boxesMeet(grown, inner) && obstacles.push(overlap(grown, inner)) > MAX_CROSSINGS) return null;
    }
  }

  const levels = [...new Set([inner, ...obstacles].flatMap(({ minY, maxY }) => [minY, maxY]))].sort((a, b) => a - b);
  const bandAt = new Map(levels.map((level, band) => [level, band]));
  const blocked = levels.slice(1).map((): number[] => []);
  let crossings = 0;
  for (const { minX, minY, maxX, maxY } of obstacles) {
    const [first, end] = [bandAt.get(minY)!, bandAt.get(maxY)!];
    crossings += end - first;
    if (crossings > MAX_CROSSINGS) return null;
    for (let band = first; band < end; band++) blocked[band]!.push(minX, maxX);
  }

  const groups = new BoxGroups();
  for (const [band, spans] of blocked.entries()) {
    groups.addBand(levels[band]!, levels[band + 1]!, [inner.minX, ...unite(spans), inner.maxX]);
  }
  return groups.list();
}

/** A union-find of boxes, in which each joins those that it touches in the band above. */
class BoxGroups {
  readonly #boxes: Box[] = [];
  readonly #parents: number[] = [];
  /** The index of the previous band's first box. */
  #above = 0;

  addBand(minY: number, maxY: number, spans: readonly number[]): void {
    const boxes = this.#boxes;
    const end = boxes.length;
    let next = this.#above;
    for (let i = 0; i < spans.length; i += 2) {
      const [minX, maxX] = [spans[i]!, spans[i + 1]!];
      if (minX >= maxX) continue;
      const index = boxes.push({ minX, minY, maxX, maxY }) - 1;
      this.#parents.push(index);
      while (next < end && boxes[next]!.maxX <= minX) next++;
      for (let other = next; other < end && boxes[other]!.minX < maxX; other++) {
        this.#parents[this.#rootOf(index)] = this.#rootOf(other);
      }
    }
    this.#above = end;
  }

  list(): Box[][] {
    const groups = new Map<number, Box[]>();
    for (const [index, box] of this.#boxes.entries()) {
      const root = this.#rootOf(index);
      groups.get(root)?.push(box) ?? groups.set(root, [box]);
    }
    return [...groups.values()];
  }

  #rootOf(index: number): number {
    const parents = this.#parents;
    let at = index;
    for (; parents[at] !== at; at = parents[at]!) parents[at] = parents[parents[at]!]!;
    return at;
  }
}

/** Boxes that cover a wall's outline. */
function* boxesAlong({ points, solid }: Wall): Generator<Box> {
  const whole = boxAround(points);
  if (solid && points.length === 8 && boxOutline(whole).every((value, i) => value === points[i])) return yield whole;
  for (let i = solid ? 0 : 2; i < points.length; i += 2) {
    const j = (i || points.length) - 2;
    const [x, y, dx, dy] = [points[j]!, points[j + 1]!, points[i]! - points[j]!, points[i + 1]! - points[j + 1]!];
    const stairs = Math.min(Math.ceil(Math.min(Math.abs(dx), Math.abs(dy)) / STAIR_METRES) || 1, MAX_STAIRS);
    for (let stair = 0; stair < stairs; stair++) {
      const [from, to] = [stair / stairs, (stair + 1) / stairs];
      yield boxAround([x + dx * from, y + dy * from, x + dx * to, y + dy * to]);
    }
  }
}

function rounded({ minX, minY, maxX, maxY }: Box): Box {
  const round = (metres: number): number => Math.round(metres * STEPS_PER_METRE) / STEPS_PER_METRE + 0;
  return { minX: round(minX), minY: round(minY), maxX: round(maxX), maxY: round(maxY) };
}
