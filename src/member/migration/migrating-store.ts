import QuickLRU from "quick-lru";
import type { Rules } from "../../game/rules.ts";
import type { Host, StoreCallback } from "../../ports/host.ts";
import type { Change, IndexRange, Row } from "../../ports/store.ts";
import {
  hasRevision,
  isUnmigrated,
  type Revision,
  revisionOf,
  type UnmigratedRow,
  withRevision,
} from "../../protocol/rows/revisions.ts";
import { nameIn, OUTDATED, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { RevisionHistory } from "./history.ts";
import { type MigrationHost, RowMigration } from "./row-migration.ts";

export type StoreCalls = Pick<Host, "read" | "list" | "range" | "commit">;

export interface MigratingStoreHost extends MigrationHost {
  migrated?(count: number): void;
  failed?(row: UnmigratedRow): void;
}

/** By a row's version and key, why it does not fit the game. */
type Problems = Map<string, Pick<UnmigratedRow, "reason" | "isHidden">>;

const REMEMBERED_PROBLEMS = 10_000;

/**
 * The store as the present revision sees it. A row of an earlier revision is migrated in the store before its reader gets
 * it, so no shard ever holds such a row, and a migration cannot disturb a shard. A row that cannot be migrated is given
 * as it is, and marked. Each row that is written gets the present revision.
 */
export class MigratingStore implements StoreCalls {
  readonly #store: StoreCalls;
  readonly #rules: Rules;
  readonly #host: MigratingStoreHost;
  readonly #problems = new QuickLRU<string, Pick<UnmigratedRow, "reason" | "isHidden">>({
    maxSize: REMEMBERED_PROBLEMS,
  });
  /** Null until the world's row has been read. */
  #migration: RowMigration | null = null;

  constructor(store: StoreCalls, rules: Rules, host: MigratingStoreHost) {
    this.#store = store;
    this.#rules = rules;
    this.#host = host;
  }

  readonly read: Host["read"] = (keys, done) => {
    const ask = (answer: StoreCallback<(Row | undefined)[]>): void => {
      if (this.#migration) {
        this.#store.read(keys, answer);
        return;
      }
      // Reading the world's row along with the first rows saves a claim or a login a round trip.
      this.#store.read([...keys, WORLD_KEY], (rows, error) => {
        if (rows && !this.#takeWorld(rows.at(-1))) answer(null, OUTDATED);
        else answer(rows?.slice(0, -1) ?? null, error);
      });
    };
    this.#query(ask, done);
  };

  readonly list: Host["list"] = (indexKeys, done) => this.#query((answer) => this.#store.list(indexKeys, answer), done);

  readonly range: Host["range"] = (range, done) => this.#query((answer) => this.#store.range(range, answer), done);

  readonly commit: Host["commit"] = (changes, done) => {
    if (!writesRevisedRow(changes)) this.#store.commit(changes, done);
    else this.#withHistory(done, ({ current }) => this.#store.commit(withRevision(changes, current), done));
  };

  history(done: StoreCallback<RevisionHistory>): void {
    this.#withHistory(done, done);
  }

  /** Migrates the rows of one page, and gives the page as it was before that. */
  migratePage(range: IndexRange, done: StoreCallback<Row[]>): void {
    this.#store.range(range, (page, error) => {
      if (!page) return done(null, error);
      const [first, last] = [page[0]?.key, page.at(-1)?.key];
      const marked = (rows: Row[] | null, failure?: string): void => {
        const byKey = new Map(rows?.map((row) => [row.key, row]));
        done(rows && page.map((row) => byKey.get(row.key) ?? row), failure);
      };
      if (first === undefined) return done([]);
      let fresh: Row[] | null = page;
      const ask = (answer: StoreCallback<Row[]>): void => {
        const rows = fresh;
        fresh = null;
        if (rows) answer(rows);
        else this.#store.range({ ...range, first, last: last! }, answer);
      };
      this.#query(ask, marked);
    });
  }

  #withHistory(fail: (answer: null, error?: string) => void, then: (history: RevisionHistory) => void): void {
    if (this.#migration) then(this.#migration.migrator.history);
    else this.read([], (rows, error) => (rows ? then(this.#migration!.migrator.history) : fail(null, error)));
  }

  /** False if the store has never had this definition. */
  #takeWorld(row: Row | undefined): boolean {
    const { revisions = [] } = (row?.value ?? {}) as { revisions?: readonly Revision[] };
    const own = revisions.findLastIndex(({ digest }) => digest === this.#rules.digest);
    if (own < 0 && revisions.length > 1) return false;
    const history = new RevisionHistory(revisions.slice(0, Math.max(own, 0) + 1));
    this.#migration ??= new RowMigration(this.#rules, history, this.#host);
    return true;
  }

  #query<R extends Row | undefined>(
    ask: (answer: StoreCallback<R[]>) => void,
    done: StoreCallback<R[]>,
    problems: Problems = new Map(),
  ): void {
    ask((rows, error) => {
      const revised = (rows ?? []).filter((row): row is R & Row => row !== undefined && hasRevision(row));
      if (revised.length === 0) return done(rows, error);
      this.#withHistory(done, ({ current }) => {
        if (revised.some((row) => revisionOf(row) > current)) return done(null, OUTDATED);
        const behind = revised.filter((row) => revisionOf(row) < current);
        if (behind.length === 0) return done(rows);
        const problemOf = (row: Row) => problems.get(nameOf(row)) ?? this.#problems.get(nameOf(row));
        const due = new Map(behind.flatMap((row) => (problemOf(row) ? [] : [[row.key, row]])));
        // Whoever writes such a row back must not make it look as if it had been migrated.
        const mark = (row: R): R =>
          row && hasRevision(row) && revisionOf(row) < current ? { ...withOwnRevision(row), ...problemOf(row) } : row;
        if (due.size === 0) return done(rows!.map(mark));
        this.#migrate([...due.values()], problems, (isDone, failure) =>
          isDone ? this.#query(ask, done, problems) : done(null, failure),
        );
      });
    });
  }

  /** A conflict on a row means that somebody else has migrated or changed it, so the caller reads again either way. */
  #migrate(rows: readonly Row[], problems: Problems, done: StoreCallback<true>): void {
    const migration = this.#migration!;
    this.#store.read(migration.keysFor(rows), (related, error) => {
      if (!related) return done(null, error);
      const { changes, count, unmigrated } = migration.migrate(rows, related);
      for (const row of unmigrated) {
        const [name, problem] = [nameOf(row), { reason: row.reason, isHidden: row.isHidden }];
        if (!row.isHidden && !this.#problems.has(name)) this.#host.failed?.(row);
        for (const known of [problems, this.#problems]) known.set(name, problem);
      }
      if (changes.length === 0) return done(true);
      this.#store.commit([{ key: WORLD_KEY, expect: this.#rules.digest }, ...changes], (conflicts, failure) => {
        if (!conflicts || conflicts.includes(WORLD_KEY)) return done(null, conflicts ? OUTDATED : failure);
        if (conflicts.length === 0) this.#host.migrated?.(count);
        // A conflict on another row alone, such as an index row, may last. The caller then waits before it tries again.
        const isStale = conflicts.length === 0 || conflicts.some((key) => rows.some((row) => row.key === key));
        done(isStale || null);
      });
    });
  }
}

/** The store as a member uses it. Its listings leave out what it cannot run, and it ends once it is outdated. */
export function forMember(store: MigratingStore, digest: string, fail: (message: string) => void): StoreCalls {
  const ending =
    <T>(done: StoreCallback<T>): StoreCallback<T> =>
    (answer, error) =>
      error === OUTDATED ? fail(OUTDATED) : done(answer, error);
  return {
    read: (keys, done) => store.read(keys, ending(done)),
    range: (range, done) => store.range(range, ending(done)),
    list: (indexKeys, done) =>
      store.list(
        indexKeys,
        ending((rows, error) => done(rows?.filter((row) => !isUnmigrated(row)) ?? null, error)),
      ),
    commit(changes, done): void {
      const isFenced = changes.some(({ key }) => key === WORLD_KEY || nameIn(key, "region") !== null);
      if (isFenced || !writesRevisedRow(changes)) {
        store.commit(changes, ending(done));
        return;
      }
      // Otherwise a member that has outlived a deploy could give a row to a region that no longer exists.
      store.commit(
        [...changes, { key: WORLD_KEY, expect: digest }],
        ending((conflicts, error) => (conflicts?.includes(WORLD_KEY) ? fail(OUTDATED) : done(conflicts, error))),
      );
    },
  };
}

/** The same row, with its revision spelt out. */
export function withOwnRevision<R extends Row>(row: R): R {
  return hasRevision(row) ? { ...row, value: { ...(row.value as object), revision: revisionOf(row) } } : row;
}

function writesRevisedRow(changes: readonly Change[]): boolean {
  return changes.some(({ key, put }) => put && hasRevision({ key, indexKey: put.indexKey }));
}

function nameOf({ key, version }: Row): string {
  return `${version} ${key}`;
}
