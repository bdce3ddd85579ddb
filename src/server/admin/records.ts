// What the inspector shows of players and services. No answer costs more in a larger store.

import { InputError, quote } from "../../base/errors.ts";
import { isId, isServiceId, typeOfId } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { type Catalog, type EntityType, typeNamed } from "../../game/catalog.ts";
import type { Rules } from "../../game/rules.ts";
import { compareKeys, lastKeyWithPrefix, type Row } from "../../ports/store.ts";
import type { PlayerSummary } from "../../protocol/cluster/inspection.ts";
import type { BaseRecord, EntityRecord } from "../../protocol/rows/entities.ts";
import { withProgress } from "../../protocol/rows/progress.ts";
import { indexKeyOf, keyOf, nameIn, regionOfIndexKey } from "../../protocol/rows/rows.ts";
import { homeShardOf } from "../../protocol/rows/services.ts";
import type { UserRecord } from "../../protocol/rows/users.ts";
import {
  RECORDS_PER_PAGE,
  type RecordPage,
  type RecordSummary,
  type ServiceTypeSummary,
  type StoredRecord,
} from "../../protocol/wire/records.ts";
import { displayName } from "../../worker/inspection.ts";
import type { MigratedStore } from "../migrate/migrated-store.ts";
import { readLargeFields } from "../read-entity.ts";
import { isTextIndex, listServices } from "./list-services.ts";

const PLAYER_COLUMNS = ["User", "Name", "Type", "Status"];

type Parameters = Readonly<Record<string, string | undefined>>;

export function checkPlayerSearch({ search = "", after = "" }: Parameters): { search: string; after: string } {
  const bad = [search, after].find((text) => text.length > LIMITS.userIdLength || text.includes("\0"));
  if (bad === undefined) return { search, after };
  throw new InputError(`a search must be text of at most ${LIMITS.userIdLength} characters, not ${quote(bad)}`);
}

/** The users whose ids begin with the search, or the user of the character whose id it is. */
export async function storedPlayers(store: MigratedStore, parameters: Parameters): Promise<RecordPage> {
  const { search, after } = checkPlayerSearch(parameters);
  const [character] = isId(search) ? await store.read([keyOf.entity(search)]) : [];
  const player = (character?.value as EntityRecord | undefined)?.player;
  if (player) return pageOf(PLAYER_COLUMNS, [describeUser(player.user, search, character)]);
  const [prefix, previous] = [keyOf.user(search), keyOf.user(after)];
  const first = compareKeys(previous, prefix) > 0 ? previous : prefix;
  // One row more says whether there is another page, and the range may begin with the last row of the previous page.
  const rows = await store.range({ by: "key", first, last: lastKeyWithPrefix(prefix), limit: RECORDS_PER_PAGE + 2 });
  const users = rows.filter(({ key }) => key !== previous) as Row<UserRecord>[];
  const characters = await store.read(users.map(({ value }) => keyOf.entity(value.entity)));
  return pageOf(
    PLAYER_COLUMNS,
    users.map(({ key, value }, at) => describeUser(nameIn(key, "user")!, value.entity, characters[at])),
  );
}

function describeUser(user: string, id: string, character: Row | undefined): RecordSummary {
  if (!character) return { id, key: user, values: ["", "", "no character"] };
  const { state, player } = character.value as EntityRecord;
  const status = character.indexKey === indexKeyOf.offline ? "offline" : "online";
  return { id, key: user, values: [displayName(state, player), typeOfId(id), status] };
}

/** Joins the workers' answers. Two workers may both list a player who is being handed off. */
export function onlinePlayers(players: readonly PlayerSummary[]): RecordPage {
  const unique = [...new Map(players.map((each) => [each.user, each])).values()];
  unique.sort((a, b) => compareKeys(a.user, b.user));
  return pageOf(
    PLAYER_COLUMNS,
    unique.map(({ id, user, name }) => ({ id, key: user, values: [name, typeOfId(id), "online"] })),
  );
}

export function serviceTypes({ types }: Catalog): ServiceTypeSummary[] {
  return types
    .filter(({ isService }) => isService)
    .map((type) => ({
      name: type.name,
      indexes: type.indexes.map((name) => ({ name, isText: isTextIndex(type, name) })),
    }));
}

export async function storedServices(store: MigratedStore, rules: Rules, parameters: Parameters): Promise<RecordPage> {
  const type = typeNamed(rules.catalog, parameters.type ?? "", "service");
  const [by, after, descending] = [
    parameters.by || undefined,
    parameters.after || undefined,
    parameters.descending === "true",
  ];
  const range = searchRange(type, by, parameters.search ?? "", descending);
  const listed = await listServices(store, rules, type.name, {
    by,
    after,
    descending,
    limit: RECORDS_PER_PAGE + 1,
    ...range,
  });
  const rows = listed.map(({ id, key, state }) => ({ id, key, values: type.indexes.map((name) => state[name]) }));
  return pageOf(["Key", ...type.indexes], rows, listed[RECORDS_PER_PAGE - 1]?.cursor);
}

/** Text is searched by its beginning. In any other index, the list begins at the value. */
function searchRange(type: EntityType, by: string | undefined, search: string, descending: boolean): object {
  if (search === "") return {};
  if (isTextIndex(type, by)) return { prefix: search };
  const value = search === "true" || search === "false" ? search === "true" : Number(search);
  if (Number.isNaN(value)) throw new InputError(`${quote(search)} is not a value of ${type.name}.${by}`);
  return descending ? { to: value } : { from: value };
}

function pageOf(
  columns: readonly string[],
  rows: readonly RecordSummary[],
  cursor = rows[RECORDS_PER_PAGE - 1]?.key,
): RecordPage {
  return { columns, rows: rows.slice(0, RECORDS_PER_PAGE), next: rows.length > RECORDS_PER_PAGE ? cursor! : null };
}

export async function storedRecord(store: MigratedStore, id: string): Promise<StoredRecord | null> {
  if (!isId(id)) throw new InputError(`${quote(id)} is not an entity's id`);
  const [row] = await store.read([keyOf.entity(id)]);
  const record = row && (await readLargeFields(store, row.value as BaseRecord));
  if (!record) return null;
  if (isServiceId(id)) return { record, shard: homeShardOf(id) };
  const shard = regionOfIndexKey(row.indexKey);
  const progress = shard === null ? [] : await store.list([indexKeyOf.progress(shard)]);
  return { record: withProgress(progress)(record as EntityRecord), shard };
}
