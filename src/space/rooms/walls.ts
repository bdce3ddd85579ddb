import type { Position } from "../../geometry/spheres.ts";
import type { Wall, Walls } from "../../geometry/walls.ts";
import type { Cell } from "./compass.ts";
import type { Rooms } from "./rooms.ts";

/** The most rooms that one movement step can cross, since each room on the way must be generated. */
const MAX_ROOMS_PER_STEP = 64;

/** Like `Walls.slide`, but also slides along the blocked sides of rooms. */
export function slideThrough(
  rooms: Rooms,
  walls: Walls,
  body: Position,
  dx: number,
  dy: number,
  radius: number,
  more: readonly Wall[] = [],
): void {
  const pieces = Math.ceil(Math.max(Math.abs(dx), Math.abs(dy)) / rooms.size) || 1;
  for (let piece = 0; piece < Math.min(pieces, MAX_ROOMS_PER_STEP); piece++) {
    const [x, y] = [dx / pieces, dy / pieces];
    const sides = sidesNear(rooms, body, Math.sqrt(x * x + y * y) + radius + 0.01);
    walls.slide(body, x, y, radius, sides?.concat(more) ?? more);
  }
}

/** Returns, as walls, the sides of rooms within `reach` that block an entity at this position. */
export function sidesNear(rooms: Rooms, at: Readonly<Position>, reach: number): Wall[] | undefined {
  const { size } = rooms;
  const [left, right] = [Math.floor((at.x - reach) / size), Math.floor((at.x + reach) / size)];
  const [bottom, top] = [Math.floor((at.y - reach) / size), Math.floor((at.y + reach) / size)];
  if (left === right && bottom === top) return undefined;
  const here = rooms.cellAt(at);
  // An entity that is inside a closed room, because the generator has changed, can still walk out.
  const isBlockedBetween = (a: Cell, out: "e" | "n", b: Cell, back: "w" | "s"): boolean => {
    if (b.x === here.x && b.y === here.y) return !rooms.isPassable(b, back);
    return !rooms.isPassable(a, out) || (!(a.x === here.x && a.y === here.y) && !rooms.isPassable(b, back));
  };
  const sides: Wall[] = [];
  for (let y = bottom; y <= top; y++) {
    for (let x = left; x <= right; x++) {
      const cell = { x, y, z: here.z };
      const [east, north] = [(x + 1) * size, (y + 1) * size];
      if (x < right && isBlockedBetween(cell, "e", { ...cell, x: x + 1 }, "w")) {
        sides.push({ points: [east, y * size, east, north], solid: false });
      }
      if (y < top && isBlockedBetween(cell, "n", { ...cell, y: y + 1 }, "s")) {
        sides.push({ points: [x * size, north, east, north], solid: false });
      }
    }
  }
  return sides;
}
