import type { Id } from "../base/ids.ts";
import { findDespawned } from "../member/despawned.ts";
import type { BaseRecord } from "../protocol/rows/entities.ts";
import type { DurableRecord, ShardRecord } from "../protocol/rows/rows.ts";
import { indexKeyOfService, type ServiceRecord } from "../protocol/rows/services.ts";
import { DIRTY } from "../shard/entity.ts";
import type { Call } from "../shard/handlers/call.ts";
import { startEntity } from "../shard/handlers/run.ts";
import type { ShardLoader } from "../shard/ownership/claim.ts";
import { Shard } from "../shard/shard.ts";
import { deleteEntity } from "../shard/transfer/departures.ts";
import { ServiceCache } from "./cache.ts";
import type { ServiceContext } from "./context.ts";
import { DueServices } from "./due-services.ts";
import { ServiceEntity } from "./entity.ts";
import { ServiceShardMe } from "./me.ts";

/** The services whose ids hash to one number. It has in memory only those that are in use. */
export class ServiceShard extends Shard<ServiceEntity, ServiceContext> {
  readonly cache: ServiceCache;
  readonly #due: DueServices;

  constructor(context: ServiceContext, id: string, record: ShardRecord) {
    super(context, id, record);
    this.cache = new ServiceCache(this);
    this.#due = new DueServices(this);
  }

  /** It stays awake for as long as it has a service in memory. */
  get running(): boolean {
    return this.entities.size > 0;
  }

  get isInDemand(): boolean {
    return this.running;
  }

  runTick(tick: number, steadyMs: number): void {
    this.beginTick(tick, steadyMs);
    this.deliverMessages();
    this.#fireTimers();
    if (!this.#due.reading) for (const { dueMs } of this.cache.evict()) this.#due.evicted(dueMs);
    this.#due.poll();
    this.cache.read();
    this.endTick();
  }

  /** The earliest first, so that an overloaded shard passes over no service for ever. */
  #fireTimers(): void {
    const due: ServiceEntity[] = [];
    for (const service of this.entities.values()) if (service.dueMs <= this.nowMs) due.push(service);
    if (due.length === 0) return;
    this.budget.beginPhase(1);
    for (const service of due.sort((a, b) => a.dueMs - b.dueMs))
      if (this.budget.allows()) this.timers.fire(service, true);
    this.budget.endPhase();
  }

  // What the kernel asks of a shard.

  createEntity(record: BaseRecord): ServiceEntity {
    return new ServiceEntity(this.context.rules, record as ServiceRecord);
  }

  createMe(call: Call<ServiceEntity>): ServiceShardMe {
    return new ServiceShardMe(this, call);
  }

  despawn(service: ServiceEntity): void {
    service.deleteIndexRows(this.ownership.batch.changes);
    deleteEntity(this, service);
    this.cache.deleted(service.id);
  }

  isStored(): boolean {
    return true;
  }

  /** A message that returns to a deleted service makes the service anew, so it needs no place. */
  placeOf(): null {
    return null;
  }

  /** For the message of an entity that despawned after sending it, and that a service here has turned back. */
  findDespawned(message: DurableRecord): { shard: string; standIn: BaseRecord } | null {
    return findDespawned(this.context.rules, message);
  }

  override requestLoad(id: Id): boolean {
    return this.cache.want(id);
  }

  override takesMessages(): boolean {
    return true;
  }

  /** A service starts only for a handler, since a nudge that loads it may be a late copy from before its deletion. */
  override beforeHandler(service: ServiceEntity): void {
    service.usedMs = this.steadyMs;
    if (!service.started) startEntity(this, service);
  }

  override residentIndexKey({ id }: ServiceEntity): string {
    return indexKeyOfService(id);
  }

  override nextWakeMs(): number {
    let wakeMs = this.cache.isLoading ? 0 : this.#due.nextMs;
    for (const { dueMs } of this.entities.values()) wakeMs = Math.min(wakeMs, dueMs);
    return wakeMs;
  }

  override prepareCommit(): void {
    const { changes } = this.ownership.batch;
    for (const service of this.entities.values()) if (service.isDirty(DIRTY.row)) service.saveIndexRows(changes);
  }
}

/** A claim finds no entity to load. It needs the grids, since a service may spawn into any region. */
export function serviceLoader(context: ServiceContext, id: string): ShardLoader<ServiceShard> {
  return {
    prepare: (done) => context.grids.refresh(done),
    progressIndexKeys: [],
    withProgress: () => (record) => record,
    isStored: () => true,
    create: (record) => new ServiceShard(context, id, record),
  };
}
