import { LIMITS } from "../../base/limits.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { RoomNews } from "../../protocol/wire/news.ts";
import type { Plain } from "../../schema/field.ts";
import { type Cell, cellsGained, isWithin } from "../../space/rooms/compass.ts";
import type { Rooms } from "../../space/rooms/rooms.ts";

/** Streams a client the rooms and the biome map around its player. The gateway works them out without a worker. */
export class RoomStream {
  /** Those of the room that the player is in. */
  features: Readonly<Plain> | undefined;
  readonly #rooms: Rooms;
  readonly #reach: number;
  #here: Cell | null = null;

  constructor(rooms: Rooms, reach: number) {
    this.#rooms = rooms;
    this.#reach = reach;
  }

  /** Returns nothing unless the player is in another room. */
  follow(at: Readonly<Position>): RoomNews | undefined {
    const [rooms, reach, before] = [this.#rooms, this.#reach, this.#here];
    const here = rooms.cellAt(at);
    if (isWithin(before, 0, here)) return undefined;
    this.#here = here;
    this.features = rooms.get(here)?.features;
    const near = cellsGained(before, here, reach).map((cell) => {
      const room = rooms.get(cell);
      if (!room) return null;
      const { biome, description, exits, closed } = rooms.viewOf(room);
      return { biome, description, exits, closed };
    });
    const mapReach = LIMITS.biomeMapRooms;
    const map = cellsGained(before, here, mapReach).map((cell) => rooms.biomeAt(cell));
    const layout = before ? undefined : { size: rooms.size, reach, mapReach, biomes: rooms.rules.biomes };
    return { layout, here, near, map };
  }
}
