import { TIMES } from "../base/limits.ts";
import type { Change } from "../ports/store.ts";
import type { Site } from "./site.ts";

/**
 * Repeats a commit until its fate is known, and gives the keys that stood in its way: none if it landed. The first change
 * is its *fence*, a row that any claim of the region changes. That row gets a tag which it has never had, so the commit
 * lands at most once, and the tag tells whether a doubtful attempt did.
 */
export function commitFenced(
  site: Site,
  changes: readonly Change[],
  done: (conflicts: readonly string[]) => void,
): void {
  const { host } = site;
  const { key, put } = changes[0]!;

  const finish = (conflicts: readonly string[]): void => {
    if (conflicts.length === 0) host.count("commits");
    done(conflicts);
  };
  const attempt = (doubted: boolean): void =>
    host.commit(changes, (conflicts) => {
      if (!conflicts) site.later(TIMES.retryMs, () => attempt(true));
      else if (conflicts.length > 0 && doubted) inquire(conflicts);
      else finish(conflicts);
    });
  const inquire = (conflicts: readonly string[]): void =>
    host.read([key], (rows) => {
      if (rows) finish(put && rows[0]?.version === put.version ? [] : conflicts);
      else site.later(TIMES.retryMs, () => inquire(conflicts));
    });
  attempt(false);
}
