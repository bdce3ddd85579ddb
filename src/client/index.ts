import { callPeer, openSocket } from "#socket";
import type { Game } from "../game/game.ts";
import { startClient } from "./client.ts";
import { inPage } from "./connection/page.ts";
import { platformWith } from "./connection/socket.ts";
import type { Client, ConnectOptions } from "./types.ts";

export type { Character } from "../game/characters.ts";
export type { Environment, Notice, Scenery } from "../game/environment.ts";
export type { Profile } from "../game/profiles.ts";
export type { RegionDetails } from "../protocol/wire/news.ts";
export type { Scene } from "../space/scene.ts";
export { ConnectError } from "./client.ts";
export { RequestError } from "./requests.ts";
export type {
  ActionRefusal,
  BiomeDetails,
  BoundaryDetails,
  Client,
  CloseReason,
  ConnectOptions,
  Entity,
  EventData,
  GoneReason,
  Player,
  RoomDetails,
  SpaceDetails,
  Status,
  TerrainTile,
  Watched,
} from "./types.ts";

/** One gateway's URL, or several to move between when one fails. After a #, it may name an entrance. */
type Address = string | URL | readonly (string | URL)[];

const platform = { ...platformWith(openSocket), call: callPeer };

/**
 * Joins a world, and resolves once the player is in it. With a game, everything is typed, and a server that runs
 * another is refused. Without one, the client follows the schema that the server sends.
 */
export function connect<G extends Game>(game: G, address: Address, options?: ConnectOptions): Promise<Client<G>>;
export function connect(address: Address, options?: ConnectOptions): Promise<Client>;
export async function connect(...args: unknown[]): Promise<Client> {
  const game = (args[0] as Game | undefined)?.catalog ? (args.shift() as Game) : null;
  const [address, options] = args as [Address, ConnectOptions?];
  const urls = [address].flat().map((url) => new URL(url, globalThis.location?.href).href);
  return startClient(game, urls, { ...options }, globalThis.document ? inPage(platform) : platform);
}
