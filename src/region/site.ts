import type { Id } from "../base/ids.ts";
import type { History } from "../feed/history.ts";
import type { Publisher } from "../feed/publisher.ts";
import type { Replica } from "../feed/replica.ts";
import type { Directory } from "../game/profiles.ts";
import type { Rules } from "../game/rules.ts";
import type { Box } from "../geometry/shapes.ts";
import type { Host, Work } from "../ports/host.ts";
import type { ListingNews } from "../protocol/cluster/membership.ts";
import type { RegionMessage } from "../protocol/cluster/shard.ts";
import type { RunningTask } from "../protocol/rows/entities.ts";
import type { Space } from "../space/space.ts";
import type { Terrain } from "../space/terrain/terrain.ts";
import type { Capacity, CapacityAnswer } from "../space/zones/access.ts";
import type { ZoneSet } from "../space/zones/zone-set.ts";
import type { RegionEntity } from "./entity.ts";

/** All that a region has of its worker. */
export interface Site {
  readonly address: string;
  readonly rules: Rules;
  readonly host: Host;
  readonly publisher: Publisher;
  readonly replica: Replica;
  /** Null in a game without projectiles. */
  readonly history: History | null;
  /** Whether every worker has answered for all the cells that have been asked of it. */
  isFed(): boolean;
  readonly zoneSets: {
    get(space: string): ZoneSet;
    load(space: string, done: (zoneSet: ZoneSet | null) => void): void;
    /** Tells everyone that the space's zones have changed. */
    announce(space: string): void;
  };
  readonly grids: { refresh(done: () => void): void };
  readonly terrains: {
    get(space: Space): Terrain | null;
    load(space: Space, box: Box, done: () => void): void;
    /** Tells everyone that these plots have been edited. */
    announce(space: string, plots: readonly string[]): void;
  };
  readonly listings: { readonly directory: Directory; assert(claim: Omit<ListingNews, "ms">): void };
  readonly venues: { request(venue: Capacity, id: Id, done: (answer: CapacityAnswer) => void): void };
  mint(prefix: string): Id;
  /** The life and epoch of a region that a live worker holds. Without one, the region is asked for. */
  reach(region: string): { readonly life: number; readonly epoch: number } | undefined;
  /** When the last beat came from the worker that holds a region at this epoch, if one is known to. */
  heardMs(region: string, epoch: number): number | undefined;
  /** For the inspector, if anyone is looking. */
  handedOff(entity: RegionEntity, from: string, to: string): void;
  /** Lost if nobody holds the region. */
  tell(message: RegionMessage): void;
  /** Asks every worker. The one that has the entity answers `found`. */
  seek(id: Id, asker: string): void;
  startTask(region: string, id: Id, task: RunningTask, work: Work): void;
  /** Counts and logs a failure of game code. */
  blame(where: string, id: Id, error: unknown): void;
  /** Logs, unless the same was logged within the last second. */
  warn(message: string, details: Readonly<Record<string, unknown>>): void;
  later(ms: number, run: () => void): void;
}
