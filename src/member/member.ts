import { type Id, idMint } from "../base/ids.ts";
import { TIMES } from "../base/limits.ts";
import { TimerQueue } from "../base/timer-queue.ts";
import { forkRules, type Rules } from "../game/rules.ts";
import { EVERYONE } from "../ports/bus.ts";
import type { Enrolment, Host } from "../ports/host.ts";
import { StoreClient } from "../ports/store-client.ts";
import type { Look, Survey } from "../protocol/cluster/inspection.ts";
import type { Message, Packet } from "../protocol/cluster/packet.ts";
import { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import { Capacities } from "./capacities.ts";
import { Grids } from "./grids.ts";
import { Membership, type Self } from "./membership.ts";
import { place } from "./placement.ts";
import { Presence } from "./presence.ts";
import { Terrains } from "./terrains.ts";
import { ZoneSets } from "./zone-sets.ts";

/** What makes a node a gateway or a worker. */
export interface Role extends Self {
  handle(from: string, message: Message): void;
  gauges(): Record<string, number>;
  survey?(look: Look): Survey;
}

/** A member's place in the cluster: its address, its roster and its mail, and its way to the store. */
export class MemberContext {
  readonly address: string;
  readonly rules: Rules;
  /** Whatever one of its callbacks posts is sent when that returns. */
  readonly host: Host;
  readonly packets: PacketWriter;
  readonly membership: Membership;
  readonly zoneSets: ZoneSets;
  readonly grids: Grids;
  readonly terrains: Terrains;
  readonly venues: Capacities;
  readonly listings: Presence;
  readonly mint: (prefix: string) => Id;
  readonly timers: TimerQueue;
  readonly store: StoreClient;
  readonly #role: Role;
  /** By worker, for regions that a player is not near and is near. */
  readonly #needs = [new Map<string, string[]>(), new Map<string, string[]>()] as const;
  readonly #askedMs = new Map<string, number>();

  constructor(rules: Rules, host: Host, prefix: "g" | "w", { number, deadBelow }: Enrolment, role: Role) {
    this.address = `${prefix}${number}`;
    this.rules = forkRules(rules);
    this.host = this.#wrap(host);
    this.timers = new TimerQueue(() => host.steady());
    this.store = new StoreClient(this.host, this.timers);
    this.packets = new PacketWriter(host, this.address, rules.digest, (packet) => this.receive(packet));
    this.membership = new Membership(host, this.packets, this.address, deadBelow, role);
    this.mint = idMint(number, () => host.secret());
    this.zoneSets = new ZoneSets(this.rules, this.host, this.packets);
    this.grids = new Grids(this.rules.atlas, this.host, (space) => this.zoneSets.regrid(space));
    this.terrains = new Terrains(this.host, this.packets, prefix === "w" ? this.mint : null);
    this.venues = new Capacities(this.rules, this.host, this.mint);
    this.listings = new Presence(this.host, this.packets, this.membership, this.address);
    this.#role = role;
  }

  receive(packet: unknown): void {
    const { from, digest, messages } = packet as Packet;
    if (digest !== this.rules.digest) return;
    for (const message of messages) {
      if (message.kind === "gone") this.membership.bury(message.member);
      else if (message.kind === "beat") this.membership.hear(from, message);
      else if (message.kind === "listings") this.listings.hear(from, message);
      else if (message.kind === "look") this.#show(from, message);
      else if (message.kind === "zones" && from !== this.address) this.zoneSets.changed(message.space);
      else if (message.kind === "terrain" && from !== this.address) this.terrains.changed(message.space, message.plots);
      this.#role.handle(from, message);
    }
    this.flush();
  }

  /** Tells everyone that a member, which may be this one, has ended. */
  bury(member: string): void {
    this.membership.bury(member);
    this.packets.post(EVERYONE, { kind: "gone", member });
    this.packets.flush();
  }

  /** Asks for a region to be held, or to go on running. */
  need(region: string, near: boolean): void {
    const worker = this.membership.holders.get(region)?.worker ?? place(this.rules.atlas, this.membership, region);
    if (worker === undefined) return;
    const needs = this.#needs[near ? 1 : 0];
    const regions = needs.get(worker);
    if (regions) regions.push(region);
    else needs.set(worker, [region]);
  }

  /** As `need`, for a region with no holder. It may be called on every tick. */
  summon(region: string, near: boolean): void {
    if (this.#askedMs.has(region)) return;
    this.#askedMs.set(region, this.host.steady());
    this.need(region, near);
  }

  /** Gives the time of the next beat. */
  pump(nowMs: number, steadyMs: number): number {
    for (const [region, ms] of this.#askedMs) if (steadyMs - ms >= TIMES.retryMs) this.#askedMs.delete(region);
    this.timers.runDue();
    this.zoneSets.pump(steadyMs);
    this.grids.pump(steadyMs);
    this.terrains.pump(steadyMs);
    this.listings.pump(steadyMs);
    this.membership.pump(nowMs);
    return (Math.floor(nowMs / TIMES.heartbeatMs) + 1) * TIMES.heartbeatMs;
  }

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

  #show(to: string, look: Look): void {
    const member = { address: this.address, draining: this.#role.draining(), gauges: this.#role.gauges() };
    const survey = this.#role.survey?.(look) ?? null;
    this.packets.post(to, { kind: "sight", member, peers: [...this.membership.peers.keys()], survey });
  }

  #wrap(host: Host): Host {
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
      random: () => host.random(),
      secret: () => host.secret(),
      hash: (text) => host.hash(text),
      send: (to, packet) => host.send(to, packet),
      read: (keys, done) => host.read(keys, then(done)),
      list: (indexKeys, done) => host.list(indexKeys, then(done)),
      range: (range, done) => host.range(range, then(done)),
      commit: (changes, done) => host.commit(changes, then(done)),
      run: (work, deadlineMs, done, late) => host.run(work, deadlineMs, then(done), late),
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
