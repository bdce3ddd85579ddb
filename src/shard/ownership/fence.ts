import type { Change } from "../../ports/store.ts";
import type { ShardContext } from "../context.ts";

/**
 * Commits, and gives the keys whose conditions failed: none if the commit landed. The first change is the *fence*: the
 * shard's own row, which every claim changes. That row gets a version that it has never had, so a repeated commit lands at
 * most once, and the version tells whether an attempt of unknown outcome did.
 */
export function commitFenced(
  { store, host }: ShardContext,
  changes: readonly Change[],
  done: (conflicts: readonly string[]) => void,
): void {
  const { key, put } = changes[0]!;
  const finish = (conflicts: readonly string[]): void => {
    if (conflicts.length === 0) host.count("commits");
    done(conflicts);
  };
  store.commit(changes, (conflicts, retried) => {
    if (conflicts.length === 0 || !retried) finish(conflicts);
    else store.read([key], ([row]) => finish(put && row?.version === put.version ? [] : conflicts));
  });
}
