import QuickLRU from "quick-lru";
import { compareVersions, type Id } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { typeOfEntity } from "../../game/catalog.ts";
import type { Row } from "../../ports/store.ts";
import type { EntityMessage, Hint } from "../../protocol/cluster/shard.ts";
import type { BaseRecord } from "../../protocol/rows/entities.ts";
import { keyOf, regionOfIndexKey } from "../../protocol/rows/rows.ts";
import type { Plain } from "../../schema/field.ts";
import type { ShardEntity } from "../entity.ts";
import { awaitsRelease, runHandler } from "../handlers/run.ts";
import type { Shard } from "../shard.ts";
import type { ForwardingAddress } from "../transfer/forwarding.ts";

/** The messages for an entity whose shard is not known. */
interface Search {
  readonly id: Id;
  readonly messages: EntityMessage[];
  /** When it is given up. It is counted from the store's first answer, so messages wait while the store is down. */
  untilMs: number;
  reading: boolean;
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
  /** How many messages the searches hold. */
  #searching = 0;
  readonly #hints = new QuickLRU<string, Hint>({ maxSize: LIMITS.hintsPerRegion / 2 });

  constructor(shard: Shard) {
    this.#shard = shard;
  }

  get queued(): number {
    return this.#inbox.length + this.#searching;
  }

  send(to: Id, name: string, payload: Plain): void {
    this.take({ kind: "message", key: this.#shard.context.mint("message"), to, hops: 0, name, payload });
  }

  /** Tells an entity, wherever it is, to read the row of a durable message. */
  nudge(to: Id, key: string): void {
    this.take({ kind: "nudge", key, to, hops: 0 });
  }

  take(message: EntityMessage): void {
    if (this.queued < LIMITS.messagesPerRegion) this.#inbox.push(message);
    else this.#drop(message, `${LIMITS.messagesPerRegion} messages are waiting in its region`);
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
      else if (awaitsRelease(this.#shard, entity)) this.#drop(message, "the start of its target is quarantined");
      else if (entity.started && this.#shard.budget.allows()) this.#open(entity, message);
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
  }

  found(id: Id, hint: Hint): void {
    const search = this.#searches.get(id);
    if (!search || hint.region === this.#shard.id) return;
    this.#hints.set(id, hint);
    for (const message of this.#endSearch(search)) this.#pass(message, hint.region);
  }

  /** All the messages that it has, for the shard's next holder. */
  park(): EntityMessage[] {
    return [...[...this.#searches.values()].flatMap(({ messages }) => messages), ...this.#inbox];
  }

  #open(entity: ShardEntity, message: EntityMessage): void {
    const shard = this.#shard;
    if (message.kind === "nudge") shard.durable.nudged(entity, message.key);
    else if (message.kind === "result") shard.timers.finishTask(entity, message.key, message.outcome);
    else {
      const { key, name, payload } = message;
      shard.trace("message", entity, key);
      runHandler(shard, entity, entity.behaviour.messages?.[name], `messages.${name}`, payload);
    }
  }

  #route(message: EntityMessage): void {
    const { forwarding, context, id } = this.#shard;
    const { to, hops } = message;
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
      search = { id: to, messages: [], untilMs: Infinity, reading: false };
      this.#searches.set(to, search);
      this.#due.add(search);
    }
    search.messages.push(message);
    this.#searching++;
  }

  #pass(message: EntityMessage, to: string): void {
    const { links } = this.#shard;
    if (message.hops >= LIMITS.messageHops) this.#drop(message, `it has been forwarded ${LIMITS.messageHops} times`);
    else if (links.isFull(to)) this.#inbox.push(message);
    else links.send(to, { ...message, hops: message.hops + 1 });
  }

  #ask(): void {
    const { context, steadyMs, id } = this.#shard;
    const asked: Search[] = [];
    for (const search of this.#due) {
      if (asked.length === LIMITS.searchesPerTick) break;
      this.#due.delete(search);
      if (steadyMs >= search.untilMs) this.#giveUp(search);
      else asked.push(search);
    }
    for (const search of asked) context.seek(search.id, id);
    context.timers.after(2 * TIMES.retryMs, () => {
      for (const search of asked) if (this.#isOpen(search)) this.#due.add(search);
    });
    const unread = asked.filter(({ reading }) => !reading);
    if (unread.length === 0) return;
    for (const search of unread) search.reading = true;
    context.store.read(
      unread.map((search) => keyOf.entity(search.id)),
      (rows) => {
        for (const [index, search] of unread.entries()) this.#takeRow(search, rows[index]);
      },
      () => unread.some((search) => this.#isOpen(search)),
    );
  }

  #takeRow(search: Search, row: Row | undefined): void {
    search.reading = false;
    search.untilMs = Math.min(search.untilMs, this.#shard.steadyMs + TIMES.searchMs);
    if (!row || !this.#isOpen(search)) return;
    const { generation, hop } = row.value as BaseRecord;
    const region = regionOfIndexKey(row.indexKey);
    if (region === null) this.#giveUp(search);
    else this.found(search.id, { region, generation, hop });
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
    this.#searching -= search.messages.length;
    return search.messages;
  }

  /** A nudge is repeated and a task has a deadline, so only a game's message is a loss. Without a cause, its target is gone. */
  #drop(message: EntityMessage, cause?: string): void {
    if (message.kind !== "message") return;
    const { context, id } = this.#shard;
    context.host.count("messages_dropped");
    if (cause) context.warn(`a message was dropped: ${cause}`, { region: id, to: message.to, message: message.name });
  }
}
