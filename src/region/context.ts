import type { History } from "../feed/history.ts";
import type { WatchedCell } from "../feed/mirror.ts";
import type { Publisher } from "../feed/publisher.ts";
import type { Replica } from "../feed/replica.ts";
import type { Rewind } from "../feed/rewind.ts";
import type { Rules } from "../game/rules.ts";
import type { MemberContext } from "../member/member.ts";
import type { PlayerMoved } from "../protocol/cluster/players.ts";
import type { ShardContext } from "../shard/context.ts";
import type { RegionEntity } from "./entity.ts";

/** What a region may use of its worker, besides what every shard may. */
export interface RegionContext extends ShardContext {
  readonly rules: Rules;
  readonly publisher: Publisher;
  readonly replica: Replica;
  /** Both are null in a game with no projectiles, solids or lag compensation. */
  readonly history: History | null;
  readonly rewind: Rewind | null;
  /** Whether every worker has sent the entities that it has in these cells. */
  isFed(cells: readonly WatchedCell[]): boolean;
  /** Whether a feed that this worker receives has every solid of the region. */
  isPublished(region: string): boolean;
  /** Whether a region has lost its holder within the last second, as it does in a move. */
  wasJustHeld(region: string): boolean;
  readonly zoneSets: Pick<MemberContext["zoneSets"], "get" | "load" | "announce">;
  readonly grids: Pick<MemberContext["grids"], "refresh">;
  readonly terrains: Pick<MemberContext["terrains"], "get" | "load" | "announce">;
  readonly presence: Pick<MemberContext["presence"], "directory" | "assert">;
  readonly capacities: Pick<MemberContext["capacities"], "mayApply" | "request" | "announceVacancy">;
  tellGateway(gateway: string, message: PlayerMoved): void;
  /** Tells the inspector of a handoff, if anyone is looking. */
  handedOff(entity: RegionEntity, from: string, to: string): void;
}
