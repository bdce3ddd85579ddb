import type { Id, OwnershipVersion } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { Quota } from "../base/quota.ts";
import type { RequestOutcome } from "../game/requests.ts";
import type { EntityStep, RegionStep } from "../ports/host.ts";
import type { Change } from "../ports/store.ts";
import type { ShardMessage } from "../protocol/cluster/shard.ts";
import type { BaseRecord } from "../protocol/rows/entities.ts";
import type { ClientCaller } from "../protocol/rows/requests.ts";
import { type DurableRecord, indexKeyOf, type ShardRecord } from "../protocol/rows/rows.ts";
import type { ShardContext } from "./context.ts";
import { OWNERSHIP, type ShardEntity } from "./entity.ts";
import { TickBudget } from "./handlers/budget.ts";
import type { Call } from "./handlers/call.ts";
import { DurableMessages } from "./messaging/durable.ts";
import { Outbox } from "./messaging/outbox.ts";
import { MessageRouter } from "./messaging/router.ts";
import { Ownership } from "./ownership/ownership.ts";
import type { WriteBatch } from "./ownership/write-batch.ts";
import { EntityTimers } from "./timers/timers.ts";
import { Arrivals } from "./transfer/arrivals.ts";
import { ForwardingAddresses } from "./transfer/forwarding.ts";
import { Links } from "./transfer/links.ts";

/**
 * The unit of ownership: a set of entities that one worker holds, and stores in fenced commits. It gives them handlers,
 * messages, timers and handoffs, and knows nothing of space. A subclass fills in the methods at the end of this class,
 * and its tick calls `beginTick`, `deliverMessages` and `endTick`. Rows and packets call a shard's id `region`.
 */
export abstract class Shard<E extends ShardEntity = ShardEntity, Context extends ShardContext = ShardContext> {
  readonly id: string;
  readonly context: Context;
  readonly ownership: Ownership;
  readonly arrivals: Arrivals;
  readonly forwarding: ForwardingAddresses;
  readonly links: Links;
  readonly messages: MessageRouter;
  readonly durable: DurableMessages;
  readonly outbox: Outbox;
  readonly timers: EntityTimers;
  readonly budget: TickBudget;
  /** How many entities each originator has here. */
  readonly population = new Quota(LIMITS.entitiesPerRegion);

  tick = 0;
  /** The time of `tick` by the wall clock, for times that are stored or sent. */
  nowMs = 0;
  /** When that tick began by the steady clock, for times that stay in this worker. */
  steadyMs = 0;
  /** How many ticks it has run. */
  age = 0;
  /** When another shard or a member last needed it, by the steady clock. */
  busyMs: number;
  /** When a player was last near, by the steady clock. */
  nearMs = -Infinity;
  /** The share of a core that it takes, smoothed. */
  load = 0;

  readonly #entities = new Map<string, E>();
  readonly #unstarted = new Set<E>();

  constructor(context: Context, id: string, record: ShardRecord) {
    this.id = id;
    this.context = context;
    this.busyMs = context.host.steady();
    this.ownership = new Ownership(this, record);
    this.arrivals = new Arrivals(this);
    this.forwarding = new ForwardingAddresses(this);
    this.links = new Links(context, id, record.life);
    this.messages = new MessageRouter(this);
    this.durable = new DurableMessages(this);
    this.outbox = new Outbox(this);
    this.timers = new EntityTimers(this);
    this.budget = new TickBudget(this);
  }

  get entities(): ReadonlyMap<string, E> {
    return this.#entities;
  }

  /** Whether nothing would be left undone if the shard went to sleep. */
  get quiet(): boolean {
    const waiting = this.outbox.size + this.messages.queued + this.ownership.batch.landed.length;
    return waiting === 0 && this.links.idle && !this.durable.busy && this.arrivals.hasListed;
  }

  /** Takes what has come between two ticks. No game code runs until the next tick. */
  receive(message: ShardMessage): void {
    if (message.kind === "taken") this.links.taken(message);
    else if (message.kind === "found") this.messages.found(message.id, message.hint);
    else if (message.kind === "outcome") this.messages.take(message.result);
    else if (message.kind === "fetch") this.arrivals.notify(message.landed);
    else if (message.kind === "hurry") this.ownership.hurry();
    else if (this.ownership.phase === "open") {
      this.busyMs = this.context.host.steady();
      for (const item of this.links.receive(message)) {
        if (item.kind === "offer") this.arrivals.takeOffer(message.from, item);
        else this.messages.take(item);
      }
    }
  }

  beginTick(tick: number, steadyMs: number): void {
    if (tick < this.tick) for (const entity of this.#entities.values()) this.timers.boundDeadlines(entity);
    this.tick = tick;
    this.steadyMs = steadyMs;
    this.nowMs = Math.round(tick * this.context.rules.catalog.tickMs);
    this.age++;
    this.budget.beginTick();
  }

  /** Runs the handlers of the messages that have come since the last tick. */
  deliverMessages(): void {
    this.budget.beginPhase(1 / 3);
    this.messages.deliver();
    this.budget.endPhase();
    this.budget.beginPhase(1 / 2);
    this.durable.deliver();
    this.budget.endPhase();
  }

  /** Sends what this tick has made for other shards, and commits if that is due. */
  endTick(): void {
    this.sendMessages();
    this.forwarding.expire();
    this.ownership.commitIfDue();
    this.budget.endTick();
  }

  /** Sends on the messages that are for other shards. It runs no game code, so it may be called between ticks. */
  sendMessages(): void {
    this.messages.forward();
    this.links.flush(this.steadyMs);
  }

  /** The entities whose `start` handler has yet to run. */
  unstarted(): E[] {
    for (const entity of this.#unstarted) if (entity.started) this.#unstarted.delete(entity);
    return [...this.#unstarted];
  }

  /** Adds a new entity. It is stored together with whatever its parent gave up for it, or not at all. */
  spawn(entity: E, parent?: E): void {
    const hold = entity.type.stored ? (parent?.hold ?? null) : null;
    entity[OWNERSHIP].hold = hold;
    hold?.members.push(entity);
    this.add(entity, "spawn");
    entity.requireRow();
    parent?.requireRow();
  }

  /** Stores these changes in one commit with the entity's own row, and then calls `landed`. */
  write(entity: E, changes: readonly Change[], landed?: () => void): void {
    const batch = this.batchOf(entity);
    for (const change of changes) batch.changes.push(change);
    batch.quota.add(this.messages.originatorFor(entity), changes.length);
    if (landed) batch.landed.push(landed);
    entity.requireRow();
  }

  /** The write batch that takes what an entity does to the store. */
  batchOf(entity: E): WriteBatch {
    return entity.hold?.batch ?? this.ownership.batch;
  }

  /** For `shard/` alone, as is `remove`. A subclass calls `spawn`, or one of the functions in `transfer/departures.ts`. */
  add(entity: E, step: EntityStep): void {
    entity[OWNERSHIP].present = true;
    this.#entities.set(entity.id, entity);
    if (!entity.started) this.#unstarted.add(entity);
    this.population.add(entity.originator, 1);
    this.timers.quota.add(entity.originator, entity.timers.length);
    this.timers.boundDeadlines(entity);
    this.forwarding.delete(entity.id);
    this.added(entity);
    this.trace(step, entity);
  }

  remove(entity: E): void {
    if (!entity.present) return;
    entity[OWNERSHIP].present = false;
    this.#entities.delete(entity.id);
    this.#unstarted.delete(entity);
    this.population.add(entity.originator, -1);
    this.timers.quota.add(entity.originator, -entity.timers.length);
    this.removed(entity);
  }

  /** Tells the simulator of a step in the history of the shard or of an entity. */
  trace(kind: RegionStep | EntityStep, entity: (OwnershipVersion & { id: Id }) | null, detail?: string): void {
    const { trace } = this.context.host;
    if (!trace) return;
    const { id, generation, hop } = entity ?? {};
    trace({ kind, region: this.id, epoch: this.ownership.record.epoch, id, generation, hop, detail });
  }

  // What follows is for a subclass to fill in.

  /** `jumped` says that the entity did not pass through the ground between its last shard and this one. */
  abstract createEntity(record: BaseRecord, jumped?: boolean): E;

  /** The `me` that a handler gets. */
  abstract createMe(call: Call<E>): unknown;

  /** Removes an entity from the game. It must end by calling `deleteEntity`. */
  abstract despawn(entity: E): void;

  /** Whether the entity of this record has a row while it lives. */
  abstract isStored(record: BaseRecord): boolean;

  /** Where an entity is, for a durable message that may have to return to it after it has despawned. Null for a service. */
  abstract placeOf(entity: E): NonNullable<DurableRecord["sender"]>["at"] | null;

  /** The shard in which `returned` runs for a sender that has despawned, and a stand-in for it. Null if its place is gone. */
  abstract findDespawned(message: DurableRecord): { readonly shard: string; readonly standIn: BaseRecord } | null;

  /** Asks for an entity of this shard to be brought into memory. Only a shard of services has any. False if it cannot be loaded. */
  requestLoad(_id: Id): boolean {
    return false;
  }

  /** Sends a player's client the outcome of its request. Only a region has players. */
  answerClient(_entity: E, _caller: ClientCaller, _outcome: RequestOutcome): void {}

  /** Whether a message may be handed to the entity now. */
  takesMessages(entity: E): boolean {
    return entity.started;
  }

  /** Called before each handler runs. It may run the entity's `start`. */
  beforeHandler(_entity: E): void {}

  /** The index key of the row of an entity that stays in the shard. */
  residentIndexKey(_entity: E): string {
    return indexKeyOf.residents(this.id);
  }

  /** When the shard next has to be awake. */
  nextWakeMs(): number {
    return this.timers.nextWakeMs();
  }

  /** The index key of the shard's row while it sleeps, or null to delete the row. */
  sleepingIndexKey(): string | null {
    return indexKeyOf.sleeping;
  }

  /** Gives a row to an entity whose type is stored, but that has so far been cheap to make again. */
  persist(_entity: E): void {}

  /** Called just before each commit is put together, so that more can be added to it. */
  prepareCommit(_releasing: boolean): void {}

  /** Called before an entity is dropped from memory while it lives on in the store. */
  unloading(_entity: E): void {}

  /** Called when the shard has been released or abandoned. */
  closed(): void {}

  protected added(_entity: E): void {}

  protected removed(_entity: E): void {}
}
