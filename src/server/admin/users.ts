import { InputError, quote } from "../../base/errors.ts";
import { type Id, isServiceKey, keyOfService, typeOfId } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import type { UserExport } from "../../game/admin.ts";
import { sanitizeName } from "../../game/profiles.ts";
import type { Change, Row } from "../../ports/store.ts";
import { activeBan, keyOfBan } from "../../protocol/rows/bans.ts";
import { type BaseRecord, locationOf } from "../../protocol/rows/entities.ts";
import { isUnmigrated } from "../../protocol/rows/revisions.ts";
import { type DurableRecord, indexKeyOf, keyOf } from "../../protocol/rows/rows.ts";
import {
  charactersOf,
  chooseCharacter,
  dismissalOf,
  endSession,
  livingCharacters,
  type StoredCharacter,
  type UserRecord,
} from "../../protocol/rows/users.ts";
import { restoreRemoved } from "../../schema/removed.ts";
import { readLargeFields } from "../read-entity.ts";
import { type AdminContext, NotFoundError } from "./context.ts";
import { UserKeys } from "./user-keys.ts";

export function keyOfUser(user: unknown): string {
  return keyOf.user(checkUser(user));
}

export function checkUser(user: unknown): string {
  if (isServiceKey(user)) return user;
  const rule = `text of 1 to ${LIMITS.userIdLength} characters, with no control characters`;
  throw new InputError(`a user's id must be ${rule}, not ${quote(user)}`);
}

export function unknownUser(user: string): NotFoundError {
  return new NotFoundError(`there is no user ${quote(user)}`);
}

export async function readExisting(context: AdminContext, ids: readonly Id[]): Promise<Row<BaseRecord>[]> {
  return (await context.read(ids.map(keyOf.entity))).filter((row) => row !== undefined) as Row<BaseRecord>[];
}

function keysOfCharacters(record: UserRecord | undefined): string[] {
  return charactersOf(record).map(({ id }) => keyOf.entity(id));
}

export async function findPlayer(context: AdminContext, user: string, name?: string): Promise<Id | null> {
  if (name !== undefined && typeof name !== "string") {
    throw new InputError(`a character's name must be text, not ${quote(name)}`);
  }
  const record = (await context.row<UserRecord>(keyOfUser(user)))?.value;
  if (record?.erasing) return null;
  const rows = await context.readAnyRevision(keysOfCharacters(record));
  return chooseCharacter(record, livingCharacters(record, rows), name)?.id ?? null;
}

/** No region holds a row that could not be migrated, even if the row still names one. */
export function isInWorld(row: Row | undefined): boolean {
  return row !== undefined && row.indexKey !== indexKeyOf.offline && !isUnmigrated(row);
}

/** For a session that has been ended. Gives true if its character is out of the world, and otherwise tells its region. */
export async function isDismissed(context: AdminContext, record: UserRecord): Promise<boolean> {
  const row = await context.row(keyOf.entity(record.entity));
  const dismissal = isInWorld(row) ? dismissalOf(record, row) : null;
  if (dismissal) context.tell(dismissal);
  return dismissal === null;
}

/** Gives the reason as a client is told it. */
export function checkReason(reason: unknown): string {
  if (typeof reason !== "string") throw new InputError(`the reason must be text, not ${quote(reason)}`);
  return sanitizeName(reason, 120);
}

export async function kick(context: AdminContext, user: string, reason = ""): Promise<void> {
  if (!(await kickIfKnown(context, user, checkReason(reason)))) throw unknownUser(user);
}

/** Gives false if there is no such user, or if one of the conditions no longer holds. */
export async function kickIfKnown(
  context: AdminContext,
  user: string,
  reason: string,
  conditions: readonly Change[] = [],
): Promise<boolean> {
  const key = keyOfUser(user);
  let row = await context.row<UserRecord>(key);
  if (!row) return false;
  while (row && !row.value.ended) {
    const change = endSession(row, reason);
    const conflicts = await context.commit([change, ...conditions]);
    if (conflicts.some((other) => other !== key)) return false;
    row = conflicts.length === 0 ? ({ key, ...change.put } as Row<UserRecord>) : await context.row(key);
  }
  const ended = row?.value;
  // A later login has replaced the session, and is not to be kicked.
  const isOver = async (): Promise<boolean> =>
    !ended || (await isDismissed(context, ended)) || (await context.row<UserRecord>(key))?.value.login !== ended.login;
  await context.until("log the player out", isOver);
  return true;
}

export async function exportUser(context: AdminContext, user: string): Promise<UserExport> {
  const record = (await context.row<UserRecord>(keyOfUser(user)))?.value;
  const keys = await UserKeys.read(context, user, record);
  await keys.checkDeclared(context);
  const serviceIds = keys.services;
  const [characters, services] = await Promise.all([
    context.read(keysOfCharacters(record)).then((rows) => livingCharacters(record, rows)),
    readExisting(context, serviceIds),
  ]);
  const ban = activeBan(await context.row(keyOfBan(context.host.hash, user)), context.host.now());
  if (!record && !ban && services.length === 0) throw unknownUser(user);
  const describe = async <Details>(stored: BaseRecord, details: Details) => {
    const whole = await readLargeFields(context, stored);
    if (!whole) return [];
    const { id, state, removed = [], hiddenTimers = [] } = whole;
    const timers = [...whole.timers, ...hiddenTimers].map(({ name, dueMs, payload }) => ({
      name,
      time: dueMs / 1000,
      payload,
    }));
    return [{ id, type: typeOfId(id), ...details, state: restoreRemoved(state, removed, "fields"), timers }];
  };
  const describeCharacter = ({ name, row }: StoredCharacter) => {
    const { value } = row;
    const { space, x, y, z } = locationOf(value);
    const online = isInWorld(row);
    return describe(value, { name, profile: value.player!.profile, online, at: { space, x, y, z } });
  };
  const own = new Set([...characters.map(({ id }) => id), ...serviceIds]);
  const waiting = characters.map(({ id }) => indexKeyOf.offlineMessages(id));
  const messages = (await context.list([indexKeyOf.deadLetters, ...waiting]))
    .map(({ value }) => value as DurableRecord)
    .filter(({ from, to }) => own.has(from) || own.has(to))
    .map(({ from, to, name, payload, stage }) => ({ from, to, name, payload, dead: stage === "dead" }));
  return {
    user,
    characters: (await Promise.all(characters.map(describeCharacter))).flat(),
    services: (await Promise.all(services.map(({ value }) => describe(value, { key: keyOfService(value.id) })))).flat(),
    messages,
    ...(ban && { ban: { reason: ban.reason, until: ban.untilMs && ban.untilMs / 1000 } }),
  };
}
