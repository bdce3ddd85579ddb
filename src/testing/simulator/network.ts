import type { Random } from "../../base/random.ts";
import { EVERYONE } from "../../ports/bus.ts";
import { decode, encode } from "../../ports/encoding.ts";
import type { Timeline } from "./timeline.ts";

/** The faults that apply to each packet. The shares are from 0 to 1. */
export interface NetworkFaults {
  readonly loss: number;
  readonly duplication: number;
  /** The most that is added to the delay, which lets packets overtake each other. */
  readonly jitterMs: number;
  /** The share that is held back for seconds. */
  readonly stragglers: number;
}

export const NO_FAULTS: NetworkFaults = { loss: 0, duplication: 0, jitterMs: 0, stragglers: 0 };
const STRAGGLE_MS = 6000;

/** The simulated bus. */
export class Network {
  faults = NO_FAULTS;
  /** A packet is lost if any of these says so. */
  readonly cuts = new Set<(from: string, to: string, packet: unknown) => boolean>();
  /**
   * Each function returns an extra delay for a link. Jitter reorders packets, which soon resets a feed. A lagging link
   * keeps their order, so the receiver accepts old data.
   */
  readonly lags = new Set<(from: string, to: string) => number>();
  readonly listeners = new Map<string, (packet: unknown) => void>();
  readonly #timeline: Timeline;
  readonly #random: Random;
  readonly #delayMs: number;
  /** For each link that has lagged, until when it holds its last packet. */
  readonly #backlogs = new Map<string, number>();

  constructor(timeline: Timeline, random: Random, delayMs: number) {
    this.#timeline = timeline;
    this.#random = random;
    this.#delayMs = delayMs;
  }

  send(from: string, to: string, packet: unknown): void {
    // The packet's receivers share one copy, as receivers in one process do.
    const copy = decode(encode(packet));
    const { loss, duplication } = this.faults;
    for (const address of to === EVERYONE ? this.listeners.keys() : [to]) {
      if (this.#random() < loss || [...this.cuts].some((cut) => cut(from, address, packet))) continue;
      const leavesMs = this.#leavesAt(from, address);
      this.#carry(address, copy, leavesMs);
      if (this.#random() < duplication) this.#carry(address, copy, leavesMs);
    }
  }

  #leavesAt(from: string, to: string): number {
    const { now } = this.#timeline;
    if (this.lags.size + this.#backlogs.size === 0) return now;
    const link = `${from} ${to}`;
    const ms = Math.max(now, this.#backlogs.get(link) ?? 0, ...Array.from(this.lags, (lag) => now + lag(from, to)));
    if (ms > now) this.#backlogs.set(link, ms);
    else this.#backlogs.delete(link);
    return ms;
  }

  #carry(address: string, packet: unknown, leavesMs: number): void {
    const { jitterMs, stragglers } = this.faults;
    const most = this.#random() < stragglers ? STRAGGLE_MS : jitterMs;
    const ms = leavesMs - this.#timeline.now + this.#delayMs + this.#random() * most;
    this.#timeline.after(ms, () => this.listeners.get(address)?.(packet));
  }
}
