import { between, type Random, seededRandom } from "../../../base/random.ts";
import {
  type Box,
  boxAround,
  boxContains,
  boxOfShape,
  type Outline,
  polygonContains,
  type Shape,
  shapeContains,
} from "../../../geometry/shapes.ts";
import type { Plants } from "../../../space/map.ts";
import { indexBoxes } from "../graphics/box-index.ts";
import { overlapOf, sidesOf } from "../graphics/outlines.ts";

/** Up to this many plants are placed all at once, in the exact number. More are placed square by square, by density. */
const FEW = 512;
const TRIES_PER_PLANT = 32;
const SQUARE_METRES = 8;

export interface Plant<Kind extends Plants = Plants> {
  readonly kind: Kind;
  readonly x: number;
  readonly y: number;
  readonly height: number;
  /** A random number from 0 to 1, for varying the plant's rotation and colour. */
  readonly variety: number;
}

/** How many more positions may be tried. All the zones in the visible area share one budget. */
export interface PlantBudget {
  tries: number;
}

function areaOf(shape: Shape): number {
  if (shape.kind === "circle") return Math.PI * shape.radius ** 2;
  const within = (points: Outline): number =>
    Math.abs(sidesOf(points, true).reduce((sum, [ax, ay, bx, by]) => sum + ((ax - bx) * (ay + by)) / 2, 0));
  return shape.kind === "polygon" ? within(shape.points) : shape.pieces.reduce((sum, piece) => sum + within(piece), 0);
}

function containment(shape: Shape): (x: number, y: number) => boolean {
  if (shape.kind !== "tiles") return (x, y) => shapeContains(shape, x, y);
  const search = indexBoxes(shape.pieces.length, (i) => boxAround(shape.pieces[i]!));
  return (x, y) => search(boxAround([x, y])).some((i) => polygonContains(shape.pieces[i]!, x, y));
}

/** The corners of the squares that touch a box, nearest to the middle of `area` first. */
function squaresOf(box: Box, area: Box): [number, number][] {
  const first = (low: number): number => Math.floor(low / SQUARE_METRES) * SQUARE_METRES;
  const squares: [number, number][] = [];
  for (let y = first(box.minY); y < box.maxY; y += SQUARE_METRES) {
    for (let x = first(box.minX); x < box.maxX; x += SQUARE_METRES) squares.push([x, y]);
  }
  const away = ([x, y]: [number, number]): number =>
    Math.hypot(2 * x + SQUARE_METRES - area.minX - area.maxX, 2 * y + SQUARE_METRES - area.minY - area.maxY);
  return squares.sort((a, b) => away(a) - away(b));
}

/** Scatters the plants of one zone. Their positions depend only on the seed, and not on the area that is asked for. */
export class PlantScatter<Kind extends Plants> {
  readonly #seed: string;
  readonly #kinds: readonly Kind[];
  readonly #box: Box;
  readonly #contains: (x: number, y: number) => boolean;
  readonly #total: number;
  readonly #area: number;
  readonly #count: number;
  #few: Plant<Kind>[] | undefined;

  /** The plants are thinned to at most `densest` per square metre. */
  constructor(seed: string, shape: Shape, kinds: readonly Kind[], densest: number) {
    this.#seed = seed;
    this.#kinds = kinds;
    this.#box = boxOfShape(shape);
    this.#contains = containment(shape);
    this.#total = kinds.reduce((sum, { count }) => sum + count, 0);
    // The signed areas of a self-intersecting polygon can cancel out.
    this.#area = Math.max(areaOf(shape), 1);
    this.#count = Math.min(this.#total, Math.ceil(this.#area * densest));
  }

  within(area: Box, budget: PlantBudget): Plant<Kind>[] {
    const box = overlapOf(area, this.#box);
    if (!box || budget.tries <= 0) return [];
    const plants = this.#count <= FEW ? this.#all(budget) : this.#bySquare(squaresOf(box, area), budget);
    return plants.filter(({ x, y }) => boxContains(area, x, y));
  }

  #all(budget: PlantBudget): Plant<Kind>[] {
    if (this.#few) return this.#few;
    const random = seededRandom(this.#seed);
    this.#few = [];
    for (let i = 0; i < this.#count * TRIES_PER_PLANT && this.#few.length < this.#count; i++) {
      const plant = this.#tryPlace(random, this.#box, this.#few.length / this.#count, budget);
      if (plant) this.#few.push(plant);
    }
    return this.#few;
  }

  #bySquare(squares: readonly [number, number][], budget: PlantBudget): Plant<Kind>[] {
    const plants: Plant<Kind>[] = [];
    for (const [x, y] of squares) {
      if (budget.tries-- <= 0) break;
      const random = seededRandom(`${this.#seed} ${x} ${y}`);
      const square = { minX: x, minY: y, maxX: x + SQUARE_METRES, maxY: y + SQUARE_METRES };
      for (let left = Math.floor((this.#count / this.#area) * SQUARE_METRES ** 2 + random()); left > 0; left--) {
        const plant = this.#tryPlace(random, square, random(), budget);
        if (plant) plants.push(plant);
      }
    }
    return plants;
  }

  /** `share`, from 0 to 1, picks the kind in proportion to the counts. */
  #tryPlace(random: Random, box: Box, share: number, budget: PlantBudget): Plant<Kind> | null {
    budget.tries--;
    const x = between(random, box.minX, box.maxX);
    const y = between(random, box.minY, box.maxY);
    if (!this.#contains(x, y)) return null;
    let rank = Math.floor(share * this.#total + 1e-6);
    const kind =
      this.#kinds.find(({ count }) => {
        rank -= count;
        return rank < 0;
      }) ?? this.#kinds[0]!;
    return { kind, x, y, height: between(random, kind.minHeight, kind.maxHeight), variety: random() };
  }
}
