import type { Id } from "../../base/ids.ts";
import { foldName } from "../../game/characters.ts";
import type { Change, Row } from "../../ports/store.ts";
import type { RegionMessage } from "../cluster/shard.ts";
import type { EntityRecord } from "./entities.ts";
import { indexKeyOf, keyOf, regionOfIndexKey } from "./rows.ts";

export interface CharacterEntry {
  readonly id: Id;
  readonly name: string;
}

export interface StoredCharacter extends CharacterEntry {
  readonly row: Row<EntityRecord>;
}

/** The version of its row is `login`, unless the user is being erased. */
export interface UserRecord {
  /** The only character that may be in the world. It changes only in a commit that finds the previous one offline. */
  readonly entity: Id;
  /** Some may have despawned since the last login. Older rows lack the list, and have only `entity`. */
  readonly characters?: readonly CharacterEntry[];
  readonly login: number;
  readonly session: number;
  /** Hashes of the session's resume key, and of the outdated key that its client showed at login, if any. */
  readonly resume: string;
  readonly earlier: string | null;
  /** The session has been ended by a kick with this reason, or else by a login that wants another character. */
  readonly ended?: { readonly kicked: string | null };
  readonly erasing?: "asked" | "expired";
}

export type UserRow = Row<UserRecord>;

export function charactersOf(user: UserRecord | undefined): readonly CharacterEntry[] {
  return user ? (user.characters ?? [{ id: user.entity, name: "" }]) : [];
}

/** `rows` begins with the row of each of `charactersOf(user)`. */
export function livingCharacters(user: UserRecord | undefined, rows: readonly (Row | undefined)[]): StoredCharacter[] {
  return charactersOf(user).flatMap((entry, index) => {
    const row = rows[index] as Row<EntityRecord> | undefined;
    return row ? { ...entry, row } : [];
  });
}

/** The character of this name or, without a name, the one that was last played. */
export function chooseCharacter(
  user: UserRecord | undefined,
  living: readonly StoredCharacter[],
  name: string | undefined,
): StoredCharacter | undefined {
  if (name === undefined) return living.find(({ id }) => id === user?.entity) ?? living[0];
  return living.find((character) => foldName(character.name) === foldName(name));
}

/** The key of the row that reserves a name. That row's version is the id of the character that has the name. */
export function keyOfName(hash: (text: string) => string, name: string): string {
  return keyOf.name(hash(foldName(name)));
}

/** Raising the login's number stops the session's gateway from bringing the character into the world again. */
export function endSession({ key, indexKey, version, value: user }: UserRow, kicked: string | null): Change {
  const value: UserRecord = { ...user, login: user.login + 1, ended: { kicked } };
  return { key, expect: version, put: { indexKey, version: String(value.login), value } };
}

/**
 * Ends the session and shuts out new logins. `version` must be new. Every commit of the erasure checks it, so that a slow
 * erasure cannot harm a later user of the same id.
 */
export function beginErasure(
  key: string,
  row: UserRow | undefined,
  erasing: NonNullable<UserRecord["erasing"]>,
  version: string,
): Change<UserRecord> {
  const user = row?.value ?? { entity: "" as Id, characters: [], login: 0, session: 0, resume: "", earlier: null };
  const value = { ...user, login: user.login + 1, ended: { kicked: "your account has been deleted" }, erasing };
  return { key, expect: row?.version ?? null, put: { indexKey: indexKeyOf.erasing, version, value } };
}

/** The message that has a region log out the character of an ended session. Null if the character is not in the world. */
export function dismissalOf({ entity, login, ended }: UserRecord, row: Row | undefined): RegionMessage | null {
  const region = row ? regionOfIndexKey(row.indexKey) : null;
  return region === null ? null : { kind: "dismiss", region, id: entity, login, kicked: ended?.kicked ?? null };
}
