import QuickLRU from "quick-lru";
import { LIMITS, TIMES } from "../base/limits.ts";
import { TokenBucket } from "../base/token-bucket.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { GatewayStatus, Heartbeat } from "../protocol/cluster/membership.ts";
import { isGateway, numberOfMember } from "../protocol/cluster/packet.ts";
import type { MemberBase } from "./member-base.ts";

/** What a member's heartbeats have said. */
export interface KnownMember {
  readonly address: string;
  load: number;
  draining: boolean;
  readonly regions: string[];
  gatewayStatus: GatewayStatus | null;
  /** The sequence number of its latest heartbeat. */
  sequence: number;
  /** The sequence number of the heartbeat that `regions` came in. */
  regionsSequence: number;
  /** How many of this member's own heartbeats had come back when that member was last heard. */
  heardAtEcho: number;
  heardMs: number;
}

/** The worker that says it holds a region. */
export interface Holder {
  readonly worker: string;
  readonly epoch: number;
  /** The region's incarnation. */
  readonly life: number;
}

/** What a member reports about itself in its heartbeats. */
export interface Self {
  load(): number;
  draining(): boolean;
  regions(): NonNullable<Heartbeat["regions"]>;
  /** With `full`, the answer includes the regions that the gateway watches. */
  gatewayStatus?(full: boolean): GatewayStatus | null;
}

/** One heartbeat in this many carries the full list of regions, even if the list has not changed. */
const PERIODS_PER_LIST = 4;
/** With more clock skew than this, players notice border crossings and wait longer for their actions. */
const MAX_SKEW_MS = 50;

/**
 * Which members are alive and which worker holds each region, as far as one member has heard. This only decides where
 * to send messages and when to try a takeover; the store decides ownership.
 *
 * Silence is measured in echoes: this member's own heartbeats, as the bus brings them back. A member that is stalled
 * or cut off hears no echoes, so it does not take the others for dead.
 */
export class Membership {
  readonly peers = new Map<string, KnownMember>();
  /** By region. */
  readonly holders = new Map<string, Holder>();
  /** The regions that have left `holders` within the last second. */
  readonly justReleased = new Set<string>();
  /** Rises whenever `holders` changes. */
  version = 0;
  /** The live workers, oldest first. */
  workers: readonly string[] = [];
  /** When the next periodic heartbeat is due, by the steady clock. */
  nextHeartbeatMs = 0;
  /** Called for each member that is taken for dead. */
  onDeath: (member: string) => void = () => {};
  readonly #member: MemberBase;
  readonly #deadBelow: number;
  readonly #self: Self;
  readonly #ended = new QuickLRU<string, true>({ maxSize: LIMITS.formerMembers });
  readonly #skewWarnings = new TokenBucket(1 / 60, 1);
  #sequence = 0;
  #period = 0;
  #heartbeatDue = false;
  #changed = false;
  #echoes = 0;
  #lastEchoedPeriod = 0;
  #lastEchoMs = -Infinity;

  constructor(member: MemberBase, deadBelow: number, self: Self) {
    this.#member = member;
    this.#deadBelow = deadBelow;
    this.#self = self;
    member.timers.after(0, () => this.#beginPeriod());
  }

  get hearsBus(): boolean {
    return this.#member.host.steady() - this.#lastEchoMs < TIMES.silentHeartbeats * TIMES.heartbeatMs;
  }

  /** A member that has only just started assumes that the members it has not yet heard are alive. */
  isAlive(member: string): boolean {
    if (this.#ended.has(member) || numberOfMember(member) < this.#deadBelow) return false;
    return this.peers.has(member) || this.#echoes < TIMES.silentHeartbeats;
  }

  /** When the last heartbeat came from the worker that holds the region at this epoch, if that worker is known. */
  heardMs(region: string, epoch: number): number | undefined {
    const holder = this.holders.get(region);
    if (holder?.epoch !== epoch) return undefined;
    // After a stall, this member's own last heartbeat is old, though the member is certainly alive.
    return holder.worker === this.#member.address ? this.#member.host.steady() : this.peers.get(holder.worker)?.heardMs;
  }

  /** Has the next `flush` send a heartbeat with the full list of this member's regions. */
  changed(): void {
    this.#changed = true;
  }

  /** Posts a heartbeat, if one is due or something has changed. */
  flush(): void {
    if (!this.#heartbeatDue && !this.#changed) return;
    const { address, host, packets } = this.#member;
    const regions = this.#changed || this.#period % PERIODS_PER_LIST === 1 ? this.#self.regions() : null;
    const heartbeat: Heartbeat = {
      kind: "heartbeat",
      sequence: ++this.#sequence,
      period: this.#period,
      ms: host.now(),
      load: this.#self.load(),
      draining: this.#self.draining(),
      regions,
      gatewayStatus: this.#self.gatewayStatus?.(regions !== null) ?? null,
    };
    this.#heartbeatDue = this.#changed = false;
    this.#record(address, heartbeat);
    packets.post(EVERYONE, heartbeat);
  }

  receive(from: string, heartbeat: Heartbeat): void {
    if (from !== this.#member.address) {
      this.#record(from, heartbeat);
      this.#compareClocks(from, heartbeat);
    } else if (heartbeat.period > this.#lastEchoedPeriod) {
      this.#lastEchoedPeriod = heartbeat.period;
      this.#lastEchoMs = this.#member.host.steady();
      this.#echoes++;
      for (const { address, heardAtEcho } of this.peers.values()) {
        if (address !== from && this.#echoes - heardAtEcho > TIMES.silentHeartbeats) this.#remove(address);
      }
    }
  }

  /** For a member that has certainly ended. A heartbeat that arrives late does not bring that member back. */
  markEnded(member: string): void {
    this.#ended.set(member, true);
    if (member !== this.#member.address) this.#remove(member);
  }

  /** Periods are aligned to the wall clock, as ticks are, so that a heartbeat seldom needs a wake-up of its own. */
  #beginPeriod(): void {
    const { host, timers } = this.#member;
    const waitMs = TIMES.heartbeatMs - (host.now() % TIMES.heartbeatMs);
    this.#period++;
    this.#heartbeatDue = true;
    timers.after(waitMs, () => this.#beginPeriod());
    this.nextHeartbeatMs = host.steady() + waitMs;
  }

  /** A heartbeat from the past may only have been slow. So of two members, only the one that is behind can see the skew. */
  #compareClocks(other: string, { ms }: Heartbeat): void {
    const { address, host } = this.#member;
    const aheadMs = ms - host.now();
    if (aheadMs <= MAX_SKEW_MS || !this.#skewWarnings.afford(1, host.steady())) return;
    const details = { member: address, other, aheadMs };
    host.log("warn", "another member's clock is ahead of this one's: keep them in step, with NTP", details);
  }

  #record(address: string, { sequence, load, draining, regions, gatewayStatus }: Heartbeat): void {
    if (this.#ended.has(address)) return;
    const peer = this.peers.get(address) ?? this.#add(address);
    if (sequence > peer.sequence) {
      if (gatewayStatus)
        peer.gatewayStatus = {
          ...gatewayStatus,
          watches: gatewayStatus.watches ?? peer.gatewayStatus?.watches ?? null,
        };
      Object.assign(peer, { sequence, load, draining, heardAtEcho: this.#echoes, heardMs: this.#member.host.steady() });
    }
    if (!regions || sequence <= peer.regionsSequence) return;
    peer.regionsSequence = sequence;
    this.#setRegions(peer, regions);
  }

  #add(address: string): KnownMember {
    const unheard = { sequence: 0, regionsSequence: 0, heardAtEcho: 0, heardMs: 0 };
    const peer: KnownMember = { address, load: 0, draining: false, regions: [], gatewayStatus: null, ...unheard };
    this.peers.set(address, peer);
    this.#listWorkers();
    // The new member gets this member's regions now, without waiting for the next periodic list.
    if (address !== this.#member.address) this.changed();
    return peer;
  }

  /** A list may be long and come on every tick, so only what differs from the previous list is changed. */
  #setRegions(peer: KnownMember, regions: NonNullable<Heartbeat["regions"]>): void {
    const { address: worker, regions: known } = peer;
    const { holders } = this;
    let kept = 0;
    // A worker lists its regions in a stable order, so a known region that is not next in the new list has been released.
    for (const id of known) {
      if (id === regions[kept]?.[0]) known[kept++] = id;
      else if (holders.get(id)?.worker === worker && holders.delete(id)) this.#noteRelease(id);
    }
    known.length = kept;
    regions.forEach(([listed, epoch, life], index) => {
      known[index] ??= listed;
      const id = known[index];
      const holder = holders.get(id);
      const same = holder?.worker === worker && holder.epoch === epoch && holder.life === life;
      if (same || (holder && holder.worker !== worker && epoch < holder.epoch)) return;
      holders.set(id, { worker, epoch, life });
      this.version++;
    });
  }

  #noteRelease(region: string): void {
    this.version++;
    this.justReleased.add(region);
    this.#member.timers.after(TIMES.pollMs, () => this.justReleased.delete(region));
  }

  #remove(address: string): void {
    const peer = this.peers.get(address);
    if (peer) this.#setRegions(peer, []);
    this.peers.delete(address);
    this.#listWorkers();
    this.onDeath(address);
  }

  #listWorkers(): void {
    this.workers = [...this.peers.keys()]
      .filter((peer) => !isGateway(peer))
      .sort((a, b) => numberOfMember(a) - numberOfMember(b));
  }
}
