import type { RoomDetails } from "../../client/types.ts";
import { beyond, type Direction } from "../../space/rooms/compass.ts";
import type { PlayerClient } from "./player-client.ts";

const LONGEST_WALK_MS = 30_000;
/** Lets the last step arrive after the order to stop. */
const HALT_MS = 300;

/** For a game without a `step` action: steers the player's own movement into the next room. */
export async function walk(playerClient: PlayerClient, from: RoomDetails, direction: Direction): Promise<void> {
  const { client } = playerClient;
  const to = beyond(from, direction);
  const { size } = from;
  await playerClient.until(() => {
    const [east, north] = [(to.x + 0.5) * size - client.me.latest.x, (to.y + 0.5) * size - client.me.latest.y];
    const distance = Math.hypot(east, north);
    // Far from the goal, it has gone through a door or round the edge of the space.
    if (distance < 0.4 * size || distance > 2.5 * size) return true;
    // Whole numbers fit an input of any signed type.
    client.me.move({ x: Math.round(east / distance), y: Math.round(north / distance) });
    return false;
  }, LONGEST_WALK_MS);
  client.me.move({ x: 0, y: 0 });
  await playerClient.until(() => false, HALT_MS);
}
