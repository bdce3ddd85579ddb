import type { History } from "../feed/history.ts";
import type { Publisher } from "../feed/publisher.ts";
import type { Replica } from "../feed/replica.ts";
import type { Rules } from "../game/rules.ts";
import type { MemberContext } from "../member/member.ts";
import type { ShardContext } from "../shard/context.ts";
import type { RegionEntity } from "./entity.ts";

/** What a region may use of its worker, besides what every shard may. */
export interface RegionContext extends ShardContext {
  readonly rules: Rules;
  readonly publisher: Publisher;
  readonly replica: Replica;
  /** Null in a game without projectiles. */
  readonly history: History | null;
  /** Whether every worker has answered for all the cells that have been asked of it. */
  isFed(): boolean;
  readonly zoneSets: Pick<MemberContext["zoneSets"], "get" | "load" | "announce">;
  readonly grids: Pick<MemberContext["grids"], "refresh">;
  readonly terrains: Pick<MemberContext["terrains"], "get" | "load" | "announce">;
  readonly presence: Pick<MemberContext["presence"], "directory" | "assert">;
  readonly capacities: Pick<MemberContext["capacities"], "mayApply" | "request" | "announceVacancy">;
  /** Tells the inspector of a handoff, if anyone is looking. */
  handedOff(entity: RegionEntity, from: string, to: string): void;
}
