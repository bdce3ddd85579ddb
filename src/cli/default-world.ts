import type { Format } from "../formats/index.ts";
import type { World } from "../world/setup.ts";
import { drivers } from "./games/drivers.ts";
import { ships } from "./games/ships.ts";
import { walkers } from "./games/walkers.ts";

const GAMES: Readonly<Record<Format, (space: string, map: string) => World>> = {
  tiled: walkers,
  multiverse: walkers,
  opensimulator: drivers,
  orxonox: ships,
};

/** What a bare map is served with. */
export function defaultWorld(format: Format, space: string, map: string): World {
  return GAMES[format](space, map);
}
