import { TIMES } from "../../base/limits.ts";
import { ERASE_MESSAGE, type ErasureReport } from "../../game/admin.ts";
import { type Change, type Row, removeRow } from "../../ports/store.ts";
import type { BaseRecord, EntityRecord } from "../../protocol/rows/entities.ts";
import { logKeysOf, removeLogs } from "../../protocol/rows/field-logs.ts";
import { isUnmigrated } from "../../protocol/rows/revisions.ts";
import {
  type CapacityRecord,
  closeInstance,
  type DurableRecord,
  indexKeyOf,
  keyOf,
  nameIn,
} from "../../protocol/rows/rows.ts";
import { changeIndexRows, homeShardOf, type ServiceRecord } from "../../protocol/rows/services.ts";
import {
  beginErasure,
  type CharacterEntry,
  charactersOf,
  keyOfName,
  type UserRecord,
  type UserRow,
} from "../../protocol/rows/users.ts";
import { pagesByIndexKey } from "../migrate/pages.ts";
import type { AdminContext } from "./context.ts";
import { adminMessage, nudge, postTo } from "./send.ts";
import { UserKeys } from "./user-keys.ts";
import { UserTraces } from "./user-traces.ts";
import { isDismissed, isInWorld, keyOfUser, kick, readExisting, unknownUser } from "./users.ts";

const ROWS_AT_ONCE = 500;
/** A message that is under way may make a service anew, and so may the messages that it causes. */
const SERVICE_PASSES = 3;

/** Somebody else has finished the erasure, or has begun it again. */
class Superseded extends Error {}

/** Marks a user as being erased, and erases it. From the mark on, a worker finishes the job if this process does not. */
export async function eraseUser(context: AdminContext, user: string): Promise<ErasureReport> {
  const key = keyOfUser(user);
  const keys = await UserKeys.read(context, user);
  await keys.checkDeclared(context);
  let row = await context.row<UserRecord>(key);
  if (!row && (await readExisting(context, keys.services)).length === 0) throw unknownUser(user);
  while (row?.value.erasing !== "asked") {
    const mark = beginErasure(key, row, "asked", context.host.secret());
    row = (await context.commit([mark])).length === 0 ? { key, ...mark.put! } : await context.row(key);
  }
  return erase(context, user, row);
}

export async function finishErasure(context: AdminContext, user: string): Promise<void> {
  const row = await context.row<UserRecord>(keyOf.user(user));
  if (row?.value.erasing) await erase(context, user, row);
}

async function erase(context: AdminContext, user: string, row: UserRow): Promise<ErasureReport> {
  return new Erasure(context, row, await UserKeys.read(context, user, row.value)).run();
}

/**
 * The steps of one erasure. Each finds its work in the store, so the whole can be repeated. A row that a shard owns is
 * left to that shard. The user's own row goes last, since it lists the characters.
 */
class Erasure {
  readonly #context: AdminContext;
  readonly #row: UserRow;
  readonly #keys: UserKeys;
  readonly #traces: UserTraces;

  constructor(context: AdminContext, row: UserRow, keys: UserKeys) {
    this.#context = context;
    this.#row = row;
    this.#keys = keys;
    this.#traces = new UserTraces(context, keys);
  }

  async run(): Promise<ErasureReport> {
    // A guest's id says nothing about a person, so its expiry does without the one step whose cost grows with the store.
    const scans = this.#row.value.erasing === "asked";
    let mentionedBy: string[] | undefined;
    try {
      await this.#removeOwnRows();
      if (scans) mentionedBy = await this.#removeFromOthers();
      await this.#context.commit([removeRow(this.#row)]);
    } catch (error) {
      if (!(error instanceof Superseded)) throw error;
    }
    return { mentionedBy: mentionedBy ?? (scans ? (await this.#scan()).mentionedBy : []) };
  }

  async #removeOwnRows(): Promise<void> {
    const [context, traces, record] = [this.#context, this.#traces, this.#row.value];
    await context.until("log the player out", () => isDismissed(context, record));
    await this.#settleMessages();
    for (const character of charactersOf(record)) {
      await context.until("let go of a character", () => this.#deleteCharacter(character));
    }
    await this.#closeInstances();
    for (let pass = 0; pass < SERVICE_PASSES; pass++) {
      const services = await readExisting(context, this.#keys.services);
      await Promise.all(services.map(({ value }) => this.#deleteService(value)));
      if (!(await this.#settleMessages()) && services.length === 0) break;
    }
    for (const row of await context.list([indexKeyOf.deadLetters, indexKeyOf.hangs])) {
      await this.#update(row, (now) =>
        now.indexKey === indexKeyOf.hangs ? traces.removeFromHangs(now) : traces.removeFromMessage(now),
      );
    }
  }

  /** Returns what the game itself has put the user's id into. */
  async #removeFromOthers(): Promise<string[]> {
    const [context, traces] = [this.#context, this.#traces];
    const { messages, setAside, visitors, mentionedBy } = await this.#scan();
    for (const row of setAside) await this.#update(row, (now) => traces.removeIfSetAside(now));
    for (const row of messages) await this.#update(row, (now) => traces.removeFromMessage(now));
    for (const key of visitors) await context.until("log a visitor out", () => this.#moveVisitor(key));
    await context.until("clear an instance away", async () => {
      const closed = (await context.list([indexKeyOf.closedInstances])) as Row<CapacityRecord>[];
      return !closed.some(({ value }) => traces.ownsSpace(value.space));
    });
    // Some have gone meanwhile, such as the entities of the user's instances.
    const rows = await context.read(
      mentionedBy.map((name) => (nameIn(name, "durable") === null ? keyOf.entity(name) : name)),
    );
    return mentionedBy.filter((_, index) => rows[index]);
  }

  /** Gives whether the commit landed. */
  async #commit(changes: readonly Change[]): Promise<boolean> {
    const { key, version } = this.#row;
    const conflicts = await this.#context.commit([{ key, expect: version }, ...changes]);
    if (conflicts.includes(key)) throw new Superseded();
    return conflicts.length === 0;
  }

  /** Makes the changes that a row needs, and reads the row again after each conflict. */
  async #update(first: Row, changesFor: (row: Row) => Change[]): Promise<void> {
    for (let row: Row | undefined = first; row; row = await this.#context.row(first.key)) {
      const changes = changesFor(row);
      if (changes.length === 0 || (await this.#commit(changes))) return;
    }
  }

  /**
   * Waits for the user's messages that are under way, and gives whether there were any. Changing a message that a shard is
   * handling would roll that shard back, so only a message that is stuck is changed.
   */
  async #settleMessages(): Promise<boolean> {
    const [context, traces] = [this.#context, this.#traces];
    const isUnderWay = (row: Row | undefined): row is Row =>
      row?.indexKey.startsWith(indexKeyOf.outbox("")) === true && traces.involves(row.value as DurableRecord);
    let rows: Row[] = [];
    for await (const page of pagesByIndexKey(context, indexKeyOf.outbox(""))) rows.push(...page.filter(isUnderWay));
    if (rows.length === 0) return false;
    await context.poll(async () => {
      rows = (await context.read(rows.map(({ key }) => key))).filter(isUnderWay);
      return rows.length === 0;
    }, TIMES.searchMs);
    for (const row of rows) await this.#update(row, (now) => traces.removeFromMessage(now));
    return true;
  }

  /** A row that is not in the world has no owner. Whoever adds a waiting message changes its version, so the commit misses none. */
  async #deleteCharacter({ id, name }: CharacterEntry): Promise<boolean> {
    const context = this.#context;
    const [row, reserved] = await context.read([keyOf.entity(id), keyOfName(context.host.hash, name)]);
    if (isInWorld(row)) return false;
    const logs = row ? await context.read(logKeysOf(row.value as BaseRecord)) : [];
    const messages = await context.list([indexKeyOf.offlineMessages(id)]);
    const own = [row, reserved?.version === id ? reserved : undefined, ...logs].filter((each) => each !== undefined);
    return this.#commit([...own.map(removeRow), ...messages.flatMap((each) => this.#traces.removeFromMessage(each))]);
  }

  async #closeInstances(): Promise<void> {
    for (const row of await this.#context.read(this.#keys.instanceRows)) {
      if (row) await this.#update(row, (now) => closeInstance(now as Row<CapacityRecord>));
    }
  }

  /** The message's key follows from the service's version, so two erasures at once send one message. */
  async #deleteService({ id }: BaseRecord): Promise<void> {
    const context = this.#context;
    const shard = homeShardOf(id)!;
    let message: DurableRecord | undefined;
    await context.until("delete a service", async () => {
      if (message) return !(await context.row(message.key));
      const row = await context.row<ServiceRecord>(keyOf.entity(id));
      if (!row) return true;
      // Its shard cannot load it, so it would never take the message.
      if (isUnmigrated(row))
        return this.#commit([removeRow(row), ...removeLogs(row.value), ...changeIndexRows(id, row.value.indexed, {})]);
      const next = adminMessage(
        keyOf.durable(`erase.${context.host.hash(`${row.version} ${id}`)}`),
        id,
        ERASE_MESSAGE,
        {},
      );
      const changes = [...postTo(context, shard, next), { key: row.key, expect: row.version }];
      if ((await context.row(next.key)) || (await this.#commit(changes))) message = next;
      if (message) nudge(context, shard, message);
      return false;
    });
  }

  #isInvolved(row: Row<EntityRecord>): boolean {
    return this.#traces.isVisitor(row.value) || this.#traces.isWatcher(row);
  }

  /** Gives true once the visitor's row is free of the user's instances and services. */
  async #moveVisitor(key: string): Promise<boolean> {
    const row = await this.#context.row<EntityRecord>(key);
    if (!row || !this.#isInvolved(row)) return true;
    if (!isInWorld(row)) return this.#commit([this.#traces.removeFromVisitor(row)]);
    const reason = "a place that you were in has been deleted";
    if (this.#traces.isVisitor(row.value)) await kick(this.#context, row.value.player!.user, reason);
    return false;
  }

  /** Reads the whole store, for the rows of others. No index leads from a user to those. */
  #scan(): Promise<{ messages: Row[]; setAside: Row[]; visitors: string[]; mentionedBy: string[] }> {
    const [{ host }, traces] = [this.#context, this.#traces];
    return this.#context.retrying(async () => {
      const [messages, setAside, visitors, mentions]: [Row[], Row[], string[], Set<string>] = [[], [], [], new Set()];
      let count = 0;
      for await (const row of host.store.scan()) {
        // The embedded store never waits, so its scan would hold up the ticks of this process.
        if (++count % ROWS_AT_ONCE === 0) await host.sleep(0);
        const isWaiting = row.indexKey.startsWith(indexKeyOf.offlineMessages(""));
        if (isWaiting && traces.involves(row.value as DurableRecord)) messages.push(row);
        if (traces.removeIfSetAside(row).length > 0) setAside.push(row);
        if (nameIn(row.key, "entity") !== null && this.#isInvolved(row as Row<EntityRecord>)) visitors.push(row.key);
        const mention = traces.mentionIn(row);
        if (mention !== null) mentions.add(mention);
      }
      return { messages, setAside, visitors, mentionedBy: [...mentions].sort() };
    });
  }
}
