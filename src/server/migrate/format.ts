import { InputError } from "../../base/errors.ts";
import type { Rules } from "../../game/rules.ts";
import type { Change, Store } from "../../ports/store.ts";
import { indexKeyOf, nameIn, putShard, type ShardRecord, STORE_FORMAT } from "../../protocol/rows/rows.ts";

/** The format of release 0.1.0. */
export const OLDEST_FORMAT = 2;

export function checkFormat(format: number): void {
  if (format > STORE_FORMAT) {
    throw new InputError(
      `the stored world has format ${format}, and this Marchland reads only up to format ${STORE_FORMAT}. ` +
        "Use the newer release that wrote it.",
    );
  }
  if (format < OLDEST_FORMAT) {
    throw new InputError(
      `the stored world has format ${format}, which is older than any that this Marchland reads. ` +
        "Start Marchland 0.1.0 on it once to convert it, or use an empty store. The data is unchanged.",
    );
  }
}

/**
 * Adds the store format to the digest. Every claim and login requires the world row's version to equal the digest, so
 * a new format shuts out the processes that write the old format, even if they run the same game.
 */
export function withStoreFormat(rules: Rules): Rules {
  return { ...rules, digest: `${rules.digest}.${STORE_FORMAT}` };
}

/** Whether two digests are of the same game definition, whatever their store formats. */
export function isSameDefinition(a: string, b: string): boolean {
  return a.split(".")[0] === b.split(".")[0];
}

/**
 * Changes that raise the epoch of every region that is awake. A worker that still holds such a region can then commit
 * no more changes to it, and the next claim recovers the region as after a crash.
 */
export async function fenceAwakeRegions(store: Store): Promise<Change[]> {
  return (await store.list([indexKeyOf.awake])).map(({ key, indexKey, version, value }) => {
    const record = value as ShardRecord;
    return putShard(nameIn(key, "region")!, { ...record, epoch: record.epoch + 1 }, indexKey, version);
  });
}
