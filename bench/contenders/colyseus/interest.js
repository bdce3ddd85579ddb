// Colyseus leaves it to the game to say who sees whom. This does so with a uniform grid and no hashing, and
// touches a StateView only when somebody comes or goes.

import { side, viewRadius } from "../../walk/plaza.js";

const cellSize = viewRadius / 2;
const columns = Math.floor(side / cellSize) + 1;
const cells = Array.from({ length: columns * columns }, () => []);
const cellOf = (coordinate) => Math.min(columns - 1, Math.max(0, Math.floor(coordinate / cellSize)));
const inRange = (a, b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= viewRadius ** 2;

let stamp = 0;

export function refreshViews(bodies) {
  for (const cell of cells) cell.length = 0;
  for (const body of bodies) cells[cellOf(body.y) * columns + cellOf(body.x)].push(body);
  for (const viewer of bodies) {
    stamp++;
    dropFar(viewer);
    addNear(viewer);
  }
}

function dropFar(viewer) {
  const { seen, view } = viewer;
  let kept = 0;
  for (const other of seen) {
    if (inRange(viewer, other)) {
      other.mark = stamp;
      seen[kept++] = other;
    } else {
      view.remove(other.pose);
    }
  }
  seen.length = kept;
}

function addNear(viewer) {
  const [left, right] = [cellOf(viewer.x - viewRadius), cellOf(viewer.x + viewRadius)];
  const top = cellOf(viewer.y + viewRadius);
  for (let row = cellOf(viewer.y - viewRadius); row <= top; row++) {
    for (let column = left; column <= right; column++) {
      for (const other of cells[row * columns + column]) {
        if (other.mark === stamp || !inRange(viewer, other)) continue;
        viewer.seen.push(other);
        viewer.view.add(other.pose);
      }
    }
  }
}
