import { TIMES } from "../base/limits.ts";
import type { Change } from "../ports/store.ts";
import { keyOf, type RegionRecord, regionTag } from "../protocol/rows.ts";
import type { Site } from "./site.ts";

/** A commit that holds only if nobody else has written the region's row since `expect`. */
export interface Fenced {
  readonly region: string;
  readonly expect: string | null;
  /** Null deletes the row. */
  readonly shelf: string | null;
  readonly record: RegionRecord;
  readonly changes: readonly Change[];
}

/**
 * Repeats the commit until its fate is known, and gives the keys that stood in its way: none if it landed. Every
 * commit changes the region's tag, so it lands at most once, and the tag tells whether a doubtful attempt did.
 */
export function commitFenced(site: Site, fenced: Fenced, done: (conflicts: readonly string[]) => void): void {
  const { host } = site;
  const { region, expect, shelf, record } = fenced;
  const [key, tag] = [keyOf.region(region), regionTag(record)];
  const changes = [{ key, expect, put: shelf === null ? null : { shelf, tag, value: record } }, ...fenced.changes];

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
      if (rows) finish(rows[0]?.tag === tag ? [] : conflicts);
      else site.later(TIMES.retryMs, () => inquire(conflicts));
    });
  attempt(false);
}
