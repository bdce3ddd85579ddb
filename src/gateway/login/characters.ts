import { type Id, typeOfId } from "../../base/ids.ts";
import { type Catalog, typeOfEntity } from "../../game/catalog.ts";
import { type Character, isScalar } from "../../game/characters.ts";
import type { MemberContext } from "../../member/member.ts";
import { type Change, type Row, removeRow } from "../../ports/store.ts";
import type { Wanted } from "../../ports/store-client.ts";
import { keyOfBan } from "../../protocol/rows/bans.ts";
import type { EntityRecord } from "../../protocol/rows/entities.ts";
import { isUnmigrated } from "../../protocol/rows/revisions.ts";
import { indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import {
  charactersOf,
  keyOfName,
  livingCharacters,
  type StoredCharacter,
  type UserRow,
} from "../../protocol/rows/users.ts";

/** What a login has read of its user. */
export interface StoredUser {
  readonly row: UserRow | undefined;
  /** The ban in it may have run out. */
  readonly ban: Row | undefined;
  readonly characters: readonly StoredCharacter[];
  /** The character that was last played, unless it has despawned. */
  readonly current: StoredCharacter | undefined;
  /** These free the names of the characters that have despawned. */
  readonly releases: readonly Change[];
}

export function readUser(
  { store, host }: MemberContext,
  user: string,
  wanted: Wanted,
  done: (stored: StoredUser) => void,
): void {
  const readCharacters = ([found, ban]: (Row | undefined)[]): void => {
    const row = found as UserRow | undefined;
    const entries = charactersOf(row?.value);
    const take = (rows: (Row | undefined)[]): void => {
      const characters = livingCharacters(row?.value, rows);
      const despawned = entries.flatMap(({ id }, index): string | never[] => (rows[index] ? [] : id));
      const releases = rows
        .slice(entries.length)
        .flatMap((name) => (name && despawned.includes(name.version) ? removeRow(name) : []));
      done({ row, ban, characters, current: characters.find(({ id }) => id === row?.value.entity), releases });
    };
    const names = entries.flatMap(({ name }) => (name ? keyOfName(host.hash, name) : []));
    if (entries.length === 0) take([]);
    else store.read([...entries.map(({ id }) => keyOf.entity(id)), ...names], take, wanted);
  };
  store.read([keyOf.user(user), keyOfBan(host.hash, user)], readCharacters, wanted);
}

/** For a free name, gives the changes that reserve it for a character. They conflict if another login gets there first. */
export type NameStatus = ((id: Id) => Change[]) | { readonly user: string };

/** A name is free once its character has despawned, so a despawn does not have to release it. */
export function checkNameIsFree(
  { store, host }: MemberContext,
  name: string,
  wanted: Wanted,
  done: (status: NameStatus) => void,
): void {
  const key = keyOfName(host.hash, name);
  const free = (expect: string | null): void =>
    done((id) => [{ key, expect, put: { indexKey: indexKeyOf.names, version: id, value: null } }]);
  const checkHolder = (holder: string): void =>
    store.read(
      [keyOf.entity(holder)],
      ([row]) => (row ? done({ user: (row.value as EntityRecord).player!.user }) : free(holder)),
      wanted,
    );
  store.read([key], ([row]) => (row ? checkHolder(row.version) : free(null)), wanted);
}

/** It has only what the character's own client may see. */
export function describeCharacter(catalog: Catalog, { id, name, row }: StoredCharacter): Character {
  if (isUnmigrated(row)) return { id, type: typeOfId(id), name, state: {} };
  const { fields, ownCount } = typeOfEntity(catalog, id)!;
  const state = fields.slice(0, ownCount).flatMap(({ name: field }) => {
    const value = row.value.state[field];
    return isScalar(value) ? [[field, value] as const] : [];
  });
  return { id, type: typeOfId(id), name, state: Object.fromEntries(state) };
}
