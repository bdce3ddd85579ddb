import { defineSetup, type World } from "marchland/server";
import { game } from "./game.ts";
import type { Link } from "./link.ts";

/** On the outer face of the room's front wall, looking out. */
const FRONT = { y: 10, heading: Math.PI / 2, radius: 12 };

export function roomWorld({ streetUrl, windowKey, doorKey }: Link): World<typeof game> {
  const setup = defineSetup(game, {
    spaces: {
      room: {
        map: "room.tmj",
        // A map can hold these too, when their URL and keys are known in advance.
        portals: [
          { name: "window", ...FRONT, x: 6, opening: 4, to: streetUrl, key: windowKey },
          { name: "door", ...FRONT, x: 10, opening: 2, to: `${streetUrl}#pavement`, key: doorKey, door: true },
        ],
        entrances: ["mat"],
      },
    },
  });
  return setup.world({
    entities: [setup.entity("guest", { spacing: 1 })],
    join: (_guest, enter) => enter("guest", { at: "room#start" }),
  });
}
