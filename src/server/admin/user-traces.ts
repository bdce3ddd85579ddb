import { type Id, nobodyOf, typeOfId } from "../../base/ids.ts";
import { clearanceOf, typeOfEntity } from "../../game/catalog.ts";
import { type Change, type Row, removeRow } from "../../ports/store.ts";
import { bodyAt, type EntityRecord, putEntity } from "../../protocol/rows/entities.ts";
import { removeLogs } from "../../protocol/rows/field-logs.ts";
import type { HangsRecord } from "../../protocol/rows/hangs.ts";
import { type DurableRecord, indexKeyOf, moveDurable, nameIn, recipientOf } from "../../protocol/rows/rows.ts";
import { childrenOf } from "../../schema/removed.ts";
import type { AdminContext } from "./context.ts";
import { alarmFor } from "./send.ts";
import type { UserKeys } from "./user-keys.ts";

/** The sender of a message that is still on its way when its real sender is erased. */
const ERASED_SENDER = "erased" as Id;

/** Recognises the rows in which Marchland has put something of one user, and gives the changes that take it out. */
export class UserTraces {
  readonly #context: AdminContext;
  readonly #user: string;
  readonly #keys: UserKeys;
  /** The user's characters and services. */
  readonly #ids: ReadonlySet<string>;

  constructor(context: AdminContext, keys: UserKeys) {
    this.#context = context;
    this.#user = keys.user;
    this.#keys = keys;
    this.#ids = new Set([...keys.characters, ...keys.services]);
  }

  /** Whether a space is one of the user's own instances, whose names are `template#key#serial`. */
  ownsSpace(space: string | null | undefined): boolean {
    const [, template, key] = /^([^#]*)#(.*)#[^#]*$/s.exec(space ?? "") ?? [];
    return key !== undefined && this.#keys.keysIn(template!).includes(key);
  }

  involves({ from, to, sender }: DurableRecord): boolean {
    return this.#ids.has(from) || this.#ids.has(to) || this.ownsSpace(sender?.at.space);
  }

  /** Gives no change for a message that has nothing of the user's. Whatever belongs to another sender or target stays theirs. */
  removeFromMessage(row: Row): Change[] {
    const message = row.value as DurableRecord;
    const { from, to, stage, payload, sender, ...rest } = message;
    if (stage === "dead") return this.involves(message) || this.#isIn(payload) ? [removeRow(row)] : [];
    if (!this.involves(message)) return [];
    const keepsSender = sender && !this.#ids.has(from) && !this.ownsSpace(sender.at.space);
    const ends = {
      from: this.#ids.has(from) ? ERASED_SENDER : from,
      to: this.#ids.has(to) ? nobodyOf(typeOfId(to)) : to,
    };
    const anonymous = { ...rest, ...ends, stage, payload, ...(keepsSender && { sender }) };
    if (!this.#ids.has(recipientOf(message))) return [moveDurable(anonymous, row.indexKey)];
    const { atlas, world } = this.#context.rules;
    const region = atlas.regionOf(atlas.start(0))!;
    if (message.request) {
      // Somebody may wait for its outcome. An outbox finds that the recipient is gone, and tells them.
      const emptied = {
        ...anonymous,
        payload: {},
        ...(message.request.outcome && { request: { ...message.request, context: {} } }),
      };
      return [moveDurable(emptied, indexKeyOf.outbox(region)), alarmFor(this.#context, region, emptied)];
    }
    const canReturn = stage === "sent" && world.behaviours.get(typeOfId(ends.from))?.returned && !this.#isIn(payload);
    if (!canReturn) return [removeRow(row)];
    const returned = { ...anonymous, reason: "its target does not exist" };
    return [moveDurable(returned, indexKeyOf.outbox(region), "returned"), alarmFor(this.#context, region, returned)];
  }

  removeFromHangs(row: Row): Change[] {
    const record = row.value as HangsRecord;
    const hangs = record.hangs.filter(({ subject }) => subject !== this.#user && !this.#ids.has(subject));
    if (hangs.length === record.hangs.length) return [];
    const put = { indexKey: row.indexKey, version: this.#context.host.secret(), value: { ...record, hangs } };
    return [{ key: row.key, expect: row.version, put: hangs.length > 0 ? put : null }];
  }

  /** For an entity that was set aside when the template of the user's instance was removed. No region will despawn it. */
  removeIfSetAside(row: Row): Change[] {
    const record = row.value as EntityRecord;
    const isSetAside = row.indexKey === indexKeyOf.offline && !record.player && this.ownsSpace(record.space);
    return isSetAside ? [removeRow(row), ...removeLogs(record)] : [];
  }

  /** Whether this is a player who is in one of the user's instances, or on its way to one, or may return to one. */
  isVisitor({ player, space, whereabouts }: EntityRecord): boolean {
    if (!player) return false;
    const { returns, journey, seats } = whereabouts;
    const spaces = [space, journey?.to.space, ...[...returns, ...seats].map((each) => each.space)];
    return spaces.some((name) => this.ownsSpace(name));
  }

  /** An offline player's watch has to be removed. An online player's ends by itself, if its target has ever existed. */
  isWatcher({ indexKey, value }: Row<EntityRecord>): boolean {
    const isOffline = indexKey === indexKeyOf.offline;
    return (value.player?.watches ?? []).some(({ id, existed }) => this.#ids.has(id) && (isOffline || existed));
  }

  /** For a visitor whom no region holds. It is put where a login would have sent it. */
  removeFromVisitor({ value, version }: Row<EntityRecord>): Change {
    const { atlas, catalog } = this.#context.rules;
    const returns = value.whereabouts.returns.filter(({ space }) => !this.ownsSpace(space));
    const at =
      this.ownsSpace(value.space) && (returns.pop() ?? atlas.start(clearanceOf(typeOfEntity(catalog, value.id))));
    const whereabouts = { ...value.whereabouts, returns, journey: null, seats: [] };
    const player = { ...value.player!, watches: value.player!.watches?.filter(({ id }) => !this.#ids.has(id)) };
    const record = {
      ...value,
      player,
      ...(at && { space: at.space, body: bodyAt(at) }),
      hop: value.hop + 1,
      whereabouts,
    };
    return putEntity(record, indexKeyOf.offline, version);
  }

  /** The id of the entity, or the key of the message, if the game has put the user's id into the data of this row. */
  mentionIn({ key, value }: Row): string | null {
    const [entity, field] = [nameIn(key, "entity"), nameIn(key, "field")];
    if (field !== null) return this.#isIn(value) ? field.replace(/\/\w+\/\d+$/, "") : null;
    if (nameIn(key, "durable") !== null) return this.#isIn((value as DurableRecord).payload) ? key : null;
    if (entity === null) return null;
    const { state, timers, hiddenTimers = [], player, removed = [] } = value as EntityRecord;
    const payloads = [...timers, ...hiddenTimers].map(({ payload }) => payload);
    const watched = player?.watches?.flatMap(({ id, existed }) => (existed ? [] : id));
    return this.#isIn([state, watched, payloads, removed.map(([, fields]) => fields)]) ? entity : null;
  }

  /** Whether the value holds the user's id, or a ref to a service that has that id as its key. */
  #isIn(value: unknown): boolean {
    if (typeof value === "string") return value === this.#user || value.endsWith(`.@${this.#user}`);
    return childrenOf(value).some(([key, child]) => (value instanceof Map && this.#isIn(key)) || this.#isIn(child));
  }
}
