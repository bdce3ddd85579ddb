import type { RoomOptions } from "../../game/generators.ts";
import { type game, UNIT } from "./game.ts";

/** Four rooms to a region, which go as soon as they can. Each seam has two nuggets, and each nugget a name. */
export const MINE: RoomOptions<typeof game> = {
  size: UNIT / 2,
  extent: { x: [-3, 2], y: [-2, 1], z: [-1, 0] },
  wrap: true,
  grace: 0,
  biome: () => "cave",
  generate: (room) => {
    const home = `${room.x},${room.y},${room.z}`;
    room.open("up", "down");
    if (room.random() < 0.2) room.block("e");
    if (room.random() < 0.5) room.spawn("seam", { state: { home } });
    if (room.random() < 0.2) room.spawn("vole", { state: { home }, regrow: 2 });
  },
};
