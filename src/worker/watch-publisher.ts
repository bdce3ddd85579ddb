import { compareVersions, type Id } from "../base/ids.ts";
import type { TargetPublisher } from "../feed/target-feed.ts";
import type { TargetChanges, TargetUpdate } from "../protocol/cluster/watching.ts";
import { homeShardOf } from "../protocol/rows/services.ts";
import { ServiceEntity } from "../services/entity.ts";
import type { ServiceShard } from "../services/shard.ts";
import type { HeldShard, HeldShards } from "./held-shards.ts";
import { WatchedEntity } from "./watched-entity.ts";

/** An entity that some gateway's players watch. It may be on any worker, or on none. */
interface Topic {
  readonly id: Id;
  /** The shard of a service, and null for any other entity. */
  readonly home: string | null;
  readonly gateways: Set<string>;
  /** The gateways that have the entity's whole state from `source`, and so can take its patches. */
  readonly current: Set<string>;
  source: WatchedEntity | null;
}

/** Sends each gateway the public fields of the watched entities that this worker has. A change is encoded once for all. */
export class WatchPublisher implements TargetPublisher {
  readonly #held: HeldShards;
  readonly #topics = new Map<string, Topic>();
  /** The topics that have a source. */
  readonly #here = new Set<Topic>();
  /** By shard, the services that have no source. */
  readonly #absent = new Map<string, Set<Topic>>();
  readonly #updates = new Map<string, TargetUpdate[]>();

  constructor(held: HeldShards) {
    this.#held = held;
  }

  subscribe(gateway: string, { add, remove }: TargetChanges): void {
    for (const id of remove) {
      const topic = this.#topics.get(id);
      // The gateway may want it again by now, and take the updates that are still on their way for current.
      if (topic?.current.has(gateway)) this.#queue(gateway, { kind: "left", id, final: false });
      if (topic) this.#unsubscribe(gateway, topic);
    }
    for (const id of add) (this.#topics.get(id) ?? this.#open(id)).gateways.add(gateway);
  }

  forget(gateway: string): void {
    for (const topic of this.#topics.values()) this.#unsubscribe(gateway, topic);
    this.#updates.delete(gateway);
  }

  entered(region: string, id: string): void {
    const topic = this.#topics.size > 0 && this.#topics.get(id);
    if (topic) this.#find(topic, this.#held.get(region));
  }

  take(gateway: string): TargetUpdate[] | undefined {
    const updates = this.#updates.get(gateway);
    this.#updates.delete(gateway);
    return updates;
  }

  /** Call it after the shards' ticks. It also loads the watched services, and keeps them in memory. */
  flush(steadyMs: number): void {
    for (const [home, topics] of this.#absent) {
      const shard = this.#held.get(home) as ServiceShard | undefined;
      if (!shard) continue;
      for (const topic of topics) {
        shard.cache.want(topic.id);
        this.#find(topic, shard);
      }
    }
    for (const topic of this.#here) {
      const source = topic.source!;
      if (source.entity instanceof ServiceEntity) source.entity.usedMs = steadyMs;
      this.#publish(topic, source);
    }
  }

  #publish(topic: Topic, source: WatchedEntity): void {
    const { gateways, current } = topic;
    const patch = source.takePatch();
    if (patch) for (const gateway of current) this.#queue(gateway, patch);
    if (current.size < gateways.size) {
      const whole = source.whole();
      for (const gateway of gateways) {
        if (!current.has(gateway)) this.#queue(gateway, whole);
        current.add(gateway);
      }
    }
    const departure = source.departure();
    if (!departure) return;
    for (const gateway of gateways) this.#queue(gateway, departure);
    this.#setSource(topic, null);
  }

  #open(id: Id): Topic {
    const topic: Topic = { id, home: homeShardOf(id), gateways: new Set(), current: new Set(), source: null };
    this.#topics.set(id, topic);
    this.#setSource(topic, null);
    if (topic.home === null) for (const id of this.#held.shards.keys()) this.#find(topic, this.#held.get(id));
    return topic;
  }

  /** An entity of a region is shown only once it has started, as in the cells. */
  #find(topic: Topic, shard: HeldShard | undefined): void {
    const { id, home, source } = topic;
    const entity = shard?.entities.get(id);
    if (!entity || (!entity.started && home === null)) return;
    if (source && (source.entity === entity || compareVersions(entity, source.version) < 0)) return;
    this.#setSource(topic, new WatchedEntity(shard!, entity));
  }

  #setSource(topic: Topic, source: WatchedEntity | null): void {
    const { home } = topic;
    topic.source?.dispose();
    topic.source = source;
    topic.current.clear();
    if (source) this.#here.add(topic);
    else this.#here.delete(topic);
    if (home === null) return;
    const absent = this.#absent.get(home) ?? new Set();
    if (source || !this.#topics.has(topic.id)) absent.delete(topic);
    else absent.add(topic);
    if (absent.size > 0) this.#absent.set(home, absent);
    else this.#absent.delete(home);
  }

  #unsubscribe(gateway: string, topic: Topic): void {
    topic.gateways.delete(gateway);
    topic.current.delete(gateway);
    if (topic.gateways.size > 0) return;
    this.#topics.delete(topic.id);
    this.#setSource(topic, null);
  }

  #queue(gateway: string, update: TargetUpdate): void {
    if (!this.#updates.get(gateway)?.push(update)) this.#updates.set(gateway, [update]);
  }
}
