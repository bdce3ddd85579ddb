import { side, viewRadius } from "../rules.js";

const cellSize = viewRadius / 2;
const columns = Math.floor(side / cellSize) + 1;
const cellOf = (coordinate) => Math.min(columns - 1, Math.max(0, Math.floor(coordinate / cellSize)));

/** A uniform grid of the bodies of one type, with no hashing. A body is filed again only when it changes cell. */
export class Grid {
  #cells = Array.from({ length: columns * columns }, () => []);

  place(body) {
    const cell = this.#cells[cellOf(body.y) * columns + cellOf(body.x)];
    if (cell === body.cell) return;
    this.remove(body);
    cell.push(body);
    body.cell = cell;
  }

  remove(body) {
    const { cell } = body;
    if (!cell) return;
    cell[cell.indexOf(body)] = cell.at(-1);
    cell.pop();
    body.cell = null;
  }

  nearest({ x, y }, radius) {
    let best = null;
    let least = radius * radius;
    const left = cellOf(x - radius);
    const right = cellOf(x + radius);
    for (let row = cellOf(y - radius), top = cellOf(y + radius); row <= top; row++) {
      for (let column = left; column <= right; column++) {
        for (const other of this.#cells[row * columns + column]) {
          const squared = (other.x - x) ** 2 + (other.y - y) ** 2;
          if (squared > least) continue;
          least = squared;
          best = other;
        }
      }
    }
    return best;
  }

  /** Adds the bodies in sight to a hero's view, except those that have this `mark`. */
  show(hero, mark) {
    const { x, y, seen, view } = hero;
    const last = cellOf(x + viewRadius);
    for (let row = cellOf(y - viewRadius), top = cellOf(y + viewRadius); row <= top; row++) {
      for (let column = cellOf(x - viewRadius); column <= last; column++) {
        for (const other of this.#cells[row * columns + column]) {
          if (other.mark === mark || !inSight(hero, other)) continue;
          seen.push(other);
          view.add(other.shared);
        }
      }
    }
  }
}

export const inSight = (a, b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= viewRadius ** 2;
