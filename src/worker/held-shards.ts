import { TIMES } from "../base/limits.ts";
import type { MemberContext } from "../member/member.ts";
import { place, shed } from "../member/placement.ts";
import type { Heartbeat, Need } from "../protocol/cluster/membership.ts";
import { discard, hurry } from "../region/arrivals.ts";
import { claim } from "../region/claim.ts";
import { abandon, canRelease, isQuiet, release } from "../region/commits.ts";
import { Region } from "../region/region.ts";
import type { Site } from "../region/site.ts";
import { nextWakeMs } from "../region/timers.ts";
import { Alarms } from "./alarms.ts";
import { condemnClosed, Sweeper } from "./clean-up.ts";
import { Forgetting } from "./forgetting.ts";

/** How long a region with nobody near stays after its last message. */
const LINGER_MS = 2000;
/** How long a leaving region waits for its holds. Then a move is called off, and a drain lets them go. */
const LEAVE_MS = 3000;
const BALANCE_MS = 1000;
/** Loads must be measured afresh before a worker that has given or been given regions gives any. */
const SETTLE_MS = 8000;
const SWEEP_MS = 3000;

/** The regions that one worker holds: how they are claimed, moved, put to sleep and lost. */
export class Holdings {
  readonly regions = new Map<string, Region>();
  draining = false;
  readonly #member: MemberContext;
  readonly #site: Site;
  readonly #forgetting: Forgetting;
  readonly #alarms: Alarms;
  readonly #sweeper: Sweeper;
  /** Regions whose last commit has yet to land. */
  readonly #releasing = new Set<Region>();
  /** Regions that are being claimed or released, and whether a player is near. */
  readonly #changing = new Map<string, boolean>();
  /** Those among them that another worker has since passed on, which a claim that was begun earlier may not know. */
  readonly #urged = new Set<string>();
  readonly #leaving = new Map<Region, { readonly to: string | undefined; sinceMs: number }>();
  #balanceAtMs = 0;
  #sweptMs = 0;

  constructor(member: MemberContext, site: Site) {
    this.#member = member;
    this.#site = site;
    this.#forgetting = new Forgetting(member.host);
    this.#alarms = new Alarms(member);
    this.#sweeper = new Sweeper(member);
  }

  get empty(): boolean {
    return this.regions.size + this.#changing.size === 0;
  }

  unreleased(): Region[] {
    return [...new Set([...this.regions.values(), ...this.#releasing])].filter(
      (region) => region.phase !== "closed" || this.#releasing.has(region),
    );
  }

  open(id: string): Region | undefined {
    const region = this.regions.get(id);
    return region?.phase === "closed" ? undefined : region;
  }

  need({ regions, near, forwarded }: Need): void {
    const { membership, address, rules, host } = this.#member;
    for (const id of regions) {
      const region = this.regions.get(id);
      const holder = membership.holders.get(id)?.worker;
      if (region) region[near ? "nearMs" : "busyMs"] = host.steady();
      else if (this.#changing.has(id)) {
        this.#changing.set(id, near || this.#changing.get(id)!);
        if (forwarded) this.#urged.add(id);
      } else if (forwarded) this.#claim(id, near, true);
      else if (holder && holder !== address) this.#forward(holder, id, near);
      else if (this.draining) this.#forward(place(rules.atlas, membership, id), id, near);
      else this.#claim(id, near, false);
    }
  }

  heard({ regions }: Heartbeat): void {
    for (const [id, epoch] of regions ?? []) {
      const region = this.regions.get(id);
      if (region && epoch > region.record.epoch) abandon(region);
    }
  }

  /** After each tick. */
  tend(steadyMs: number): void {
    for (const region of this.regions.values()) {
      if (this.draining && region.phase === "open") this.#leave(region, undefined, steadyMs);
      const idle = !region.running && steadyMs - region.busyMs >= LINGER_MS;
      if (region.phase === "leaving") this.#tendLeaving(region, steadyMs);
      else if (region.phase === "open" && idle && canRelease(region) && isQuiet(region)) {
        if (nextWakeMs(region) - region.nowMs > 2 * TIMES.wakeAheadMs) this.#release(region, undefined);
        else region.busyMs = steadyMs;
      }
      if (region.phase !== "closed") continue;
      this.regions.delete(region.id);
      this.#leaving.delete(region);
      this.#member.membership.changed();
    }
    if (steadyMs >= this.#balanceAtMs) this.#balance(steadyMs);
    if (steadyMs - this.#sweptMs >= SWEEP_MS) this.#sweep(steadyMs);
    if (this.#leads) this.#alarms.pump(steadyMs);
  }

  #claim(id: string, near: boolean, forwarded: boolean): void {
    const { membership, host } = this.#member;
    if (this.draining) return;
    this.#changing.set(id, near);
    claim(
      this.#site,
      id,
      (worker) => membership.isAlive(worker),
      (got) => {
        const nearNow = this.#changing.get(id)!;
        this.#changing.delete(id);
        const urged = this.#urged.delete(id);
        if (urged && !(got instanceof Region)) this.#claim(id, nearNow, true);
        else if (typeof got === "string" && !forwarded) this.#forward(got, id, nearNow);
        if (!(got instanceof Region)) return;
        if (nearNow) got.nearMs = host.steady();
        if (forwarded) this.#balanceAtMs = host.steady() + SETTLE_MS;
        this.regions.set(id, got);
        membership.changed();
      },
    );
  }

  #forward(worker: string | undefined, id: string, near: boolean): void {
    if (worker) this.#member.packets.post(worker, { kind: "need", regions: [id], near, forwarded: true });
  }

  #leave(region: Region, to: string | undefined, steadyMs: number): void {
    region.phase = "leaving";
    this.#leaving.set(region, { to, sinceMs: steadyMs });
  }

  #tendLeaving(region: Region, steadyMs: number): void {
    const { rules, membership } = this.#member;
    const { outage } = this.#member.store;
    const leaving = this.#leaving.get(region)!;
    // A hold cannot end while the store is down, and letting it go would undo play that may yet be saved.
    if (this.draining && outage.on) leaving.sinceMs = steadyMs;
    const { to, sinceMs } = leaving;
    const late = steadyMs - sinceMs >= LEAVE_MS;
    // A released region stands still until the store has taken it and given it out again.
    if (!this.draining && (late || outage.on)) {
      region.phase = "open";
      // It has taken no rows meanwhile.
      region.fetching = true;
      this.#leaving.delete(region);
      return;
    }
    for (const hold of region.holds.values()) {
      if (late) discard(region, hold);
      else hurry(region, hold);
    }
    if (canRelease(region)) this.#release(region, to ?? place(rules.atlas, membership, region.id));
  }

  #release(region: Region, to: string | undefined): void {
    const { id, running } = region;
    const heir = running || !isQuiet(region) ? to : undefined;
    this.#changing.set(id, false);
    this.#releasing.add(region);
    release(region, heir, () => {
      this.#releasing.delete(region);
      const near = running || this.#changing.get(id)!;
      this.#changing.delete(id);
      this.#urged.delete(id);
      if (heir) {
        this.#member.host.count("region_moves");
        this.#forward(heir, id, near);
      } else if (near) this.#member.need(id, true);
    });
  }

  #balance(steadyMs: number): void {
    const { rules, membership, address } = this.#member;
    const { outage } = this.#member.store;
    this.#balanceAtMs = steadyMs + BALANCE_MS;
    if (this.draining || outage.on || this.#leaving.size > 0) return;
    const { tickMs } = rules.catalog;
    // A move begins a region's wait for sleep anew, so one that nobody asks for any more stays where it is.
    const wanted = ({ playerCount, nearMs }: Region): boolean =>
      playerCount > 0 || steadyMs - nearMs < 2 * TIMES.pollMs;
    const settled = [...this.regions.values()].filter(
      (region) => wanted(region) && region.age * tickMs >= TIMES.pollMs,
    );
    const plan = shed(rules.atlas, membership, address, settled);
    if (!plan) return;
    for (const id of plan.regions) this.#leave(this.regions.get(id)!, plan.to, steadyMs);
    this.#balanceAtMs = steadyMs + SETTLE_MS;
  }

  /** Whether this is the worker that sees to what belongs to no region. */
  get #leads(): boolean {
    const { membership, address } = this.#member;
    return !this.draining && membership.workers.find((worker) => !membership.peers.get(worker)!.draining) === address;
  }

  #sweep(steadyMs: number): void {
    this.#sweptMs = steadyMs;
    condemnClosed(this.#member, this.regions.values());
    if (!this.#leads) return;
    this.#sweeper.sweep();
    this.#forgetting.pump(steadyMs);
  }
}
