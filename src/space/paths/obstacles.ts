import { type Corner, cornerAt, cornersOf } from "../../geometry/corners.ts";
import { type Box, boxContains, type Point } from "../../geometry/shapes.ts";
import type { Walls } from "../../geometry/walls.ts";
import type { Rooms } from "../rooms/rooms.ts";
import { sidesNear } from "../rooms/walls.ts";

/**
 * A long line is cast in pieces of this length, so that each piece tests only nearby walls and the cast can stop early.
 */
const PIECE_METRES = 8;
/** A wall vertex with another wall this close is a joint between walls, and a path cannot turn around it. */
const JOINT_METRES = 0.01;

/** The walls of a space together with the blocked sides of its rooms. Only the rooms depend on `z`. */
export class Obstacles {
  readonly walls: Walls;
  readonly rooms: Rooms | null;

  constructor(walls: Walls, rooms: Rooms | null) {
    this.walls = walls;
    this.rooms = rooms;
  }

  /** Returns the fraction of the way from `from` to `to` at which a disc first touches a wall, or Infinity. */
  cast(from: Point, to: Point, z: number, radius: number): number {
    const { walls, rooms } = this;
    const length = Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2);
    const pieces = Math.ceil(length / Math.min(PIECE_METRES, rooms?.size ?? Infinity));
    const [dx, dy] = [(to.x - from.x) / pieces, (to.y - from.y) / pieces];
    for (let piece = 0; piece < pieces; piece++) {
      const at = { x: from.x + dx * piece, y: from.y + dy * piece, z };
      const sides = rooms ? sidesNear(rooms, at, length / pieces + radius + 0.01) : undefined;
      const time = walls.cast(at, dx, dy, radius, sides);
      if (time < 1) return (piece + time) / pieces;
    }
    return Infinity;
  }

  /** Returns the waypoints around the wall vertices in a box, for a disc that stays `gap` away from the walls. */
  corners(box: Box, z: number, radius: number, gap: number): Corner[] {
    const { walls } = this;
    const isOpen = ({ x, y, vertex, normals }: Corner): boolean =>
      boxContains(box, vertex.x, vertex.y) &&
      !walls.blocked(x, y, radius) &&
      !normals.some((n) =>
        walls.blocked(vertex.x + 2 * JOINT_METRES * n.x, vertex.y + 2 * JOINT_METRES * n.y, JOINT_METRES),
      );
    const ofWalls = walls.within(box).flatMap((wall) => cornersOf(wall, radius + gap));
    return [...ofWalls, ...this.#cornersOfRooms(box, z, radius + gap)].filter(isOpen);
  }

  *#cornersOfRooms({ minX, minY, maxX, maxY }: Box, z: number, clearance: number): Iterable<Corner> {
    const { rooms } = this;
    if (!rooms) return;
    for (let row = Math.ceil(minY / rooms.size); row * rooms.size < maxY; row++) {
      for (let column = Math.ceil(minX / rooms.size); column * rooms.size < maxX; column++) {
        const vertex = { x: column * rooms.size, y: row * rooms.size };
        for (const x of [-1, 1]) {
          for (const y of [-1, 1]) {
            // In this quadrant, the vertex is a corner if a wall ends at it and no wall runs along the quadrant's
            // sides.
            const sides =
              sidesNear(rooms, { x: vertex.x + x * JOINT_METRES, y: vertex.y + y * JOINT_METRES, z }, 0.1) ?? [];
            const bounds = ({ points: [ax, ay, bx, by] }: (typeof sides)[number]): boolean =>
              (ax! + bx! - 2 * vertex.x) * x + (ay! + by! - 2 * vertex.y) * y > 0;
            if (sides.length > 0 && !sides.some(bounds)) yield cornerAt(vertex, { x, y: 0 }, { x: 0, y }, clearance);
          }
        }
      }
    }
  }
}
