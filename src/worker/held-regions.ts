import { TIMES } from "../base/limits.ts";
import type { ScheduledTimer } from "../base/timer-queue.ts";
import type { MemberContext } from "../member/member.ts";
import { place, shed } from "../member/placement.ts";
import type { Heartbeat, Need } from "../protocol/cluster/membership.ts";
import type { RegionContext } from "../region/context.ts";
import { regionLoader } from "../region/loader.ts";
import { Region } from "../region/region.ts";
import type { ClaimResult, ShardLoader } from "../shard/ownership/claim.ts";
import { claim } from "../shard/ownership/claim.ts";
import { markClosedInstances } from "./instances.ts";

/** How long a region with nobody near stays awake after it was last needed. */
const LINGER_MS = 2000;
/** How long a leaving region waits for its held entities. Then a move is called off, and a drain discards them. */
const LEAVE_MS = 3000;
const BALANCE_MS = 1000;
/** Loads must be measured afresh before a worker that has given or been given regions gives any away. */
const SETTLE_MS = 8000;
const INSTANCE_CHECK_MS = 3000;

/** A region that is being claimed or released. */
interface Transition {
  /** Whether a player is near. */
  near: boolean;
  /** Another worker has passed the region to this one meanwhile, which a claim that was begun earlier may not know. */
  passedOn: boolean;
  /** The region, while its last commit has yet to land. */
  readonly releasing?: Region;
}

/** The regions that one worker holds: how they are claimed, moved, put to sleep and lost. */
export class HeldRegions {
  readonly regions = new Map<string, Region>();
  draining = false;
  readonly #member: MemberContext;
  readonly #context: RegionContext;
  readonly #transitions = new Map<string, Transition>();
  readonly #leaving = new Map<Region, { readonly to: string | undefined; sinceMs: number }>();
  #balancing: ScheduledTimer | undefined;

  constructor(member: MemberContext, context: RegionContext) {
    this.#member = member;
    this.#context = context;
    this.#balanceAfter(0);
    member.timers.every(INSTANCE_CHECK_MS, () => markClosedInstances(member, this.regions.values()));
  }

  get empty(): boolean {
    return this.regions.size + this.#transitions.size === 0;
  }

  /** The regions that have not been released, and those whose release has yet to land. */
  unreleased(): Region[] {
    return [...this.open(), ...[...this.#transitions.values()].flatMap(({ releasing }) => releasing ?? [])];
  }

  /** The regions that have been neither released nor abandoned. */
  open(): Region[] {
    return [...this.regions.values()].filter(({ ownership }) => ownership.phase !== "closed");
  }

  get(id: string): Region | undefined {
    const region = this.regions.get(id);
    return region?.ownership.phase === "closed" ? undefined : region;
  }

  /** Claims the regions that a member needs, or passes the request to the worker that should answer it. */
  need({ regions, near, forwarded }: Need): void {
    const { membership, address, rules, host } = this.#member;
    for (const id of regions) {
      const [region, transition] = [this.regions.get(id), this.#transitions.get(id)];
      const holder = membership.holders.get(id)?.worker;
      if (region) region[near ? "nearMs" : "busyMs"] = host.steady();
      else if (transition) {
        transition.near ||= near;
        transition.passedOn ||= forwarded;
      } else if (forwarded) this.#claim(id, near, true);
      else if (holder && holder !== address) this.#forward(holder, id, near);
      else if (this.draining) this.#forward(place(rules.atlas, membership, id), id, near);
      else this.#claim(id, near, false);
    }
  }

  /** Abandons the regions that another worker holds at a later epoch. */
  heard({ regions }: Heartbeat): void {
    for (const [id, epoch] of regions ?? []) {
      const ownership = this.regions.get(id)?.ownership;
      if (ownership && epoch > ownership.record.epoch) ownership.abandon();
    }
  }

  /** Called after each tick. */
  maintain(steadyMs: number): void {
    for (const region of this.regions.values()) {
      const { ownership } = region;
      if (this.draining && ownership.phase === "open") this.#leave(region, undefined);
      if (ownership.phase === "leaving") this.#continueLeaving(region, steadyMs);
      else if (ownership.phase === "open") this.#sleepIfIdle(region, steadyMs);
      if (ownership.phase !== "closed") continue;
      this.regions.delete(region.id);
      this.#leaving.delete(region);
      this.#member.membership.changed();
    }
  }

  #sleepIfIdle(region: Region, steadyMs: number): void {
    if (region.running || steadyMs - region.busyMs < LINGER_MS || !region.ownership.canRelease || !region.quiet) return;
    if (region.timers.nextWakeMs() - region.nowMs > 2 * TIMES.wakeAheadMs) this.#release(region, undefined);
    else region.busyMs = steadyMs;
  }

  #claim(id: string, near: boolean, forwarded: boolean): void {
    const { membership, host } = this.#member;
    if (this.draining) return;
    const transition: Transition = { near, passedOn: false };
    this.#transitions.set(id, transition);
    const done = (result: ClaimResult<Region>): void => {
      this.#transitions.delete(id);
      if (result instanceof Region) {
        if (transition.near) result.nearMs = host.steady();
        if (forwarded) this.#balanceAfter(SETTLE_MS);
        this.regions.set(id, result);
        membership.changed();
      } else if (transition.passedOn) this.#claim(id, transition.near, true);
      else if (result !== null && !forwarded) this.#forward(result, id, transition.near);
    };
    claim(this.#context, id, this.#loaderOf(id), (worker) => membership.isAlive(worker), done);
  }

  /** The last holder may have hung, so the quarantine is read afresh. That begins now, beside the claim's first read. */
  #loaderOf(id: string): ShardLoader<Region> {
    const loader = regionLoader(this.#context, id);
    let [waiting, prepared] = [2, (): void => {}];
    const arrive = (): void => {
      if (--waiting === 0) prepared();
    };
    this.#member.quarantine.refresh(arrive);
    return {
      ...loader,
      prepare(done): void {
        prepared = done;
        loader.prepare(arrive);
      },
    };
  }

  #forward(worker: string | undefined, id: string, near: boolean): void {
    if (worker) this.#member.packets.post(worker, { kind: "need", regions: [id], near, forwarded: true });
  }

  #leave(region: Region, to: string | undefined): void {
    region.ownership.beginLeaving();
    this.#leaving.set(region, { to, sinceMs: this.#member.host.steady() });
  }

  #continueLeaving(region: Region, steadyMs: number): void {
    const { rules, membership, store } = this.#member;
    const { ownership, arrivals } = region;
    const leaving = this.#leaving.get(region)!;
    // A hold cannot end while the store is down, and discarding it would undo play that may yet be saved.
    if (this.draining && store.outage.on) leaving.sinceMs = steadyMs;
    const isLate = steadyMs - leaving.sinceMs >= LEAVE_MS;
    // A move is called off in an outage, since a released region stands still until the store has given it out again.
    if (!this.draining && (isLate || store.outage.on)) {
      ownership.stopLeaving();
      this.#leaving.delete(region);
      return;
    }
    for (const hold of arrivals.holds.values()) {
      if (isLate) arrivals.discard(hold);
      else arrivals.hurry(hold);
    }
    if (ownership.canRelease) this.#release(region, leaving.to ?? place(rules.atlas, membership, region.id));
  }

  #release(region: Region, to: string | undefined): void {
    const { id, running } = region;
    const heir = running || !region.quiet ? to : undefined;
    const transition: Transition = { near: running, passedOn: false, releasing: region };
    this.#transitions.set(id, transition);
    region.ownership.release(heir, () => {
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

  /** Gives whether it has begun to give regions away. */
  #balance(): boolean {
    const { rules, membership, address, store, host } = this.#member;
    if (this.draining || store.outage.on || this.#leaving.size > 0) return false;
    // A move begins a region's wait for sleep anew, so a region that nobody asks for any more stays where it is.
    const isWanted = ({ players, nearMs }: Region): boolean =>
      players.size > 0 || host.steady() - nearMs < 2 * TIMES.pollMs;
    const movable = this.open().filter(
      (region) => isWanted(region) && region.age * rules.catalog.tickMs >= TIMES.pollMs,
    );
    const plan = shed(rules.atlas, membership, address, movable);
    for (const id of plan?.regions ?? []) this.#leave(this.regions.get(id)!, plan!.to);
    return plan !== null;
  }
}
