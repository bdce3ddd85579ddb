import { TIMES } from "../base/limits.ts";
import type { MemberContext } from "../member/member.ts";
import type { Row } from "../ports/store.ts";
import { byKey, removeRow } from "../ports/store.ts";
import type { CapacityRecord } from "../protocol/rows/rows.ts";
import { indexKeyOf, nameIn } from "../protocol/rows/rows.ts";
import { ringAlarms } from "./alarms.ts";
import { BackgroundMigration } from "./background-migration.ts";
import { Forgetting } from "./forgetting.ts";
import { InstanceCloser } from "./instances.ts";
import { emptyRemovedRegions } from "./removed-regions.ts";
import { UserCleanUp } from "./user-clean-up.ts";

const RECOVERY_MS = 3000;
const EXPIRED_AT_ONCE = 512;

/** One round of a job. It calls `again` when the store has answered, with the time to wait until the next round. */
type Job = (again: (waitMs: number) => void) => void;

/**
 * Starts the jobs that belong to no shard. Only the oldest worker that is not draining does them. Every step of them is
 * conditional, so it does no harm if two workers think that they are the oldest. It returns the function that answers
 * a `Wake`.
 */
export function startHousekeeping(member: MemberContext, isDraining: () => boolean): (shard: string) => void {
  const { timers, membership, address } = member;
  const leads = (): boolean =>
    !isDraining() && membership.workers.find((worker) => !membership.peers.get(worker)!.draining) === address;
  const repeat = (job: Job, waitMs = 0): void => {
    timers.after(waitMs, () => (leads() ? job((nextMs) => repeat(job, nextMs)) : repeat(job, TIMES.retryMs)));
  };
  const instances = new InstanceCloser(member);
  const forgetting = new Forgetting(member);
  repeat((again) => ringAlarms(member, again));
  repeat((again) => forgetting.poll(() => again(TIMES.forgetMs)));
  const users = new UserCleanUp(member);
  repeat((again) => users.poll(again), users.periodMs);
  const migration = new BackgroundMigration(member);
  // The claims that follow a deploy come first.
  repeat((again) => migration.poll(again), RECOVERY_MS);
  for (const indexKeyAt of [indexKeyOf.once, indexKeyOf.ban])
    repeat((again) => deleteExpired(member, indexKeyAt, again), TIMES.forgetMs);
  repeat((again) => emptyRemovedRegions(member, () => again(RECOVERY_MS)));
  repeat((again) =>
    member.store.list([indexKeyOf.awake, indexKeyOf.instances, indexKeyOf.closedInstances], (rows) => {
      const under = (wanted: string): Row[] => rows.filter(({ indexKey }) => indexKey === wanted).sort(byKey);
      const awake = under(indexKeyOf.awake).map(({ key }) => nameIn(key, "region")!);
      // These are a dead worker's regions that no player is near enough to ask for.
      for (const id of awake) if (!membership.holders.has(id)) member.requestHolder(id, false);
      instances.maintain(
        under(indexKeyOf.instances) as Row<CapacityRecord>[],
        under(indexKeyOf.closedInstances) as Row<CapacityRecord>[],
        awake,
      );
      again(RECOVERY_MS);
    }),
  );
  return (shard) => {
    if (leads() && !membership.holders.has(shard)) member.requestHolder(shard, false);
  };
}

/** For rows whose index keys sort by when they run out. */
function deleteExpired(
  { store, host }: MemberContext,
  indexKeyAt: (ms: number) => string,
  again: (waitMs: number) => void,
): void {
  store.range({ first: indexKeyAt(0), last: indexKeyAt(host.now()), limit: EXPIRED_AT_ONCE }, (rows) => {
    const next = (): void => again(rows.length === EXPIRED_AT_ONCE ? 0 : TIMES.forgetMs);
    if (rows.length === 0) next();
    else store.commit(rows.map(removeRow), next);
  });
}
