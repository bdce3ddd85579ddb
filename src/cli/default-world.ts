import type { World } from "../game/setup.ts";
import type { SpaceMap } from "../space/map.ts";
import { drivers } from "./games/drivers.ts";
import { ships } from "./games/ships.ts";
import { walkers } from "./games/walkers.ts";

/** What a bare map is served with. */
export function defaultWorld({ name, file, dimensions, regions, terrain }: SpaceMap): World {
  const game = dimensions === 3 ? ships : regions || terrain ? drivers : walkers;
  return game(name.slice(0, 80), file);
}
