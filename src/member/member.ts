import { type Id, idMint } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import { TimerQueue } from "../base/timer-queue.ts";
import { TokenBucket } from "../base/token-bucket.ts";
import { forkRules, type Rules } from "../game/rules.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Enrolment, Host } from "../ports/host.ts";
import { StoreClient } from "../ports/store-client.ts";
import type { InspectionQuery, WorkerSnapshot } from "../protocol/cluster/inspection.ts";
import { BUS_VERSION, type Message, type Packet } from "../protocol/cluster/packet.ts";
import { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import { HandlerMonitor } from "../shard/handlers/monitor.ts";
import { Capacities } from "./capacities.ts";
import { Grids } from "./grids.ts";
import type { MemberBase } from "./member-base.ts";
import { Membership, type Self } from "./membership.ts";
import { forMember, MigratingStore } from "./migration/migrating-store.ts";
import { place } from "./placement.ts";
import { Presence } from "./presence.ts";
import { syncQuarantine } from "./quarantine.ts";
import { Terrains } from "./terrains.ts";
import { ZoneSets } from "./zone-sets.ts";

/** What makes a member a gateway or a worker. */
export interface Role extends Self {
  handle(from: string, message: Message): void;
  gauges(): Record<string, number>;
  /** A worker's answer to the inspector. */
  snapshot?(query: InspectionQuery): WorkerSnapshot;
}

/** What gateways and workers have in common: an address on the bus, timers, the store, membership and the shared data. */
export class MemberContext implements MemberBase {
  readonly address: string;
  readonly rules: Rules;
  /** The messages that a callback of this host posts are sent when the callback returns. */
  readonly host: Host;
  readonly timers: TimerQueue;
  readonly store: StoreClient;
  readonly migrating: MigratingStore;
  readonly packets: PacketWriter;
  readonly mint: (prefix: string) => Id;
  readonly membership: Membership;
  readonly zoneSets: ZoneSets;
  readonly grids: Grids;
  readonly terrains: Terrains;
  readonly capacities: Capacities;
  readonly presence: Presence;
  readonly monitor: HandlerMonitor;
  readonly quarantine: { startRefresh(): (done: () => void) => void };
  readonly #role: Role;
  /** The regions to ask each worker for at the next flush: first those with no player near, then those with one. */
  readonly #needs = [new Map<string, string[]>(), new Map<string, string[]>()] as const;
  readonly #recentlyRequested = new Set<string>();
  readonly #versionErrors = new TokenBucket(1 / 60, 1);

  constructor(rules: Rules, host: Host, prefix: "g" | "w", { number, deadBelow }: Enrolment, role: Role) {
    this.address = `${prefix}${number}`;
    this.rules = forkRules(rules);
    this.host = this.#flushingAfterCallbacks(host);
    this.timers = new TimerQueue(() => host.steady());
    this.migrating = new MigratingStore(this.host, rules, {
      now: () => host.now(),
      mint: (kind) => this.mint(kind),
      guard: (subject, code) => this.monitor.run(null, "migrations", subject, code),
      migrated: (count) => host.count("rows_migrated", count),
      failed: ({ key, reason }) => {
        host.count("migrations_failed");
        host.log("error", `a row cannot be migrated, and is left as it is: ${reason}`, { row: key });
      },
    });
    const calls = forMember(this.migrating, rules.digest, (message) => host.fail(message));
    this.store = new StoreClient({ ...this.host, ...calls }, this.timers);
    this.packets = new PacketWriter(host, this.address, rules.digest, (packet) => this.receive(packet));
    this.mint = idMint(number, () => host.secret());
    this.membership = new Membership(this, deadBelow, role);
    this.zoneSets = new ZoneSets(this);
    this.grids = new Grids(this, (space) => this.zoneSets.rebuild(space));
    this.terrains = new Terrains(this, prefix === "w");
    this.capacities = new Capacities(this);
    this.presence = new Presence(this, this.membership);
    this.monitor = new HandlerMonitor(host);
    this.quarantine = syncQuarantine(this, this.monitor);
    this.#role = role;
    this.timers.every(TIMES.pollMs, () => this.rules.atlas.expireCaches(host.steady()));
  }

  receive(packet: unknown): void {
    const { version, from, digest, messages } = packet as Packet;
    if (version !== BUS_VERSION) this.#reportOtherVersion(from, version);
    else if (digest === this.rules.digest) {
      for (const message of messages) {
        this.#handle(from, message);
        this.#role.handle(from, message);
      }
      this.flush();
    }
  }

  /** Tells everyone that a member, which may be this one, has ended. */
  announceEnd(member: string): void {
    this.membership.markEnded(member);
    this.packets.post(EVERYONE, { kind: "gone", member });
    this.packets.flush();
  }

  /** Asks a worker to hold a region, or to keep it running. `near` says that a player is near the region. */
  need(region: string, near: boolean): void {
    const worker = this.membership.holders.get(region)?.worker ?? place(this.rules.atlas, this.membership, region);
    if (worker === undefined) return;
    const needs = this.#needs[near ? 1 : 0];
    const regions = needs.get(worker);
    if (regions) regions.push(region);
    else needs.set(worker, [region]);
  }

  /** Like `need`, for a region with no holder. It limits its own rate, so it may be called on every tick. */
  requestHolder(region: string, near: boolean): void {
    if (this.#recentlyRequested.has(region)) return;
    this.#recentlyRequested.add(region);
    this.timers.after(TIMES.retryMs, () => this.#recentlyRequested.delete(region));
    this.need(region, near);
  }

  /** Runs the timers that are due, and starts the work that has gathered. Returns the wall-clock time of the next heartbeat. */
  pump(nowMs: number, steadyMs: number): number {
    this.timers.runDue();
    this.zoneSets.sync();
    this.terrains.sync();
    this.presence.flush();
    this.membership.flush();
    return nowMs + this.membership.nextHeartbeatMs - steadyMs;
  }

  /** Sends all the messages that have been posted. */
  flush(): void {
    this.#needs.forEach((needs, near) => {
      if (needs.size === 0) return;
      for (const [worker, regions] of needs) {
        this.packets.post(worker, { kind: "need", regions, near: near === 1, forwarded: false });
      }
      needs.clear();
    });
    this.packets.flush();
  }

  #handle(from: string, message: Message): void {
    switch (message.kind) {
      case "heartbeat":
        this.membership.receive(from, message);
        break;
      case "gone":
        this.membership.markEnded(message.member);
        break;
      case "presence":
      case "presenceRequest":
      case "presenceSnapshot":
        this.presence.receive(from, message);
        break;
      case "inspect":
        this.#answerInspector(from, message);
        break;
      case "vacancy":
        this.capacities.noteVacancy(message.capacity, message.id);
        break;
      case "zones":
        if (from !== this.address) this.zoneSets.markStale(message.space);
        break;
      case "terrain":
        if (from !== this.address) this.terrains.markAdded(message.space, message.edits);
        break;
    }
  }

  /** This member goes on, since one stray process must not be able to stop a cluster. */
  #reportOtherVersion(from: string, version: unknown): void {
    if (!this.#versionErrors.afford(1, this.host.steady())) return;
    const message = "ignoring a process of another Marchland version on the bus. Run the same version in every process";
    this.host.log("error", message, {
      member: this.address,
      busVersion: BUS_VERSION,
      other: from,
      otherBusVersion: version,
    });
  }

  #answerInspector(to: string, query: InspectionQuery): void {
    const member = { address: this.address, draining: this.#role.draining(), gauges: this.#role.gauges() };
    const snapshot = this.#role.snapshot?.(query) ?? null;
    this.packets.post(to, { kind: "inspected", member, peers: [...this.membership.peers.keys()], snapshot });
  }

  #flushingAfterCallbacks(host: Host): Host {
    const then =
      <T extends unknown[]>(done: (...answer: T) => void) =>
      (...answer: T): void => {
        done(...answer);
        this.flush();
      };
    return {
      now: () => host.now(),
      steady: () => host.steady(),
      stopwatch: () => host.stopwatch(),
      probe: host.probe,
      random: () => host.random(),
      secret: () => host.secret(),
      hash: (text) => host.hash(text),
      send: (to, packet) => host.send(to, packet),
      read: (keys, done) => host.read(keys, then(done)),
      list: (indexKeys, done) => host.list(indexKeys, then(done)),
      range: (range, done) => host.range(range, then(done)),
      commit: (changes, done) => host.commit(changes, then(done)),
      run: (work, deadlineMs, done, late) => host.run(work, deadlineMs, then(done), late),
      admin: host.admin,
      finishErasure: (user) => host.finishErasure(user),
      finishBan: (user) => host.finishBan(user),
      dial: (url, listener) =>
        host.dial(url, { open: () => listener.open(), message: then(listener.message), closed: then(listener.closed) }),
      log: (level, message, details) => host.log(level, message, details),
      count: (counter, by) => host.count(counter, by),
      timed: (what, ms) => host.timed(what, ms),
      trace: host.trace,
      fail: (message) => host.fail(message),
    };
  }
}
