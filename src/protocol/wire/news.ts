import type { Notice, Scenery } from "../../game/environment.ts";
import type { Wall } from "../../geometry/walls.ts";
import type { Boundary } from "../../space/boundaries/boundary.ts";
import type { Sound } from "../../space/map.ts";
import type { Cell } from "../../space/rooms/compass.ts";
import type { Biome, RoomView } from "../../space/rooms/types.ts";
import type { VehicleNews } from "./motion.ts";

export interface RegionDetails {
  readonly name: string;
  /** Its corner with the lowest x and y, and its side, in metres. */
  readonly x: number;
  readonly y: number;
  readonly size: number;
}

/** The player is in another room. Each list has the cells that have come within its reach, as `cellsGained` orders them. */
export interface RoomNews {
  /** In the first for a space. */
  readonly layout?: {
    readonly size: number;
    readonly reach: number;
    readonly mapReach: number;
    readonly biomes: Readonly<Record<string, Biome>>;
  };
  readonly here: Cell;
  readonly near: readonly (Omit<RoomView, keyof Cell> | null)[];
  readonly map: readonly (string | null)[];
}

/** The walls near the player, by numbers that last as long as the connection. */
export interface WallNews {
  readonly drop: readonly number[];
  readonly add: readonly (readonly [number: number, wall: Wall])[];
}

/** The section of a state frame that is JSON, since it is rare and its contents have no schema. */
export interface News {
  /** It is the connection's first, so any sound that it does not start has stopped. */
  first?: true;
  /** The version of the map. Sent when the player comes into a space. */
  map?: string;
  /** The region that the player is now in. */
  region?: RegionDetails;
  /** Those that apply to the player. Sent when it comes into a space with at least one. */
  boundaries?: readonly Boundary[];
  rooms?: RoomNews;
  walls?: WallNews;
  /** Null when the player has stopped steering. */
  vehicle?: VehicleNews | null;
  features?: Readonly<Record<string, unknown>>;
  started?: readonly Sound[];
  /** URLs. */
  stopped?: readonly string[];
  scenery?: Scenery;
  notices?: readonly Notice[];
}
