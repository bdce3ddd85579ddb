import type { Box, Outline, Shape } from "../../geometry/shapes.ts";
import { cellKey } from "../grid/cells.ts";

const CELL_METRES = 16;
const CELLS_ACROSS = 16;
const BLOCK_METRES = CELL_METRES * CELLS_ACROSS;
/** A cell lists every edge within this distance, so a step up to this long needs only the cell in which it ends. */
export const REACH_METRES = 4;
/** Blocks are built lazily, where entities go. The cache is cleared when it holds this many. */
const MAX_BLOCKS = 16_384;

/** An edge is five numbers: ax, ay, bx, by and its shape's index. A circle is x, y, radius, NaN and its index. */
export const EDGE_SIZE = 5;

export function edgesOf(shape: Shape, number: number): number[] {
  if (shape.kind === "circle") return [shape.x, shape.y, shape.radius, Number.NaN, number];
  const edges: number[] = [];
  const add = (points: Outline): void => {
    for (let i = 0, j = points.length - 2; i < points.length; j = i, i += 2) {
      edges.push(points[j]!, points[j + 1]!, points[i]!, points[i + 1]!, number);
    }
  };
  for (const piece of shape.kind === "polygon" ? [shape.points] : shape.pieces) add(piece);
  return edges;
}

export function squaredDistance(edges: ArrayLike<number>, at: number, x: number, y: number): number {
  const px = x - edges[at]!;
  const py = y - edges[at + 1]!;
  const by = edges[at + 3]!;
  if (Number.isNaN(by)) return (Math.sqrt(px * px + py * py) - edges[at + 2]!) ** 2;
  const ex = edges[at + 2]! - edges[at]!;
  const ey = by - edges[at + 1]!;
  const along = px * ex + py * ey;
  if (along <= 0) return px * px + py * py;
  const length = ex * ex + ey * ey;
  if (along >= length) return (px - ex) * (px - ex) + (py - ey) * (py - ey);
  const across = px * ey - py * ex;
  return (across * across) / length;
}

/** A square of cells, with the edges near each cell packed into one array. */
export class Block {
  readonly minX: number;
  readonly minY: number;
  /** The edges of cell n are in `edges` from `starts[n]` up to `starts[n + 1]`. */
  readonly starts = new Uint32Array(CELLS_ACROSS ** 2 + 1);
  readonly edges: Float64Array;

  constructor(minX: number, minY: number, near: (box: Box) => number[][]) {
    this.minX = minX;
    this.minY = minY;
    const cells = Array.from({ length: CELLS_ACROSS ** 2 }, (): number[] => []);
    const [low, high] = [-REACH_METRES, BLOCK_METRES + REACH_METRES];
    for (const edges of near({ minX: minX + low, minY: minY + low, maxX: minX + high, maxY: minY + high })) {
      for (let at = 0; at < edges.length; at += EDGE_SIZE) this.#addEdge(cells, edges, at);
    }
    cells.forEach((cell, index) => {
      this.starts[index + 1] = this.starts[index]! + cell.length;
    });
    this.edges = new Float64Array(this.starts.at(-1)!);
    cells.forEach((cell, index) => {
      this.edges.set(cell, this.starts[index]);
    });
  }

  contains(x: number, y: number): boolean {
    return x >= this.minX && x < this.minX + BLOCK_METRES && y >= this.minY && y < this.minY + BLOCK_METRES;
  }

  cellAt(x: number, y: number): number {
    return acrossAt(y - this.minY) * CELLS_ACROSS + acrossAt(x - this.minX);
  }

  /** The radius around a point within which its cell is guaranteed to list every edge. */
  coveredRadius(x: number, y: number): number {
    const inX = x - this.minX - acrossAt(x - this.minX) * CELL_METRES;
    const inY = y - this.minY - acrossAt(y - this.minY) * CELL_METRES;
    return REACH_METRES + Math.min(inX, CELL_METRES - inX, inY, CELL_METRES - inY);
  }

  #addEdge(cells: number[][], edges: readonly number[], at: number): void {
    const [ax, ay, bx, by] = [edges[at]!, edges[at + 1]!, edges[at + 2]!, edges[at + 3]!];
    const round = Number.isNaN(by);
    const span = (a: number, b: number, from: number): [number, number] => [
      Math.max(0, Math.floor((Math.min(a, b) - REACH_METRES - from) / CELL_METRES)),
      Math.min(CELLS_ACROSS - 1, Math.floor((Math.max(a, b) + REACH_METRES - from) / CELL_METRES)),
    ];
    const [left, right] = round ? span(ax - bx, ax + bx, this.minX) : span(ax, bx, this.minX);
    const [top, bottom] = round ? span(ay - bx, ay + bx, this.minY) : span(ay, by, this.minY);
    const cornerSquared = 2 * (CELL_METRES / 2 + REACH_METRES) ** 2;
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const [x, y] = [this.minX + (column + 0.5) * CELL_METRES, this.minY + (row + 0.5) * CELL_METRES];
        if (squaredDistance(edges, at, x, y) > cornerSquared) continue;
        cells[row * CELLS_ACROSS + column]!.push(ax, ay, bx, by, edges[at + 4]!);
      }
    }
  }
}

function acrossAt(offset: number): number {
  return Math.min(CELLS_ACROSS - 1, (offset / CELL_METRES) | 0);
}

/** A spatial index of zone edges. Its cost depends on where entities are, and not on how large the zones are. */
export class EdgeGrid {
  readonly #near: (box: Box) => number[][];
  readonly #blocks = new Map<number, Block>();

  /** `near` returns the edges of each shape whose bounding box touches a box. */
  constructor(near: (box: Box) => number[][]) {
    this.#near = near;
  }

  blockAt(x: number, y: number): Block {
    const [column, row] = [Math.floor(x / BLOCK_METRES), Math.floor(y / BLOCK_METRES)];
    let block = this.#blocks.get(cellKey(column, row));
    if (!block) {
      if (this.#blocks.size >= MAX_BLOCKS) this.#blocks.clear();
      block = new Block(column * BLOCK_METRES, row * BLOCK_METRES, this.#near);
      this.#blocks.set(cellKey(column, row), block);
    }
    return block;
  }
}
