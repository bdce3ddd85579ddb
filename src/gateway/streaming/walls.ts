import { grow } from "../../geometry/shapes.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Wall, Walls } from "../../geometry/walls.ts";
import type { WallNews } from "../../protocol/wire/news.ts";
import { sidesNear } from "../../space/rooms/walls.ts";
import type { Space } from "../../space/space.ts";

/**
 * The client is sent every wall within `REACH_METRES`, each time that it has moved `STRIDE_METRES`. The position is
 * checked only every few rounds, which leaves the 18 m that `docs/protocol.md` promises.
 */
const REACH_METRES = 27;
const STRIDE_METRES = 6;

/** The walls that one client has been sent, to predict its own movement against. */
export class WallStream {
  /** A room's side is made again each time, so it goes by its points. */
  #sent = new Map<Wall | string, number>();
  #count = 0;
  #walls: Walls | null = null;
  #x = 0;
  #y = 0;

  /** In a new room, the sides that it may pass are others. */
  follow({ walls, rooms }: Space, at: Readonly<Position>, newRoom: boolean): WallNews | undefined {
    const { x, y } = at;
    if (!newRoom && walls === this.#walls && (x - this.#x) ** 2 + (y - this.#y) ** 2 < STRIDE_METRES ** 2)
      return undefined;
    [this.#walls, this.#x, this.#y] = [walls, x, y];
    const drawn = walls.within(grow({ minX: x, minY: y, maxX: x, maxY: y }, REACH_METRES));
    if (!rooms && drawn.length + this.#sent.size === 0) return undefined;
    const near = new Map<Wall | string, Wall>();
    for (const wall of drawn) near.set(wall, wall);
    for (const side of (rooms && sidesNear(rooms, at, Math.min(REACH_METRES, 2 * rooms.size))) ?? [])
      near.set(`${side.points}`, side);
    const before = this.#sent;
    const add: [number, Wall][] = [];
    this.#sent = new Map();
    for (const [key, wall] of near) {
      const number = before.get(key) ?? this.#count++;
      if (!before.delete(key)) add.push([number, wall]);
      this.#sent.set(key, number);
    }
    return add.length + before.size > 0 ? { drop: [...before.values()], add } : undefined;
  }
}
