import { type Box, boxAround, boxOutline, type Outline } from "../../geometry/shapes.ts";
import { unite } from "../spans.ts";
import type { TileGrid } from "./grid.ts";

/** A strip of ground, and the start and end of each stretch of it that counts, from left to right. */
interface Band {
  readonly top: number;
  readonly bottom: number;
  readonly spans: readonly number[];
}

/** Cells of a grid, kept as runs so that chunks far apart cost nothing for the gap. */
export class CellSet {
  readonly #rows = new Map<number, number[]>();

  add(column: number, row: number): void {
    const spans = this.#rows.get(row);
    if (!spans) this.#rows.set(row, [column, column + 1]);
    else if (spans[spans.length - 1] === column) spans[spans.length - 1] = column + 1;
    else spans.push(column, column + 1);
  }

  /** Convex outlines on the screen that cover the cells and do not overlap. */
  *outlines(grid: TileGrid): Generator<Outline> {
    if (grid.merges) {
      for (const box of stack(this.#bands())) yield grid.outlineAround(box);
      return;
    }
    for (const { top, spans } of this.#bands()) {
      for (let i = 0; i < spans.length; i += 2) {
        for (let column = spans[i]!; column < spans[i + 1]!; column++) yield grid.cellOutline(column, top);
      }
    }
  }

  *#bands(): Generator<Band> {
    for (const [row, spans] of [...this.#rows].sort(([a], [b]) => a - b)) {
      yield { top: row, bottom: row + 1, spans: unite(spans) };
    }
  }
}

export function boxAroundAll(boxes: readonly Box[]): Box {
  return boxAround(boxes.flatMap(boxOutline));
}

/** The ground between the boxes: what lies within the box around them all, and in none of them. */
export function gapsBetween(boxes: readonly Box[]): Box[] {
  const { minX, maxX } = boxAroundAll(boxes);
  const levels = [...new Set(boxes.flatMap((box) => [box.minY, box.maxY]))].sort((a, b) => a - b);
  const bands = levels.slice(1).map((bottom, i): Band => {
    const top = levels[i]!;
    const covered = boxes.flatMap((box) => (box.minY <= top && box.maxY >= bottom ? [box.minX, box.maxX] : []));
    return { top, bottom, spans: [minX, ...unite(covered), maxX] };
  });
  return [...stack(bands)];
}

/** Joins each span with an equal one directly above it. */
function* stack(bands: Iterable<Band>): Generator<Box> {
  let above = new Map<number, Box>();
  for (const { top, bottom, spans } of bands) {
    const level = new Map<number, Box>();
    for (let i = 0; i < spans.length; i += 2) {
      const minX = spans[i]!;
      const maxX = spans[i + 1]!;
      if (minX === maxX) continue;
      const upper = above.get(minX);
      const continues = upper?.maxX === maxX && upper.maxY === top;
      if (continues) above.delete(minX);
      level.set(minX, { minX, minY: continues ? upper.minY : top, maxX, maxY: bottom });
    }
    yield* above.values();
    above = level;
  }
  yield* above.values();
}
