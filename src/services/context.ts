import type { Publisher } from "../feed/publisher.ts";
import type { Rules } from "../game/rules.ts";
import type { MemberContext } from "../member/member.ts";
import type { ShardContext } from "../shard/context.ts";

/** What a shard of services may use of its worker, besides what every shard may. */
export interface ServiceContext extends ShardContext {
  readonly rules: Rules;
  readonly publisher: Pick<Publisher, "emit">;
  readonly grids: Pick<MemberContext["grids"], "refresh">;
  readonly presence: Pick<MemberContext["presence"], "directory">;
}
