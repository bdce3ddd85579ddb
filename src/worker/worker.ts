import { messageOf } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import type { History } from "../feed/history.ts";
import { Publisher } from "../feed/publisher.ts";
import { Replica } from "../feed/replica.ts";
import { Rewind } from "../feed/rewind.ts";
import { Subscriber } from "../feed/subscriber.ts";
import type { Directory } from "../game/profiles.ts";
import type { Rules } from "../game/rules.ts";
import { MemberContext } from "../member/member.ts";
import type { Holder } from "../member/membership.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Enrolment, Host, Member } from "../ports/host.ts";
import type { Message } from "../protocol/cluster/packet.ts";
import type { EntityMessage, RegionMessage, Seek, ShardMessage } from "../protocol/cluster/shard.ts";
import type { WatchReport } from "../protocol/cluster/watching.ts";
import type { EntityRecord } from "../protocol/rows/entities.ts";
import type { ServiceRecord } from "../protocol/rows/services.ts";
import type { RegionContext } from "../region/context.ts";
import { takeWatchReport } from "../region/players/watches.ts";
import { Region } from "../region/region.ts";
import { runTick } from "../region/tick.ts";
import { ServiceShard } from "../services/shard.ts";
import { fairShareMs } from "../shard/handlers/budget.ts";
import type { Cell } from "../space/rooms/compass.ts";
import { type HeldShard, HeldShards } from "./held-shards.ts";
import { startHousekeeping } from "./housekeeping.ts";
import { InboxReader } from "./inbox-reader.ts";
import { Inspection } from "./inspection.ts";
import { describeLoss } from "./loss.ts";
import { historyFor } from "./pose-history.ts";
import { TaskRunner } from "./tasks.ts";
import { WatchPublisher } from "./watch-publisher.ts";

/** What a region and an entity cost outside their ticks, in cores. These keep the noise in tiny loads from moving regions. */
const REGION_LOAD = 2e-4;
const ENTITY_LOAD = 2e-5;
const LOAD_SMOOTHING_MS = 3000;
/** How long a drain waits for tasks to finish, and for their outcomes to be stored. */
const DRAIN_TASKS_MS = TIMES.taskMs + TIMES.pollMs;

/** An entity in a worker's memory. */
export interface Simulated {
  readonly region: string;
  readonly epoch: number;
  /** It has arrived, but its source has not committed that yet. */
  readonly held: boolean;
  readonly record: EntityRecord;
}

/** The member that holds regions and runs their ticks. */
export class Worker implements Member {
  drained = false;
  readonly #member: MemberContext;
  readonly #publisher: Publisher;
  readonly #replica: Replica;
  readonly #history: History | null;
  readonly #rewind: Rewind | null;
  readonly #subscriber: Subscriber;
  readonly #held: HeldShards;
  readonly #watchPublisher: WatchPublisher;
  readonly #inboxReader: InboxReader;
  readonly #tasks: TaskRunner;
  readonly #wake: (shard: string) => void;
  readonly #loggedMs = new Map<string, number>();
  #tick = 0;
  /** The time that each shard may take in a tick. */
  #shareMs: number;
  #drainMs = Infinity;

  constructor(rules: Rules, outside: Host, enrolment: Enrolment) {
    const member = new MemberContext(rules, outside, "w", enrolment, {
      handle: (from, message) => this.#handle(from, message),
      gauges: () => this.gauges(),
      snapshot: (query) => inspection.snapshot(query, this.#held.regions()),
      load: () => this.#sum(({ load }) => load),
      draining: () => this.#held.draining,
      regions: () =>
        Array.from(this.#held.shards, ([id, { ownership }]) => [id, ownership.record.epoch, ownership.record.life]),
    });
    const { address, host, packets, membership } = member;
    const inspection: Inspection = new Inspection(member);
    const replica = new Replica(member, "queries");
    this.#member = member;
    this.#replica = replica;
    this.#history = historyFor(rules);
    this.#rewind = this.#history && new Rewind(this.#history, replica.table);
    this.#publisher = new Publisher(member);
    this.#subscriber = new Subscriber(member, replica);
    this.#tasks = new TaskRunner(member, (shard, message) => this.#passOutcome(shard, message));
    const context: RegionContext = {
      address,
      host,
      store: member.store,
      timers: member.timers,
      monitor: member.monitor,
      replica,
      rules: member.rules,
      publisher: this.#publisher,
      zoneSets: member.zoneSets,
      grids: member.grids,
      terrains: member.terrains,
      capacities: member.capacities,
      mint: member.mint,
      presence: member.presence,
      history: this.#history,
      rewind: this.#rewind,
      isFed: (cells) => this.#subscriber.hasAnswered(cells),
      isPublished: (region) => this.#subscriber.regions.has(region),
      wasJustHeld: (region) => membership.justReleased.has(region),
      warn: (message, details) => this.#log("warn", message, message, details),
      reach: (region) => this.#reach(region),
      heardMs: (region, epoch) => membership.heardMs(region, epoch),
      handedOff: (entity, from, to) => inspection.handedOff(entity, from, to),
      tell: (message) => this.#tell(message),
      tellGateway: (gateway, message) => packets.post(gateway, message),
      seek: (id, asker) => packets.post(EVERYONE, { kind: "seek", id, asker }),
      startTask: (region, id, task, work) => this.#tasks.start(region, id, task, work),
      reportError: (where, id, error) => this.#reportError(where, id, error),
      lastSeen: (id) => replica.mirrors.get(id),
    };
    this.#held = new HeldShards(member, context);
    this.#watchPublisher = this.#publisher.targets = new WatchPublisher(this.#held);
    this.#inboxReader = new InboxReader(member, this.#held.shards);
    this.#shareMs = fairShareMs([], rules.catalog.tickMs);
    member.timers.every(TIMES.heartbeatMs, () => {
      const costsMs = Array.from(this.#held.shards.values(), ({ budget }) => budget.costMs);
      this.#shareMs = fairShareMs(costsMs, rules.catalog.tickMs);
    });
    this.#wake = startHousekeeping(member, () => this.#held.draining);
    membership.onDeath = (member) => this.#publisher.forget(member);
  }

  get address(): string {
    return this.#member.address;
  }

  get directory(): Directory {
    return this.#member.presence.directory;
  }

  get healthy(): boolean {
    return this.#member.membership.hearsBus && this.#drainMs === Infinity;
  }

  /** False once a drain has released every shard. Tasks may keep the worker from being `drained` for longer. */
  get holdsShards(): boolean {
    return !this.#held.empty;
  }

  receive(packet: unknown): void {
    this.#member.receive(packet);
  }

  announceEnd(address: string): void {
    this.#member.announceEnd(address);
  }

  drain(): void {
    this.#held.draining = this.#tasks.isStopping = true;
    this.#drainMs = Math.min(this.#drainMs, this.#member.host.steady());
    // At once, or it would choose itself as the heir of the first regions to go.
    this.#member.membership.changed();
    this.#member.membership.flush();
  }

  unsaved(): string | null {
    return describeLoss(this.#held.unreleased(), this.#member.host.steady());
  }

  pump(): number {
    const member = this.#member;
    const { tickMs } = member.rules.catalog;
    const [nowMs, steadyMs] = [member.host.now(), member.host.steady()];
    const tick = Math.floor(nowMs / tickMs);
    // A clock that was set back by a little is waited for.
    if (tick > this.#tick || (this.#tick - tick) * tickMs > TIMES.makeUpMs) this.#runTick(tick, steadyMs);
    if (this.#held.draining) this.#setDraining(true);
    const heartbeatMs = member.pump(nowMs, steadyMs);
    this.#subscriber.sendWatches(member.membership.workers);
    member.flush();
    const finished = this.#held.empty && (this.#tasks.size === 0 || steadyMs - this.#drainMs > DRAIN_TASKS_MS);
    if (this.#drainMs < Infinity && finished && !this.drained) {
      this.drained = true;
      member.announceEnd(member.address);
    }
    return Math.min(heartbeatMs, (tick + 1) * tickMs);
  }

  gauges(): Record<string, number> {
    return {
      regions: this.#held.regions().length,
      services: this.#sum((shard) => (shard instanceof Region ? 0 : shard.entities.size)),
      entities: this.#sum((shard) => (shard instanceof Region ? shard.entities.size : 0)),
      players: this.#sum((shard) => (shard instanceof Region ? shard.players.size : 0)),
      rooms: this.#sum((shard) => (shard instanceof Region && shard.rooms?.live.size) || 0),
      load: this.#sum(({ load }) => load),
      overloaded_regions: this.#sum(({ budget }) => Number(budget.overloaded)),
      quarantined: this.#member.monitor.quarantineSize,
      held_entities: this.#sum(({ arrivals }) => arrivals.holds.size),
      queued_letters: this.#sum(({ messages }) => messages.queued),
      queued_link_items: this.#sum(({ links }) => links.queued),
      queued_writes: this.#sum(({ ownership }) => ownership.batch.changes.length),
      queued_durable: this.#sum(({ outbox }) => outbox.size),
      terrain_tiles: this.#member.terrains.tileCount,
      queued_tasks: this.#tasks.size,
    };
  }

  /** Every entity that it simulates, or only those of one region or one type. */
  records(only: { readonly region?: string; readonly type?: string } = {}): Simulated[] {
    const found: Simulated[] = [];
    for (const { id, ownership, entities } of this.#held.regions()) {
      if (only.region !== undefined && only.region !== id) continue;
      for (const entity of entities.values()) {
        if (only.type !== undefined && only.type !== entity.type.name) continue;
        found.push({ region: id, epoch: ownership.record.epoch, held: entity.hold !== null, record: entity.record() });
      }
    }
    return found;
  }

  /** The services that it has in memory. */
  services(): ServiceRecord[] {
    const shards = this.#held.open().filter((shard) => shard instanceof ServiceShard);
    return shards.flatMap(({ entities }) =>
      [...entities.values()].flatMap((each) => (each.started ? each.record() : [])),
    );
  }

  *liveRooms(): Iterable<Cell & { space: string }> {
    for (const { space, rooms } of this.#held.regions()) {
      if (!rooms) continue;
      for (const { blueprint } of rooms.live.values())
        yield { space: space.name, x: blueprint.x, y: blueprint.y, z: blueprint.z };
    }
  }

  #runTick(tick: number, steadyMs: number): void {
    const { host, rules } = this.#member;
    const { tickMs } = rules.catalog;
    const { shards } = this.#held;
    const startMs = host.stopwatch();
    let lapMs = startMs;
    this.#tick = tick;
    this.#history?.record(this.#replica.table, tick);
    this.#rewind?.expire();
    this.#replica.table.clear();
    for (const shard of shards.values()) {
      if (shard.ownership.phase === "closed" || !shard.budget.grant(this.#shareMs, steadyMs)) continue;
      if (shard instanceof Region) runTick(shard, tick, steadyMs);
      else shard.runTick(tick, steadyMs);
      const endMs = host.stopwatch();
      // A stall of the whole process falls on whichever shard was running, and must not move the others away.
      const load = Math.min((endMs - lapMs) / tickMs, 1) + REGION_LOAD + shard.entities.size * ENTITY_LOAD;
      shard.load += (load - shard.load) * Math.max(tickMs / LOAD_SMOOTHING_MS, 1 / shard.age);
      lapMs = endMs;
    }
    this.#held.maintain(steadyMs);
    this.#inboxReader.readWhatIsDue();
    this.#watchPublisher.flush(steadyMs);
    this.#publisher.flush(tick, steadyMs);
    host.timed("tick", host.stopwatch() - startMs);
  }

  #handle(from: string, message: Message): void {
    if (message.kind === "heartbeat") this.#held.heard(message);
    else if (message.kind === "need") this.#held.need(message);
    else if (message.kind === "watch") this.#publisher.watch(from, message);
    else if (message.kind === "replay") this.#member.packets.post(from, this.#publisher.events.answer(message));
    else if (message.kind === "poses") this.#rewind?.receive(message.histories);
    else if (message.kind === "wake") this.#wake(message.shard);
    else if (message.kind === "seek") this.#answer(message);
    else if (message.kind === "watchReport") this.#takeWatchReport(message);
    else if (message.kind === "drain") this.#setDraining(message.draining);
    else if (message.kind === "batch") {
      if (this.#subscriber.admits(from, message)) this.#subscriber.apply(from, message);
    } else if ("region" in message) {
      this.#held.get(message.region)?.receive(message as ShardMessage);
    }
  }

  /** Gives all regions away, as an admin has asked, without stopping. It lasts only while another worker takes regions, so it cannot halt the world. */
  #setDraining(wanted: boolean): void {
    const { membership, address, host } = this.#member;
    const draining =
      wanted && membership.workers.some((other) => other !== address && !membership.peers.get(other)!.draining);
    if (this.#drainMs < Infinity || draining === this.#held.draining) return;
    this.#held.draining = draining;
    host.log("info", draining ? "draining, as an admin asked" : "taking regions again", { member: address });
    membership.changed();
    membership.flush();
  }

  #takeWatchReport(report: WatchReport): void {
    const region = this.#held.get(report.region);
    if (region instanceof Region) takeWatchReport(region, report);
  }

  #answer({ id, asker }: Seek): void {
    for (const region of this.#held.shards.values()) {
      const entity = region.ownership.phase !== "closed" && region.entities.get(id);
      if (!entity) continue;
      const hint = { region: region.id, generation: entity.generation, hop: entity.hop };
      this.#tell({ kind: "found", region: asker, id, hint });
    }
  }

  #reach(region: string): Holder | undefined {
    const holder = this.#member.membership.holders.get(region);
    if (!holder) this.#member.requestHolder(region, false);
    return holder;
  }

  #tell(message: RegionMessage): void {
    const holder = this.#member.membership.holders.get(message.region);
    if (holder) this.#member.packets.post(holder.worker, message);
  }

  #passOutcome(region: string, result: EntityMessage): boolean {
    const here = this.#held.get(region);
    if (here) {
      here.messages.take(result);
      return true;
    }
    const holder = this.#reach(region);
    // A worker that is draining may have released the shard by the time that the outcome arrives.
    if (!holder || this.#member.membership.peers.get(holder.worker)?.draining) return false;
    this.#tell({ kind: "outcome", region, result });
    return true;
  }

  #reportError(where: string, entity: Id, error: unknown): void {
    const stack = error instanceof Error ? error.stack : undefined;
    this.#member.host.count("handler_errors");
    this.#log("error", where, `${where} failed: ${messageOf(error)}`, { entity, stack });
  }

  /** Logs each topic at most once a second, since a fault may recur on every tick for every entity. */
  #log(level: "warn" | "error", topic: string, message: string, details: Readonly<Record<string, unknown>>): void {
    const { host } = this.#member;
    if (host.steady() - (this.#loggedMs.get(topic) ?? 0) < 1000) return;
    this.#loggedMs.set(topic, host.steady());
    host.log(level, message, details);
  }

  #sum(measure: (shard: HeldShard) => number): number {
    let sum = 0;
    for (const region of this.#held.shards.values()) sum += measure(region);
    return sum;
  }
}
