import { TIMES } from "../base/limits.ts";
import { inParallel } from "../base/parallel.ts";
import type { MemberContext } from "../member/member.ts";
import type { Change, Row } from "../ports/store.ts";
import type { BanRecord } from "../protocol/rows/bans.ts";
import type { EntityRecord } from "../protocol/rows/entities.ts";
import { indexKeyOf, keyOf, nameIn } from "../protocol/rows/rows.ts";
import { beginErasure, type UserRow } from "../protocol/rows/users.ts";

const USERS_AT_ONCE = 64;
/** Each step of an erasure has a deadline of its own, so this only has to allow for reading a large store. */
const ERASURE_MS = 3_600_000;

/**
 * Erases the guests who have expired, and finishes the erasures and bans that a crash has interrupted. Guests' rows sort by
 * time, so it reads only those that may be due.
 */
export class UserCleanUp {
  readonly periodMs: number;
  readonly #member: MemberContext;
  readonly #expiryMs: number;
  /** The versions of the rows that were being erased at the last poll. */
  #unfinished = new Set<string>();

  constructor(member: MemberContext) {
    this.#member = member;
    this.#expiryMs = 1000 * (member.rules.world.options.guestExpirySeconds ?? Infinity);
    this.periodMs = Math.min(TIMES.forgetMs, this.#expiryMs / 4);
  }

  poll(again: (waitMs: number) => void): void {
    const finish = (hasMore: boolean): void =>
      inParallel([(done) => this.#finishBans(done), (done) => this.#finishErasures(done)], () =>
        again(hasMore ? 0 : this.periodMs),
      );
    if (this.#expiryMs === Infinity) finish(false);
    else this.#sortOldUsers((hasOld) => this.#expire((hasDue) => finish(hasOld || hasDue)));
  }

  /** Release 0.1.0 stored no time for a guest, so the time of such a guest begins now. */
  #sortOldUsers(done: (hasMore: boolean) => void): void {
    const { store, host } = this.#member;
    store.range({ first: indexKeyOf.users, last: indexKeyOf.users, limit: USERS_AT_ONCE }, (rows) => {
      const isGuest = ({ key }: Row): boolean => /^guest:[0-9a-f]{32}$/.test(nameIn(key, "user")!);
      const moves = rows.map((row) => [moveTo(row, isGuest(row) ? indexKeyOf.guest(host.now()) : indexKeyOf.accounts)]);
      this.#commitEach(moves, done);
    });
  }

  #expire(done: (hasMore: boolean) => void): void {
    const { store, host } = this.#member;
    const nowMs = host.now();
    const dueMs = nowMs - this.#expiryMs;
    const decide = (user: UserRow, row: Row | undefined): Change[] => {
      const isOnline = row !== undefined && row.indexKey !== indexKeyOf.offline;
      const seenMs = isOnline ? nowMs : ((row?.value as EntityRecord | undefined)?.player?.leftMs ?? 0);
      if (Math.floor(seenMs) > dueMs) return [moveTo(user, indexKeyOf.guest(seenMs))];
      const isAway = { key: keyOf.entity(user.value.entity), expect: row?.version ?? null };
      return [beginErasure(user.key, user, "expired", host.secret()), isAway];
    };
    store.range({ first: indexKeyOf.guest(0), last: indexKeyOf.guest(dueMs), limit: USERS_AT_ONCE }, (found) => {
      const users = found as UserRow[];
      const take = (rows: (Row | undefined)[]): void =>
        this.#commitEach(
          users.map((user, index) => decide(user, rows[index])),
          done,
        );
      if (users.length === 0) done(false);
      else
        store.read(
          users.map(({ value }) => keyOf.entity(value.entity)),
          take,
        );
    });
  }

  /** Each user has a commit of its own, since a login may come first. */
  #commitEach(commits: readonly Change[][], done: (hasMore: boolean) => void): void {
    const steps = commits.map((changes) => (finish: () => void) => this.#member.store.commit(changes, finish));
    inParallel(steps, () => done(commits.length === USERS_AT_ONCE));
  }

  /** An erasure that somebody has asked for is left to that caller for one poll. */
  #finishErasures(done: () => void): void {
    const { store, host } = this.#member;
    store.range({ first: indexKeyOf.erasing, last: indexKeyOf.erasing, limit: 2 * USERS_AT_ONCE }, (rows) => {
      const due = (rows as UserRow[]).filter(
        ({ value, version }) => value.erasing === "expired" || this.#unfinished.has(version),
      );
      this.#unfinished = new Set(rows.map(({ version }) => version));
      this.#runEach("erasure", due, ({ key }) => host.finishErasure(nameIn(key, "user")!), done);
    });
  }

  #finishBans(done: () => void): void {
    const { store, host } = this.#member;
    store.range({ first: indexKeyOf.banning, last: indexKeyOf.banning, limit: USERS_AT_ONCE }, (rows) =>
      this.#runEach("ban", rows, ({ value }) => host.finishBan((value as BanRecord).user!), done),
    );
  }

  #runEach(what: string, rows: readonly Row[], work: (row: Row) => Promise<unknown>, done: () => void): void {
    const { host } = this.#member;
    const stepFor = (row: Row) => (finish: () => void) =>
      host.run(
        () => work(row),
        ERASURE_MS,
        (outcome) => {
          if (!outcome.ok) host.log("warn", `the ${what} of a user will be tried again: ${outcome.error}`);
          finish();
        },
      );
    inParallel(rows.map(stepFor), done);
  }
}

/** The version stays, so the user's session goes on. */
function moveTo({ key, version, value }: Row, indexKey: string): Change {
  return { key, expect: version, put: { indexKey, version, value } };
}
