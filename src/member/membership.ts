import { LIMITS, TIMES } from "../base/limits.ts";
import { isNewPeriod } from "../base/rhythm.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Host } from "../ports/host.ts";
import type { Gate, Heartbeat } from "../protocol/cluster/membership.ts";
import { isGateway, numberOfMember } from "../protocol/cluster/packet.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";

export interface KnownMember {
  readonly address: string;
  load: number;
  draining: boolean;
  readonly regions: string[];
  gate: Gate | null;
  number: number;
  /** The number of the beat that `regions` came in. */
  listed: number;
  /** The count of echoes when it was last heard. */
  heard: number;
  heardMs: number;
}

export interface Holder {
  readonly worker: string;
  readonly epoch: number;
  readonly life: number;
}

/** What a member says of itself. */
export interface Self {
  load(): number;
  draining(): boolean;
  regions(): NonNullable<Heartbeat["regions"]>;
  gate?(whole: boolean): Gate | null;
}

const PULSES_PER_LIST = 4;
/** From about here, players see crossings and wait longer for their actions. */
const MOST_SKEW_MS = 50;
const SKEW_WARNING_MS = 60_000;

/**
 * Who is alive and who holds what, as far as one member has heard. It only says where to send things and when to try a
 * takeover. Silence is counted in the member's own beats as the bus brings them back, so one that is stalled or cut off
 * takes nobody else for dead.
 */
export class Membership {
  readonly peers = new Map<string, KnownMember>();
  readonly holders = new Map<string, Holder>();
  /** Rises whenever `holders` changes. */
  version = 0;
  /** The live workers, in the order in which they enrolled. */
  workers: readonly string[] = [];
  /** Called for each member that is taken for dead. */
  onDeath: (member: string) => void = () => {};
  readonly #host: Host;
  readonly #packets: PacketWriter;
  readonly #address: string;
  readonly #deadBelow: number;
  readonly #self: Self;
  readonly #ended = new Set<string>();
  #number = 0;
  #pulse = 0;
  #pulseMs = -Infinity;
  #changed = false;
  #echoes = 0;
  #echoed = 0;
  #echoMs = -Infinity;
  #warnedMs = -Infinity;

  constructor(host: Host, packets: PacketWriter, address: string, deadBelow: number, self: Self) {
    this.#host = host;
    this.#packets = packets;
    this.#address = address;
    this.#deadBelow = deadBelow;
    this.#self = self;
  }

  get hearsBus(): boolean {
    return this.#host.steady() - this.#echoMs < TIMES.silentHeartbeats * TIMES.heartbeatMs;
  }

  /** A member that has only just started gives those it has not heard the benefit of the doubt. */
  isAlive(member: string): boolean {
    if (this.#ended.has(member) || numberOfMember(member) < this.#deadBelow) return false;
    return this.peers.has(member) || this.#echoes < TIMES.silentHeartbeats;
  }

  heardMs(region: string, epoch: number): number | undefined {
    const holder = this.holders.get(region);
    return holder?.epoch === epoch ? this.peers.get(holder.worker)?.heardMs : undefined;
  }

  /** Has the next `pump` tell everyone. */
  changed(): void {
    this.#changed = true;
  }

  pump(nowMs: number): void {
    const due = isNewPeriod(nowMs, this.#pulseMs, TIMES.heartbeatMs);
    if (!due && !this.#changed) return;
    if (due) [this.#pulse, this.#pulseMs] = [this.#pulse + 1, nowMs];
    const regions = this.#changed || this.#pulse % PULSES_PER_LIST === 1 ? this.#self.regions() : null;
    const [load, draining] = [this.#self.load(), this.#self.draining()];
    const gate = this.#self.gate?.(regions !== null) ?? null;
    const beat: Heartbeat = {
      kind: "beat",
      number: ++this.#number,
      pulse: this.#pulse,
      ms: nowMs,
      load,
      draining,
      regions,
      gate,
    };
    this.#changed = false;
    this.#note(this.#address, beat);
    this.#packets.post(EVERYONE, beat);
  }

  hear(from: string, beat: Heartbeat): void {
    if (from !== this.#address) {
      this.#note(from, beat);
      this.#compareClocks(from, beat);
    } else if (beat.pulse > this.#echoed) {
      this.#echoed = beat.pulse;
      this.#echoMs = this.#host.steady();
      this.#echoes++;
      for (const { address, heard } of this.peers.values()) {
        if (address !== this.#address && this.#echoes - heard > TIMES.silentHeartbeats) this.#lose(address);
      }
    }
  }

  /** The member has certainly ended, so no late beat brings it back. */
  bury(member: string): void {
    this.#ended.add(member);
    if (this.#ended.size > LIMITS.formerMembers) this.#ended.delete(this.#ended.values().next().value!);
    if (member !== this.#address) this.#lose(member);
  }

  /** A beat from the past may only have been slow, so of any two members it is the one behind that can tell. */
  #compareClocks(member: string, { ms = 0 }: Heartbeat): void {
    const aheadMs = ms - this.#host.now();
    if (aheadMs <= MOST_SKEW_MS || this.#host.steady() - this.#warnedMs < SKEW_WARNING_MS) return;
    this.#warnedMs = this.#host.steady();
    const details = { member: this.#address, other: member, aheadMs };
    this.#host.log("warn", "another member's clock is ahead of this one's: keep them in step, with NTP", details);
  }

  #note(address: string, { number, load, draining, regions, gate }: Heartbeat): void {
    if (this.#ended.has(address)) return;
    let peer = this.peers.get(address);
    if (!peer) {
      peer = { address, load, draining, regions: [], gate: null, number: 0, listed: 0, heard: 0, heardMs: 0 };
      this.peers.set(address, peer);
      this.#listWorkers();
      // A newcomer need not wait for the next list.
      if (address !== this.#address) this.changed();
    }
    const heardMs = this.#host.steady();
    if (number > peer.number && gate) peer.gate = { ...gate, watches: gate.watches ?? peer.gate?.watches ?? null };
    if (number > peer.number) Object.assign(peer, { number, load, draining, heard: this.#echoes, heardMs });
    if (!regions || number <= peer.listed) return;
    peer.listed = number;
    this.#hold(peer, regions);
  }

  /** A list may be long and come on every tick, so only what differs from the last one is changed. */
  #hold(peer: KnownMember, regions: NonNullable<Heartbeat["regions"]>): void {
    const { address: worker, regions: known } = peer;
    const { holders } = this;
    let kept = 0;
    // A worker keeps its regions in order, so those that it has let go are passed over on the way to the next one.
    for (const id of known) {
      if (id === regions[kept]?.[0]) known[kept++] = id;
      else if (holders.get(id)?.worker === worker && holders.delete(id)) this.version++;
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

  #lose(address: string): void {
    const peer = this.peers.get(address);
    if (peer) this.#hold(peer, []);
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
