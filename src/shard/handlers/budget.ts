import { LIMITS, TIMES } from "../../base/limits.ts";
import { fullNameOf, type HandlerStats } from "../../ports/probe.ts";
import type { Shard } from "../shard.ts";
import type { HandlerMonitor } from "./monitor.ts";

/** The part of a tick that a worker shares out. The rest is for the feed, the store and a gateway in the same process. */
const SHARED = 0.8;
/** Below this part of a tick, a shard is not to blame for a busy worker, which needs to give shards away instead. */
const LEAST_SHARE = 0.1;
/** A shard that runs past the end of the tick makes all others miss ticks, so that time counts this many times more. */
const OVERRUN_PENALTY = 7;
/** In tick lengths. One tick is charged less than it takes to be overloaded, since any stall of the process falls on some shard. */
const MOST_CHARGED = 20;
const OVERLOADED_AT = 50;
/** Even a shard that is not overloaded leaves game code for the next tick once that has taken this long. */
const LONGEST_RUN_MS = 200;
/** An overload ends when no work has had to wait for this long. */
const CALM_MS = 5000;
const LOG_EVERY_MS = 10_000;

/** The time that each shard may take in a tick. Those that need less than an equal part leave the rest to the others. */
export function fairShareMs(costsMs: readonly number[], tickMs: number): number {
  let leftMs = SHARED * tickMs;
  let shareMs = leftMs;
  for (const [index, costMs] of costsMs.toSorted((a, b) => a - b).entries()) {
    shareMs = leftMs / (costsMs.length - index);
    leftMs -= Math.min(costMs, shareMs);
  }
  return Math.max(shareMs, LEAST_SHARE * tickMs);
}

/**
 * Keeps one shard from taking the time of the others on its worker. A shard that keeps exceeding its share is overloaded.
 * It then runs only as much of the game code that can wait as its share pays for, and stops growing. If the rest of its
 * work is too much by itself, it also skips ticks.
 */
export class TickBudget {
  overloaded = false;
  /** What a tick takes, smoothed. */
  costMs = 0;
  readonly #shard: Shard;
  readonly #monitor: HandlerMonitor;
  readonly #tickMs: number;
  #shareMs: number;
  /** What it has been charged beyond its share. */
  #debtMs = 0;
  /** The time for game code that can wait: what this tick has, and what it has used. */
  #allowanceMs = 0;
  #usedMs = 0;
  /** What the rest of the last tick took. */
  #fixedMs = 0;
  /** By the monitor's clock. */
  #tickStartMs = 0;
  #phaseStartMs = 0;
  #phaseEndMs = Infinity;
  /** By the steady clock. */
  #waitedMs = 0;
  #loggedMs = 0;
  #mostEntities = Infinity;
  /** Since the debt began or was last logged: the time of each handler, and of all ticks. */
  readonly #tally = new Map<HandlerStats, number>();
  #talliedMs = 0;

  constructor(shard: Shard) {
    this.#shard = shard;
    this.#monitor = shard.context.monitor;
    this.#tickMs = shard.context.rules.catalog.tickMs;
    this.#shareMs = SHARED * this.#tickMs;
  }

  /** Whether it is overloaded, and has grown since that began. */
  get full(): boolean {
    return this.#shard.entities.size >= this.#mostEntities;
  }

  /** Call it once for each tick of the worker. Gives whether the shard should run that tick. */
  grant(shareMs: number, steadyMs: number): boolean {
    this.#shareMs = shareMs;
    this.#debtMs = Math.max(0, this.#debtMs - shareMs);
    // Commits and players cannot wait for long.
    const isDue = steadyMs - this.#shard.steadyMs >= TIMES.pollMs;
    if (!this.overloaded || !this.#isHeavy || this.#debtMs === 0 || isDue) return true;
    this.#waitedMs = steadyMs;
    return false;
  }

  beginTick(): void {
    this.#tickStartMs = this.#monitor.readClock();
    this.#monitor.tally = this.overloaded || this.#debtMs > 0 ? this.#tally : null;
    this.#usedMs = 0;
    if (!this.overloaded) this.#allowanceMs = Math.max(LONGEST_RUN_MS, this.#tickMs);
    // Its timers must go on, since they may be what despawns its entities.
    else if (this.#isHeavy) this.#allowanceMs = this.#shareMs / 2;
    else this.#allowanceMs = this.#shareMs - this.#fixedMs - this.#debtMs;
  }

  /** Begins some game code that can wait. It may use this part of the time that is left, so that later phases get some too. */
  beginPhase(part: number): void {
    this.#phaseStartMs = this.#monitor.readClock();
    this.#phaseEndMs = this.#phaseStartMs + part * (this.#allowanceMs - this.#usedMs);
  }

  /** Whether another handler may run in this phase. Once it gives false, it does so for the rest of the phase. */
  allows(): boolean {
    if (this.#monitor.lastReadMs < this.#phaseEndMs) return true;
    this.#waitedMs = this.#shard.steadyMs;
    return false;
  }

  endPhase(): void {
    this.#usedMs += this.#monitor.readClock() - this.#phaseStartMs;
    this.#phaseEndMs = Infinity;
  }

  endTick(): void {
    const tickMs = this.#tickMs;
    const { steadyMs } = this.#shard;
    const ms = this.#monitor.readClock() - this.#tickStartMs;
    if (this.#monitor.tally) this.#talliedMs += ms;
    else if (this.#talliedMs > 0) this.#clearTally();
    this.#monitor.tally = null;
    this.#fixedMs = ms - this.#usedMs;
    this.costMs += (Math.min(ms, tickMs) - this.costMs) / 8;
    this.#debtMs += Math.min(ms + OVERRUN_PENALTY * Math.max(0, ms - tickMs), MOST_CHARGED * tickMs);
    if (this.overloaded) {
      this.#debtMs = Math.min(this.#debtMs, OVERLOADED_AT * tickMs);
      if (steadyMs - this.#waitedMs >= CALM_MS) this.#endOverload();
      else if (steadyMs - this.#loggedMs >= LOG_EVERY_MS) this.#log();
    } else if (this.#debtMs >= OVERLOADED_AT * tickMs) this.#beginOverload();
  }

  get #isHeavy(): boolean {
    return this.#fixedMs > this.#shareMs / 2;
  }

  #beginOverload(): void {
    this.overloaded = true;
    this.#debtMs = 0;
    this.#waitedMs = this.#shard.steadyMs;
    this.#mostEntities = this.#shard.entities.size + LIMITS.overloadGrowth;
    this.#log();
  }

  #endOverload(): void {
    this.overloaded = false;
    this.#mostEntities = Infinity;
    this.#shard.context.host.log("info", "a region is no longer overloaded", { region: this.#shard.id });
  }

  #log(): void {
    const { context, id, entities, steadyMs } = this.#shard;
    const counts = new Map<string, number>();
    for (const { type } of entities.values()) counts.set(type.name, (counts.get(type.name) ?? 0) + 1);
    const [handler, ms] = largestOf(this.#tally);
    const [type, count] = largestOf(counts);
    const percent = Math.min(100, Math.round((100 * ms) / this.#talliedMs));
    const causes = [
      handler && `${fullNameOf(handler)} takes ${percent}% of its time`,
      type && `${count} of its ${entities.size} entities are of the type ${type}`,
    ];
    const message = `a region is overloaded, and is slowed down: ${causes.filter(Boolean).join(", and ")}`;
    context.host.log("warn", message, { region: id, type: handler?.type ?? type, handler: handler?.name });
    this.#loggedMs = steadyMs;
    this.#clearTally();
  }

  #clearTally(): void {
    this.#tally.clear();
    this.#talliedMs = 0;
  }
}

function largestOf<Key>(amounts: ReadonlyMap<Key, number>): readonly [Key | undefined, number] {
  let largest: readonly [Key | undefined, number] = [undefined, 0];
  for (const entry of amounts) if (entry[1] > largest[1]) largest = entry;
  return largest;
}
