import { InputError, messageOf, quote } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { inParallel } from "../../base/parallel.ts";
import { typeNamed, typeOfEntity } from "../../game/catalog.ts";
import { fitName } from "../../game/names.ts";
import { sanitizeProfile } from "../../game/profiles.ts";
import type { Newcomer } from "../../game/setup.ts";
import { planSpawn } from "../../game/spawn.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Outcome } from "../../ports/host.ts";
import type { Change, Row } from "../../ports/store.ts";
import type { Greeting } from "../../protocol/cluster/players.ts";
import { type EntityRecord, newRecord, putEntity } from "../../protocol/rows/entities.ts";
import { indexKeyOf, keyOf, OUTDATED, type UserRecord, WORLD_KEY } from "../../protocol/rows/rows.ts";
import type { Cursor, Hello } from "../../protocol/wire/constants.ts";
import type { OfflinePlayer } from "./entering.ts";
import { hookFailed, type Identity, identify, REPLACED, type Rejection } from "./identity.ts";
import type { LoginQueue, Semaphore } from "./login-queue.ts";

/** A login that the store has accepted. */
export interface Ticket {
  readonly user: string;
  readonly entity: Id;
  readonly login: number;
  readonly session: number;
  readonly resumed: boolean;
  readonly resume: string;
  readonly guest?: string;
  readonly greeting: Greeting;
  /** The `space#marker` at which it comes in. */
  readonly entrance?: string;
  readonly cursors?: readonly Cursor[];
  /** What the login has read, if the player was offline. The first lookup takes it, and saves two round trips. */
  offline?: OfflinePlayer;
}

export interface LoginEvents {
  /** The login has reached the front of a queue. */
  advanced(): void;
  /** Called once, with null if the login was cancelled in time. */
  done(result: Ticket | Rejection | null): void;
}

/** Takes a client from its hello to a ticket. Raising the number in the user's row is what cuts off an earlier login. */
export class Login {
  readonly #member: MemberContext;
  readonly #queue: LoginQueue;
  readonly #hello: Hello;
  readonly #events: LoginEvents;
  #who!: Identity;
  #character: EntityRecord | null = null;
  #phase: "new" | "running" | "ended" = "new";
  #cancelled = false;
  /** Takes it out of the queue that it is waiting in, if there is one. */
  #withdraw: (() => void) | null = null;

  constructor(member: MemberContext, queue: LoginQueue, hello: Hello, events: LoginEvents) {
    this.#member = member;
    this.#queue = queue;
    this.#hello = hello;
    this.#events = events;
  }

  /** Whether it is only waiting for other logins. */
  get isQueued(): boolean {
    return this.#withdraw !== null;
  }

  start(): void {
    const identified = (who: Identity | Rejection): void => {
      if ("code" in who) this.#done(who);
      else {
        this.#who = who;
        this.#look();
      }
    };
    this.#waitFor(this.#queue.logins, () => {
      this.#phase = "running";
      const run = (done: typeof identified): void => identify(this.#member, this.#hello, done);
      if (this.#member.rules.world.setup.auth) this.#runHook(run, identified);
      else run(identified);
    });
  }

  /** Stops the login at its next step. */
  cancel(): void {
    this.#cancelled = true;
    if (!this.#withdraw) return;
    this.#withdraw();
    this.#withdraw = null;
    this.#done(null);
  }

  #waitFor(semaphore: Semaphore, then: () => void): void {
    const job = (): void => {
      this.#withdraw = null;
      this.#events.advanced();
      then();
    };
    this.#withdraw = (): void => semaphore.withdraw(job);
    semaphore.acquire(job);
  }

  #runHook<T>(hook: (done: (result: T) => void) => void, then: (result: T) => void): void {
    const { hooks } = this.#queue;
    if (!this.#goesOn()) return;
    this.#waitFor(hooks, () =>
      hook((result) => {
        hooks.release();
        then(result);
      }),
    );
  }

  #done(result: Ticket | Rejection | null): void {
    const phase = this.#phase;
    this.#phase = "ended";
    if (phase === "running") this.#queue.logins.release();
    if (phase !== "ended") this.#events.done(result);
  }

  /** Ends the login if it has been cancelled, and returns whether it goes on. The store asks this before each retry. */
  readonly #goesOn = (): boolean => {
    if (this.#cancelled) this.#done(null);
    return !this.#cancelled;
  };

  #look(): void {
    if (!this.#goesOn()) return;
    this.#read(keyOf.user(this.#who.user.id), (user) => {
      if (!user) return this.#create(user);
      this.#read(keyOf.entity((user.value as UserRecord).entity), (entity) =>
        entity ? this.#commitLogin(user, entity) : this.#create(user),
      );
    });
  }

  #read(key: string, then: (row: Row | undefined) => void): void {
    this.#member.store.read([key], ([row]) => then(row), this.#goesOn);
  }

  #create(user: Row | undefined): void {
    const { host, rules, monitor } = this.#member;
    if (this.#character) {
      this.#commitLogin(user, undefined);
      return;
    }
    const join = (): unknown =>
      monitor.run(null, "join", this.#who.user.id, () =>
        rules.world.options.join(this.#who.user, (type, options = {}) => ({ type, options })),
      );
    const run = (done: (outcome: Outcome) => void): void => host.run(join, TIMES.hookMs, done);
    this.#runHook(run, (outcome) => {
      try {
        if (!outcome.ok) throw new Error(outcome.error);
        this.#character = this.#characterFor(outcome.value as Newcomer);
      } catch (error) {
        this.#done(hookFailed(host, "join", messageOf(error)));
        return;
      }
      this.#commitLogin(user, undefined);
    });
  }

  #characterFor(newcomer: Newcomer): EntityRecord {
    const { rules } = this.#member;
    if (!newcomer?.options) throw new InputError(`it must give what enter(…) gave, not ${quote(newcomer)}`);
    const type = typeNamed(rules.catalog, newcomer.type);
    const fitted = fitName(type.state.descriptor, newcomer.options.state, this.#who.user.name);
    const { at, state } = planSpawn(
      rules.atlas,
      type,
      { ...newcomer.options, state: fitted },
      rules.atlas.first,
      "join",
    );
    return newRecord(this.#member.mint(type.name), at, state, this.#who.user.id);
  }

  /** Without an entity's row, the new character is stored along with the login. */
  #commitLogin(row: Row | undefined, entity: Row | undefined): void {
    const { host, rules } = this.#member;
    const before = row?.value as UserRecord | undefined;
    const shown = this.#hello.resume === undefined ? null : host.hash(this.#hello.resume);
    const online = entity !== undefined && entity.indexKey !== indexKeyOf.offline;
    const resumed = online && shown === before?.resume;
    // A resume key that belongs neither to the current session nor to the session before it is from a client that
    // another login has replaced.
    if (this.#cancelled || (online && !resumed && shown !== null && shown !== before?.earlier)) {
      this.#done(this.#cancelled ? null : { code: "replaced", reason: REPLACED });
      return;
    }
    const login = (before?.login ?? 0) + 1;
    const resume = resumed ? this.#hello.resume! : host.secret();
    const id = entity ? before!.entity : this.#character!.id;
    const value: UserRecord = resumed
      ? { ...before!, login }
      : { entity: id, login, session: login, resume: host.hash(resume), earlier: shown };
    const { user, encoded, guest } = this.#who;
    const wanted = rules.world.behaviours.get(typeOfEntity(rules.catalog, id)!.name)?.login;
    const greeting = { profile: sanitizeProfile(user), user: wanted ? encoded : null };
    const wishes = { greeting, entrance: this.#hello.entrance, cursors: this.#hello.cursors };
    const changes: Change[] = [
      { key: WORLD_KEY, expect: rules.digest },
      {
        key: keyOf.user(user.id),
        expect: row?.version ?? null,
        put: { indexKey: indexKeyOf.users, version: String(login), value },
      },
    ];
    const created = entity ? null : putEntity(this.#character!, indexKeyOf.offline, null);
    if (created) changes.push(created);
    const offline = online ? undefined : { row: entity ?? { key: created!.key, ...created!.put! }, messages: [] };
    const ticket = { user: user.id, entity: id, login, session: value.session, resumed, resume, guest, ...wishes };
    this.#commit(changes, { ...ticket, offline }, entity !== undefined && !online);
  }

  /** The messages that have waited for a returning player are listed during the commit. A new character has none. */
  #commit(changes: readonly Change[], ticket: Ticket, isReturning: boolean): void {
    const { host, store, timers } = this.#member;
    let landed = false;
    const commit = (finish: () => void): void => {
      const committed = (conflicts: string[]): void => {
        if (conflicts.includes(WORLD_KEY)) host.fail(OUTDATED);
        landed = conflicts.length === 0;
        finish();
      };
      store.commit(changes, committed, this.#goesOn);
    };
    const list = (finish: () => void): void => {
      const listed = (messages: Row[]): void => {
        ticket.offline = { row: ticket.offline!.row, messages };
        finish();
      };
      store.list([indexKeyOf.offlineMessages(ticket.entity)], listed, this.#goesOn);
    };
    inParallel(isReturning ? [commit, list] : [commit], () => {
      if (landed) this.#done(ticket);
      // The conflict is with another login of this user, or with an attempt of this commit that only seemed to fail.
      else timers.after(TIMES.retryMs, () => this.#look());
    });
  }
}
