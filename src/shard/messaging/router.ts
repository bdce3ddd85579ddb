import QuickLRU from "quick-lru";
import { compareVersions, type Id } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { isWithinShare, Quota } from "../../base/quota.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { Row } from "../../ports/store.ts";
import type { EntityMessage, Hint } from "../../protocol/cluster/shard.ts";
import type { BaseRecord } from "../../protocol/rows/entities.ts";
import { keyOf, regionOfIndexKey } from "../../protocol/rows/rows.ts";
import { homeShardOf } from "../../protocol/rows/services.ts";
import type { Plain } from "../../schema/field.ts";
import type { ShardEntity } from "../entity.ts";
import { awaitsRelease, runHandler } from "../handlers/run.ts";
import type { Shard } from "../shard.ts";
import type { ForwardingAddress } from "../transfer/forwarding.ts";
import { originatorOf } from "../transfer/links.ts";
import { serveRequest } from "./requests.ts";

const UNMIGRATED = "the row of its target does not fit this version of the game";

/** The messages for an entity whose shard is not known. */
interface Search {
  readonly id: Id;
  readonly messages: EntityMessage[];
  readonly originators: Set<Id>;
  /** When the store first failed to locate it. Its time is counted from then, so messages wait while the store is down. */
  missingMs: number;
}

/**
 * Gets each message to its entity. If the entity is not here, the message follows the newest of its forwarding address,
 * where the worker last saw it, and the result of an earlier search. Failing those, the shard asks every worker and the store.
 */
export class MessageRouter {
  readonly #shard: Shard;
  #inbox: EntityMessage[] = [];
  readonly #searches = new Map<Id, Search>();
  /** The searches that should ask now, the longest waiting first. */
  readonly #due = new Set<Search>();
  /** The searches whose row should be read. They are read together, so their number does not decide how often. */
  readonly #unread = new Set<Search>();
  #nextReadMs = 0;
  /** Counts the messages in the inbox and in the searches. */
  readonly #quota = new Quota(LIMITS.messagesPerRegion);
  /** The message whose handler is running. */
  #opened: EntityMessage | null = null;
  readonly #hints = new QuickLRU<string, Hint>({ maxSize: LIMITS.hintsPerRegion / 2 });

  constructor(shard: Shard) {
    this.#shard = shard;
  }

  get queued(): number {
    return this.#quota.total;
  }

  /**
   * Whose share of each bounded table the entity's running handler uses. The handler of a message uses the same share
   * as the message did, so a client cannot use up the share of an entity that serves everybody.
   */
  originatorFor(entity: ShardEntity): Id {
    return this.#opened?.to === entity.id ? originatorOf(this.#opened) : entity.originator;
  }

  send(from: ShardEntity, to: Id, name: string, payload: Plain): void {
    const key = this.#shard.context.mint("message");
    this.take({ kind: "message", key, to, hops: 0, originator: this.originatorFor(from), name, payload });
  }

  /** Whether the entity may have another message wait for its commit. */
  hasRoomAfterCommit(from: ShardEntity): boolean {
    const { messages, quota } = this.#shard.batchOf(from);
    return isWithinShare(LIMITS.durablePerRegion, messages.length, quota.heldBy(this.originatorFor(from)));
  }

  /** Sends a message once all that the entity has done so far is in the store, and hurries that commit. */
  sendAfterCommit(from: ShardEntity, message: EntityMessage): void {
    const batch = this.#shard.batchOf(from);
    batch.messages.push(message);
    batch.quota.add(originatorOf(message), 1);
    batch.landed.push(() => this.take(message));
    this.hurryCommit(from);
  }

  /** For a commit that somebody waits for. The messages that wait for it leave as soon as it has landed. */
  hurryCommit(entity: ShardEntity): void {
    const shard = this.#shard;
    shard.batchOf(entity).isUrgent = true;
    if (entity.hold) shard.arrivals.hurry(entity.hold);
    else shard.ownership.hurry();
  }

  /** Tells an entity, wherever it is, to read the row of a durable message. */
  nudge(to: Id, key: string, originator = to): void {
    this.take({ kind: "nudge", key, to, hops: 0, originator });
  }

  take(message: EntityMessage): void {
    if (this.#quota.admit(originatorOf(message))) this.#inbox.push(message);
    else this.#report(message, "too many messages are waiting in its region");
  }

  /** Runs the handlers of the messages that came before this tick. */
  deliver(): void {
    if (this.queued === 0) return;
    const { entities } = this.#shard;
    for (const search of this.#searches.values()) {
      if (entities.has(search.id)) this.#inbox = [...this.#endSearch(search), ...this.#inbox];
    }
    for (const message of this.#inbox.splice(0)) {
      const entity = entities.get(message.to);
      if (!entity) this.#route(message);
      else if (awaitsRelease(this.#shard, entity)) {
        // A request has to be told so, and a nudge may be for one.
        if (message.kind === "request" || message.kind === "nudge") this.#open(entity, message);
        else this.#drop(message, "the start of its target is quarantined");
      } else if (this.#shard.takesMessages(entity) && this.#shard.budget.allows()) this.#open(entity, message);
      else this.#inbox.push(message);
    }
  }

  /** Sends on the messages whose entity is not here, so that they take one tick, as those that stay here do. */
  forward(): void {
    if (this.queued === 0) return;
    for (const message of this.#inbox.splice(0)) {
      if (this.#shard.entities.has(message.to)) this.#inbox.push(message);
      else this.#route(message);
    }
    if (this.#due.size > 0) this.#ask();
    if (this.#unread.size > 0 && this.#shard.steadyMs >= this.#nextReadMs) this.#read();
  }

  found(id: Id, hint: Hint): void {
    const search = this.#searches.get(id);
    if (!search || hint.region === this.#shard.id) return;
    this.#hints.set(id, hint);
    for (const message of this.#endSearch(search)) this.#pass(message, hint.region);
  }

  /** All the messages that it has, for the shard's next holder. Those that wait for a commit are stored by that very commit. */
  park(): EntityMessage[] {
    const searching = [...this.#searches.values()].flatMap(({ messages }) => messages);
    return [...searching, ...this.#inbox, ...this.#shard.ownership.batch.messages];
  }

  #open(entity: ShardEntity, message: EntityMessage): void {
    const shard = this.#shard;
    this.#release(message);
    this.#opened = message;
    if (message.kind === "nudge") shard.durable.nudged(entity, message.key);
    else if (message.kind === "result") shard.timers.finishTask(entity, message.key, message.outcome);
    else if (message.kind === "answer") shard.answerClient(entity, message.caller, message.outcome);
    else if (message.kind === "request") {
      shard.trace("message", entity, message.key);
      serveRequest(shard, entity, { ...message, caller: { kind: "task", from: message.from, key: message.key } });
    } else {
      const { key, name, payload } = message;
      shard.trace("message", entity, key);
      runHandler(shard, entity, entity.behaviour.messages?.[name], `messages.${name}`, payload);
    }
    this.#opened = null;
  }

  #route(message: EntityMessage): void {
    const { forwarding, context, id } = this.#shard;
    const { to, hops } = message;
    const home = homeShardOf(to);
    if (home === id) {
      if (this.#shard.requestLoad(to)) this.#inbox.push(message);
      else this.#drop(message, UNMIGRATED);
      return;
    }
    if (home !== null) {
      this.#pass(message, home);
      return;
    }
    let search = this.#searches.get(to);
    if (!search) {
      // Two shards' old hints could point at each other, so a hint is good for the first hop only.
      const clues = [forwarding.get(to), context.lastSeen(to), hops === 0 ? this.#hints.get(to) : undefined];
      let best: Hint | ForwardingAddress | undefined;
      for (const clue of clues) if (clue && (!best || compareVersions(clue, best) > 0)) best = clue;
      // A player that went offline here may be back by now, anywhere.
      const mayBeBack = best?.region === null && typeOfEntity(context.rules.catalog, to)?.player;
      if (best && best.region !== id && !mayBeBack) {
        if (best.region === null) this.#drop(message);
        else this.#pass(message, best.region);
        return;
      }
      search = { id: to, messages: [], originators: new Set(), missingMs: Infinity };
      this.#searches.set(to, search);
      this.#due.add(search);
    }
    search.messages.push(message);
    search.originators.add(originatorOf(message));
  }

  #pass(message: EntityMessage, to: string): void {
    const { links } = this.#shard;
    if (message.hops >= LIMITS.messageHops) this.#drop(message, `it has been forwarded ${LIMITS.messageHops} times`);
    else if (links.isFull(to, originatorOf(message))) this.#inbox.push(message);
    else {
      this.#release(message);
      links.send(to, { ...message, hops: message.hops + 1 });
    }
  }

  #ask(): void {
    const { context, id } = this.#shard;
    for (const search of this.#due) if (this.#hasExpired(search)) this.#giveUp(search);
    const asked = takeFairly(this.#due, LIMITS.searchesPerTick);
    for (const search of asked) {
      context.seek(search.id, id);
      this.#unread.add(search);
    }
    context.timers.after(2 * TIMES.retryMs, () => {
      for (const search of asked) if (this.#isOpen(search)) this.#due.add(search);
    });
  }

  /** A transient entity has no row, and no worker answers for it while it is between two regions, so a search goes on. */
  #hasExpired({ missingMs, originators }: Search): boolean {
    const waitedMs = this.#shard.steadyMs - missingMs;
    if (waitedMs < TIMES.shortSearchMs) return false;
    const isFlooding = (originator: Id): boolean => this.#quota.heldBy(originator) > LIMITS.messagesForFullSearch;
    return waitedMs >= TIMES.searchMs || [...originators].every(isFlooding);
  }

  /** One read at a time, and at most four a second. */
  #read(): void {
    const { context, steadyMs, ownership } = this.#shard;
    const searches = takeFairly(this.#unread, LIMITS.searchesPerRead);
    this.#nextReadMs = Infinity;
    const take = (rows: (Row | undefined)[]): void => {
      this.#nextReadMs = steadyMs + TIMES.retryMs;
      for (const [index, search] of searches.entries()) if (this.#isOpen(search)) this.#takeRow(search, rows[index]);
    };
    const keys = searches.map(({ id }) => keyOf.entity(id));
    context.store.read(keys, take, () => ownership.phase !== "closed");
  }

  #takeRow(search: Search, row: Row | undefined): void {
    const { context, steadyMs } = this.#shard;
    search.missingMs = Math.min(search.missingMs, steadyMs);
    const region = row ? regionOfIndexKey(row.indexKey) : null;
    if (region !== null) {
      const { generation, hop } = row!.value as BaseRecord;
      this.found(search.id, { region, generation, hop });
    }
    // A player has a row before anybody learns its id, so a player without one does not exist.
    else if (row || typeOfEntity(context.rules.catalog, search.id)?.player) this.#giveUp(search);
  }

  #isOpen(search: Search): boolean {
    return this.#searches.get(search.id) === search && this.#shard.ownership.phase !== "closed";
  }

  #giveUp(search: Search): void {
    for (const message of this.#endSearch(search)) this.#drop(message);
  }

  #endSearch(search: Search): EntityMessage[] {
    this.#searches.delete(search.id);
    this.#due.delete(search);
    this.#unread.delete(search);
    return search.messages;
  }

  #release(message: EntityMessage): void {
    this.#quota.add(originatorOf(message), -1);
  }

  #drop(message: EntityMessage, cause?: string): void {
    this.#release(message);
    this.#report(message, cause);
  }

  /** A nudge is repeated and a task has a deadline, so only a game's message is a loss. Without a cause, its target is gone. */
  #report(message: EntityMessage, cause?: string): void {
    if (message.kind === "request") {
      const { key, from: to, originator } = message;
      const outcome = { ok: false, error: cause === UNMIGRATED ? "failed" : cause ? "too_many" : "gone" } as const;
      this.take({ kind: "result", key, to, hops: 0, originator, outcome });
    }
    if (message.kind !== "message") return;
    const { context, id } = this.#shard;
    context.host.count("messages_dropped");
    if (cause) context.warn(`a message was dropped: ${cause}`, { region: id, to: message.to, message: message.name });
  }
}

/** Removes and returns the searches that have waited longest, as far as their originators' shares of `limit` go. */
function takeFairly(waiting: Set<Search>, limit: number): Search[] {
  const quota = new Quota(limit);
  const taken: Search[] = [];
  for (const search of waiting) {
    for (const originator of search.originators) {
      if (!quota.admit(originator)) continue;
      waiting.delete(search);
      taken.push(search);
      break;
    }
  }
  return taken;
}
