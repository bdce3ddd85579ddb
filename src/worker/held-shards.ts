import { TIMES } from "../base/limits.ts";
import { inParallel } from "../base/parallel.ts";
import type { ScheduledTimer } from "../base/timer-queue.ts";
import type { MemberContext } from "../member/member.ts";
import { place, shed } from "../member/placement.ts";
import type { Heartbeat, Need } from "../protocol/cluster/membership.ts";
import { serviceShardNumber } from "../protocol/rows/services.ts";
import type { RegionContext } from "../region/context.ts";
import { regionLoader } from "../region/loader.ts";
import { Region } from "../region/region.ts";
import { type ServiceShard, serviceLoader } from "../services/shard.ts";
import type { ClaimResult, ShardLoader } from "../shard/ownership/claim.ts";
import { claim } from "../shard/ownership/claim.ts";
import { Shard } from "../shard/shard.ts";
import { markClosedInstances } from "./instances.ts";
import { sendPoseHistory } from "./pose-history.ts";

/** How long a shard with nobody near stays awake after it was last needed. */
const LINGER_MS = 2000;
/** How long a leaving shard waits for its held entities. Then a move is called off, and a drain discards them. */
const LEAVE_MS = 3000;
const BALANCE_MS = 1000;
/** Loads must be measured afresh before a worker that has given or been given shards gives any away. */
const SETTLE_MS = 8000;
const INSTANCE_CHECK_MS = 3000;

export type HeldShard = Region | ServiceShard;

/** A shard that is being claimed or released. */
interface Transition {
  /** Whether a player is near. */
  near: boolean;
  /** Another worker has passed the shard to this one meanwhile, which a claim that was begun earlier may not know. */
  passedOn: boolean;
  /** The shard, while its last commit has yet to land. */
  readonly releasing?: HeldShard;
}

/** The shards that one worker holds: how they are claimed, moved, put to sleep and lost. */
export class HeldShards {
  readonly shards = new Map<string, HeldShard>();
  draining = false;
  readonly #member: MemberContext;
  readonly #context: RegionContext;
  readonly #transitions = new Map<string, Transition>();
  readonly #leaving = new Map<HeldShard, { readonly to: string | undefined; sinceMs: number }>();
  #balancing: ScheduledTimer | undefined;

  constructor(member: MemberContext, context: RegionContext) {
    this.#member = member;
    this.#context = context;
    this.#balanceAfter(0);
    member.timers.every(INSTANCE_CHECK_MS, () => markClosedInstances(member, this.regions()));
  }

  get empty(): boolean {
    return this.shards.size + this.#transitions.size === 0;
  }

  /** The shards that have not been released, and those whose release has yet to land. */
  unreleased(): HeldShard[] {
    return [...this.open(), ...[...this.#transitions.values()].flatMap(({ releasing }) => releasing ?? [])];
  }

  /** The shards that have been neither released nor abandoned. */
  open(): HeldShard[] {
    return [...this.shards.values()].filter(({ ownership }) => ownership.phase !== "closed");
  }

  /** The open shards that are regions. */
  regions(): Region[] {
    return this.open().filter((shard) => shard instanceof Region);
  }

  get(id: string): HeldShard | undefined {
    const shard = this.shards.get(id);
    return shard?.ownership.phase === "closed" ? undefined : shard;
  }

  /** Claims the shards that a member needs, or passes the request to the worker that should answer it. */
  need({ regions, near, forwarded }: Need): void {
    const { membership, address, rules, host } = this.#member;
    for (const id of regions) {
      const [shard, transition] = [this.shards.get(id), this.#transitions.get(id)];
      const holder = membership.holders.get(id)?.worker;
      if (shard) shard[near ? "nearMs" : "busyMs"] = host.steady();
      else if (transition) {
        transition.near ||= near;
        transition.passedOn ||= forwarded;
      } else if (forwarded) this.#claim(id, near, true);
      else if (holder && holder !== address) this.#forward(holder, id, near);
      else if (this.draining) this.#forward(place(rules.atlas, membership, id), id, near);
      else this.#claim(id, near, false);
    }
  }

  /** Abandons the shards that another worker holds at a later epoch. */
  heard({ regions }: Heartbeat): void {
    for (const [id, epoch] of regions ?? []) {
      const ownership = this.shards.get(id)?.ownership;
      if (ownership && epoch > ownership.record.epoch) ownership.abandon();
    }
  }

  /** Called after each tick. */
  maintain(steadyMs: number): void {
    for (const shard of this.shards.values()) {
      const { ownership } = shard;
      if (this.draining && ownership.phase === "open") this.#leave(shard, undefined);
      if (ownership.phase === "leaving") this.#continueLeaving(shard, steadyMs);
      else if (ownership.phase === "open") this.#sleepIfIdle(shard, steadyMs);
      if (ownership.phase !== "closed") continue;
      this.shards.delete(shard.id);
      this.#leaving.delete(shard);
      this.#member.membership.changed();
    }
  }

  #sleepIfIdle(shard: HeldShard, steadyMs: number): void {
    if (shard.running || steadyMs - shard.busyMs < LINGER_MS || !shard.ownership.canRelease || !shard.quiet) return;
    if (shard.nextWakeMs() - shard.nowMs > 2 * TIMES.wakeAheadMs) this.#release(shard, undefined);
    else shard.busyMs = steadyMs;
  }

  #claim(id: string, near: boolean, forwarded: boolean): void {
    const { membership, host } = this.#member;
    if (this.draining) return;
    const transition: Transition = { near, passedOn: false };
    this.#transitions.set(id, transition);
    const done = (result: ClaimResult<HeldShard>): void => {
      this.#transitions.delete(id);
      if (result instanceof Shard) {
        if (transition.near) result.nearMs = host.steady();
        if (forwarded) this.#balanceAfter(SETTLE_MS);
        this.shards.set(id, result);
        membership.changed();
      } else if (transition.passedOn) this.#claim(id, transition.near, true);
      else if (result !== null && !forwarded) this.#forward(result, id, transition.near);
    };
    claim(this.#context, id, this.#loaderOf(id), (worker) => membership.isAlive(worker), done);
  }

  /** The last holder may have hung, so the quarantine is read afresh. That begins now, beside the claim's first read. */
  #loaderOf(id: string): ShardLoader<HeldShard> {
    const loader = (serviceShardNumber(id) === null ? regionLoader : serviceLoader)(this.#context, id);
    const refreshed = this.#member.quarantine.startRefresh();
    return { ...loader, prepare: (done) => inParallel([refreshed, (finish) => loader.prepare(finish)], done) };
  }

  #forward(worker: string | undefined, id: string, near: boolean): void {
    if (worker) this.#member.packets.post(worker, { kind: "need", regions: [id], near, forwarded: true });
  }

  #leave(shard: HeldShard, to: string | undefined): void {
    shard.ownership.beginLeaving();
    this.#leaving.set(shard, { to, sinceMs: this.#member.host.steady() });
  }

  #continueLeaving(shard: HeldShard, steadyMs: number): void {
    const { rules, membership, store } = this.#member;
    const { ownership, arrivals } = shard;
    const leaving = this.#leaving.get(shard)!;
    // A hold cannot end while the store is down, and discarding it would undo play that may yet be saved.
    if (this.draining && store.outage.on) leaving.sinceMs = steadyMs;
    const isLate = steadyMs - leaving.sinceMs >= LEAVE_MS;
    // A move is called off in an outage, since a released shard stands still until the store has given it out again.
    if (!this.draining && (isLate || store.outage.on)) {
      ownership.stopLeaving();
      this.#leaving.delete(shard);
      return;
    }
    for (const hold of arrivals.holds.values()) {
      if (isLate) arrivals.discard(hold);
      else arrivals.hurry(hold);
    }
    if (ownership.canRelease) this.#release(shard, leaving.to ?? place(rules.atlas, membership, shard.id));
  }

  #release(shard: HeldShard, to: string | undefined): void {
    const { id, running } = shard;
    const heir = running || !shard.quiet ? to : undefined;
    const transition: Transition = { near: running, passedOn: false, releasing: shard };
    this.#transitions.set(id, transition);
    if (heir && shard instanceof Region) sendPoseHistory(this.#member.packets, shard, heir);
    shard.ownership.release(heir, () => {
      this.#transitions.delete(id);
      if (heir) {
        this.#member.host.count("region_moves");
        this.#forward(heir, id, transition.near);
      } else if (transition.near) this.#member.need(id, true);
    });
  }

  #balanceAfter(ms: number): void {
    this.#balancing?.cancel();
    this.#balancing = this.#member.timers.after(ms, () => this.#balanceAfter(this.#balance() ? SETTLE_MS : BALANCE_MS));
  }

  /** Gives whether it has begun to give shards away. */
  #balance(): boolean {
    const { rules, membership, address, store } = this.#member;
    if (this.draining || store.outage.on || this.#leaving.size > 0) return false;
    const movable = this.open().filter((shard) => shard.isInDemand && shard.age * rules.catalog.tickMs >= TIMES.pollMs);
    const plan = shed(rules.atlas, membership, address, movable);
    for (const id of plan?.regions ?? []) this.#leave(this.shards.get(id)!, plan!.to);
    return plan !== null;
  }
}
