import { InputError, messageOf, quote } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { inParallel } from "../../base/parallel.ts";
import { typeNamed, typeOfEntity } from "../../game/catalog.ts";
import type { Character } from "../../game/characters.ts";
import { fitName } from "../../game/names.ts";
import { sanitizeProfile } from "../../game/profiles.ts";
import type { JoinRefusal, Newcomer } from "../../game/setup.ts";
import { planSpawn } from "../../game/spawn.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Outcome } from "../../ports/host.ts";
import type { Change, Row } from "../../ports/store.ts";
import type { Greeting } from "../../protocol/cluster/players.ts";
import { activeBan, keyOfBan } from "../../protocol/rows/bans.ts";
import { type EntityRecord, newRecord, putEntity } from "../../protocol/rows/entities.ts";
import { isUnmigrated } from "../../protocol/rows/revisions.ts";
import { indexKeyOf, keyOf, OUTDATED, WORLD_KEY } from "../../protocol/rows/rows.ts";
import {
  chooseCharacter,
  dismissalOf,
  endSession,
  type StoredCharacter,
  type UserRecord,
  type UserRow,
} from "../../protocol/rows/users.ts";
import type { CharacterChoices, Cursor, Hello } from "../../protocol/wire/constants.ts";
import { checkNameIsFree, describeCharacter, readUser, type StoredUser } from "./characters.ts";
import type { OfflinePlayer } from "./entering.ts";
import { hookFailed, type Identity, identify, REPLACED, type Rejection } from "./identity.ts";
import type { LoginQueue, Semaphore } from "./login-queue.ts";

const UNMIGRATED = "your character cannot be loaded by this version of the game. Its data is safe";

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
  readonly characters?: readonly Character[];
  /** The `space#marker` at which it comes in. */
  readonly entrance?: string;
  readonly cursors?: readonly Cursor[];
  /** What the login has read, if the player was offline. The first lookup takes it, and saves two round trips. */
  offline?: OfflinePlayer;
  /** The reason, once a lookup has found that the login was ended by a kick. */
  kicked?: string;
}

export type LoginResult = Ticket | CharacterChoices | Rejection | null;

export interface LoginEvents {
  /** The login has reached the front of a queue. */
  advanced(): void;
  /** Called once, with null if the login was cancelled in time. */
  done(result: LoginResult): void;
}

/** Takes a client from its hello to a ticket. Raising the number in the user's row is what cuts off an earlier login. */
export class Login {
  readonly #member: MemberContext;
  readonly #queue: LoginQueue;
  readonly #hello: Hello;
  readonly #events: LoginEvents;
  #who!: Identity;
  /** The hash of the resume key that the client has shown. */
  #shown: string | null;
  /** What `join` has made. */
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
    this.#shown = hello.resume === undefined ? null : member.host.hash(hello.resume);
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

  #done(result: LoginResult): void {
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
    if (this.#goesOn()) readUser(this.#member, this.#who.user.id, this.#goesOn, (stored) => this.#choose(stored));
  }

  #lookAgain(): void {
    this.#member.timers.after(TIMES.retryMs, () => this.#look());
  }

  #choose(stored: StoredUser): void {
    const rejection = this.#rejectionOf(stored);
    const chosen = chooseCharacter(stored.row?.value, stored.characters, this.#hello.character?.name);
    if (rejection) this.#done(rejection);
    else if (this.#hello.listCharacters) this.#done({ choices: this.#describe(stored.characters) });
    else if (isUnmigrated(chosen?.row)) this.#done({ code: "refused", reason: UNMIGRATED });
    else if (chosen) this.#play(stored, chosen, []);
    else this.#checkName(stored);
  }

  #rejectionOf({ row, ban, current }: StoredUser): Rejection | null {
    const reason = activeBan(ban, this.#member.host.now())?.reason;
    // A client that has missed the end of its session learns of it as it would have on its old connection.
    if (reason !== undefined) return { code: this.#shown === row?.value.resume ? "kicked" : "refused", reason };
    if (!row) return null;
    const { resume, earlier, ended, erasing } = row.value;
    const replaced: Rejection = { code: "replaced", reason: REPLACED };
    if (ended && this.#shown === resume)
      return ended.kicked === null ? replaced : { code: "kicked", reason: ended.kicked };
    if (erasing) return { code: "busy", reason: "your account is being deleted: try again" };
    // A resume key that belongs neither to the current session nor to the session before it is from a client that
    // another login has replaced.
    return isOnline(current) && ![null, resume, earlier].includes(this.#shown) ? replaced : null;
  }

  #describe(characters: readonly StoredCharacter[]): Character[] {
    return characters.map((character) => describeCharacter(this.#member.rules.catalog, character));
  }

  /** For a character that the user does not have yet. */
  #checkName(stored: StoredUser): void {
    const { characters } = this.#member.rules.world.options;
    const { max = 1, uniqueNames = true } = characters ?? {};
    const name = this.#hello.character?.name ?? "";
    const refuse = (reason: string): void => this.#done({ code: "refused", reason });
    if (name && !characters) refuse("this world has no named characters");
    else if (stored.characters.length >= max) refuse(`you have no character ${quote(name)}, and can have only ${max}`);
    else if (!name || !uniqueNames) this.#create(stored, name, () => []);
    else {
      checkNameIsFree(this.#member, name, this.#goesOn, (status) => {
        if (typeof status === "function") this.#create(stored, name, status);
        // Another login of the same user has just made that character.
        else if (status.user === this.#who.user.id) this.#lookAgain();
        else refuse(`the name ${quote(name)} is taken`);
      });
    }
  }

  #create(stored: StoredUser, name: string, reserveName: (id: Id) => Change[]): void {
    const { host, rules, monitor } = this.#member;
    const play = (record: EntityRecord): void => {
      const created = putEntity(record, indexKeyOf.offline, null);
      const row = { key: created.key, ...created.put! } as Row<EntityRecord>;
      this.#play(stored, { id: record.id, name, row }, [created, ...reserveName(record.id)]);
    };
    if (this.#character) {
      play(this.#character);
      return;
    }
    const enter = Object.assign((type: string, options = {}): Newcomer => ({ type, options }), {
      request: { name, options: this.#hello.character?.options ?? {} },
      characters: this.#describe(stored.characters),
      refuse: (reason: string): JoinRefusal => ({ refused: String(reason) }),
    });
    const { user } = this.#who;
    const join = (): unknown =>
      monitor.run(null, "join", user.id, () => rules.world.options.join(user, enter, host.admin));
    const run = (done: (outcome: Outcome) => void): void => host.run(join, TIMES.hookMs, done);
    this.#runHook(run, (outcome) => {
      try {
        if (!outcome.ok) throw new Error(outcome.error);
        const { refused } = (outcome.value ?? {}) as Partial<JoinRefusal>;
        if (refused !== undefined) return this.#done({ code: "refused", reason: refused });
        this.#character = this.#characterFor(outcome.value as Newcomer);
      } catch (error) {
        return this.#done(hookFailed(host, "join", messageOf(error)));
      }
      play(this.#character);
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

  /** `creation` has the changes that store a new character. */
  #play(stored: StoredUser, chosen: StoredCharacter, creation: readonly Change[]): void {
    const { row, current } = stored;
    if (!this.#goesOn()) return;
    if (current !== chosen && isOnline(current)) this.#dismiss(row!, current!);
    else this.#commitLogin(stored, chosen, creation);
  }

  /** Takes one step towards getting the user's other character out of the world. */
  #dismiss(user: UserRow, { row }: StoredCharacter): void {
    const { store, membership, packets } = this.#member;
    // The session that ends may be this client's own, which must not count as being replaced.
    this.#shown = null;
    if (!user.value.ended) {
      store.commit([endSession(user, null)], () => this.#look(), this.#goesOn);
      return;
    }
    if (isUnmigrated(row)) {
      // No region can load this character to log it out. Its `logout` handler runs at its next login.
      const whereabouts = { ...row.value.whereabouts, seats: [], ride: null, riders: [] };
      const offline = putEntity({ ...row.value, hop: row.value.hop + 1, whereabouts }, indexKeyOf.offline, row.version);
      store.commit([offline, { key: user.key, expect: user.version }], () => this.#look(), this.#goesOn);
      return;
    }
    const dismissal = dismissalOf(user.value, row)!;
    const holder = membership.holders.get(dismissal.region);
    if (holder) packets.post(holder.worker, dismissal);
    else this.#member.requestHolder(dismissal.region, false);
    this.#lookAgain();
  }

  #commitLogin(stored: StoredUser, chosen: StoredCharacter, creation: readonly Change[]): void {
    const { host, rules } = this.#member;
    const { row, current } = stored;
    const { user, encoded, guest } = this.#who;
    const [before, online, isNew] = [row?.value, isOnline(chosen), creation.length > 0];
    const resumed = online && this.#shown === before?.resume;
    const login = (before?.login ?? 0) + 1;
    const resume = resumed ? this.#hello.resume! : host.secret();
    const all = isNew ? [...stored.characters, chosen] : stored.characters;
    const characters = all.map(({ id, name }) => ({ id, name }));
    const value: UserRecord = resumed
      ? { ...before!, characters, login }
      : { entity: chosen.id, characters, login, session: login, resume: host.hash(resume), earlier: this.#shown };
    const indexKey = guest !== undefined || user.guest === true ? indexKeyOf.guest(host.now()) : indexKeyOf.accounts;
    const changes: Change[] = [
      { key: WORLD_KEY, expect: rules.digest },
      { key: keyOf.user(user.id), expect: row?.version ?? null, put: { indexKey, version: String(login), value } },
      // The user may have been banned since it was read, such as while `join` ran.
      { key: keyOfBan(host.hash, user.id), expect: stored.ban?.version ?? null },
      ...creation,
      ...stored.releases.filter(({ key }) => !creation.some((change) => change.key === key)),
    ];
    // The previous login may be about to bring its character into the world.
    if (current && current !== chosen) changes.push({ key: current.row.key, expect: current.row.version });
    const wanted = rules.world.behaviours.get(typeOfEntity(rules.catalog, chosen.id)!.name)?.login;
    const profile = sanitizeProfile({ name: chosen.name || user.name, avatar: user.avatar });
    const ticket: Ticket = {
      user: user.id,
      entity: chosen.id,
      login,
      session: value.session,
      resumed,
      resume,
      guest,
      greeting: { profile, user: wanted ? encoded : null },
      characters: rules.world.options.characters && this.#describe(all),
      entrance: this.#hello.entrance,
      cursors: this.#hello.cursors,
      offline: online ? undefined : { row: chosen.row, messages: [] },
    };
    this.#commit(changes, ticket, !isNew && !online);
  }

  /** The messages that have waited for a returning player are listed during the commit. A new character has none. */
  #commit(changes: readonly Change[], ticket: Ticket, isReturning: boolean): void {
    const { host, store } = this.#member;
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
      // The conflict is with another login, or with an attempt of this commit that only seemed to fail.
      else this.#lookAgain();
    });
  }
}

function isOnline(character: StoredCharacter | undefined): boolean {
  return character !== undefined && character.row.indexKey !== indexKeyOf.offline;
}
