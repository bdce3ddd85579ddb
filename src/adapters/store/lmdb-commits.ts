import { randomInt } from "node:crypto";
import { getLastVersion } from "lmdb";
import type { Change } from "../../ports/store.ts";
import { type Condition, refresh, type Tables, writeIf } from "./lmdb-tables.ts";

/** A row's index key and version as a commit found them, or nulls if there was no row. */
interface Found extends Condition {
  readonly indexKey: string | null;
  readonly version: string | null;
}

interface Commit {
  readonly changes: readonly Change<Uint8Array>[];
  readonly resolve: (failed: string[]) => void;
  readonly reject: (error: unknown) => void;
}

/** Commits that are written together. No commit names a key that an earlier commit of the group writes. */
class Group {
  readonly commits: Commit[] = [];
  /** One entry for each change of each commit, in order. */
  readonly found: Found[] = [];
  readonly written = new Set<string>();
}

const NOTHING = new Uint8Array(0);

/**
 * Group commit with optimistic locking. A commit compares versions in a snapshot, without the write lock. It then
 * writes on condition that none of the heads that it read has been replaced since. lmdb can only compare numbers, so
 * each new head gets a new revision number for that purpose. All of a worker's regions commit in the same tick, so the
 * commits of one event-loop turn share the snapshot and the write.
 */
export class Commits {
  readonly #tables: Tables;
  #waiting: Commit[] = [];
  /** Revisions begin at a random number, so that processes need not coordinate to keep them unique. */
  #nextRevision = randomInt(2 ** 48 - 1) * 16;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** As `Store.commit`. */
  add(changes: readonly Change<Uint8Array>[]): Promise<string[]> {
    return new Promise((resolve, reject) => this.#queue({ changes, resolve, reject }));
  }

  /** Hands the waiting commits to lmdb now. */
  flush(): void {
    const commits = this.#waiting;
    this.#waiting = [];
    try {
      if (commits.length > 0) for (const group of this.#check(commits)) this.#writeGroup(group);
    } catch (error) {
      for (const { reject } of commits) reject(error);
    }
  }

  #queue(commit: Commit): void {
    if (this.#waiting.push(commit) === 1) queueMicrotask(() => this.flush());
  }

  /** Answers the commits that conflict or write nothing, and returns the rest in groups. */
  #check(commits: readonly Commit[]): Group[] {
    const groups: Group[] = [];
    refresh(this.#tables);
    for (const commit of commits) {
      const { changes } = commit;
      const found: Found[] = [];
      const failed: string[] = [];
      for (const { key, expect } of changes) {
        const row = this.#find(key);
        found.push(row);
        if (row.version !== expect) failed.push(key);
      }
      if (failed.length > 0 || changes.every(({ put }) => put === undefined)) {
        commit.resolve(failed);
        continue;
      }
      const last = groups.at(-1);
      if (!last || changes.some(({ key }) => last.written.has(key))) groups.push(new Group());
      const group = groups.at(-1)!;
      group.commits.push(commit);
      for (const row of found) group.found.push(row);
      for (const { key, put } of changes) if (put !== undefined) group.written.add(key);
    }
    return groups;
  }

  #writeGroup({ commits, found }: Group): void {
    const write = (): void => {
      let at = 0;
      for (const { changes } of commits) for (const { put } of changes) this.#write(found[at++]!, put);
    };
    writeIf(this.#tables, found, write).then(
      (written) => {
        // If nothing was written, another commit got in first. The retry then nearly always finds a conflict, so this
        // does not loop for long.
        for (const commit of commits) written ? commit.resolve([]) : this.#queue(commit);
      },
      (error: unknown) => {
        for (const { reject } of commits) reject(error);
      },
    );
  }

  #find(key: string): Found {
    const head = this.#tables.heads.get(key);
    if (head === undefined) return { key, revision: null, indexKey: null, version: null };
    const cut = head.indexOf("\0");
    return { key, revision: getLastVersion(), indexKey: head.slice(0, cut), version: head.slice(cut + 1) };
  }

  #write({ key, indexKey, version }: Found, put: Change<Uint8Array>["put"]): void {
    if (put === undefined) return;
    const { heads, values, indexKeys } = this.#tables;
    if (indexKey !== null && indexKey !== put?.indexKey) indexKeys.remove(`${indexKey}\0${key}`);
    if (put === null) {
      heads.remove(key);
      values.remove(key);
      return;
    }
    if (indexKey !== put.indexKey) indexKeys.put(`${put.indexKey}\0${key}`, NOTHING);
    if (indexKey !== put.indexKey || version !== put.version)
      heads.put(key, `${put.indexKey}\0${put.version}`, this.#nextRevision++);
    values.put(key, put.value);
  }
}
