import type { Random } from "../base/random.ts";
import { EVERYONE } from "../ports/bus.ts";
import { decode, encode } from "../ports/encoding.ts";
import type { Timeline } from "./timeline.ts";

/** What befalls each packet. The shares are from 0 to 1. */
export interface Weather {
  readonly loss: number;
  readonly duplication: number;
  /** The most that is added to the delay, which lets packets overtake each other. */
  readonly jitterMs: number;
  /** The share that is held back for seconds. */
  readonly stragglers: number;
}

export const CALM: Weather = { loss: 0, duplication: 0, jitterMs: 0, stragglers: 0 };
const STRAGGLE_MS = 6000;

/** The simulated bus. */
export class Network {
  weather = CALM;
  /** A packet is lost if any of these says so. */
  readonly cuts = new Set<(from: string, to: string, packet: unknown) => boolean>();
  readonly listeners = new Map<string, (packet: unknown) => void>();
  readonly #timeline: Timeline;
  readonly #random: Random;
  readonly #delayMs: number;

  constructor(timeline: Timeline, random: Random, delayMs: number) {
    this.#timeline = timeline;
    this.#random = random;
    this.#delayMs = delayMs;
  }

  send(from: string, to: string, packet: unknown): void {
    // Its listeners share one copy, as those in one process do.
    const copy = decode(encode(packet));
    const { loss, duplication } = this.weather;
    for (const address of to === EVERYONE ? this.listeners.keys() : [to]) {
      if (this.#random() < loss || [...this.cuts].some((cut) => cut(from, address, packet))) continue;
      this.#carry(address, copy);
      if (this.#random() < duplication) this.#carry(address, copy);
    }
  }

  #carry(address: string, packet: unknown): void {
    const { jitterMs, stragglers } = this.weather;
    const most = this.#random() < stragglers ? STRAGGLE_MS : jitterMs;
    this.#timeline.after(this.#delayMs + this.#random() * most, () => this.listeners.get(address)?.(packet));
  }
}
