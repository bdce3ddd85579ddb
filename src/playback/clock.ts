import { clamp } from "../geometry/shapes.ts";

/** Others are shown this far in the past, so that there is nearly always a later pose to move towards. */
const DELAY_TICKS = 2;
const MAX_LEAD_TICKS = 20;

/** The client's idea of the server's time, from the frames that it gets. */
export class Clock {
  readonly #tickMs: number;
  /** The tick whose frame would arrive at local time 0. */
  #offset = Number.NaN;
  #shown = Number.NEGATIVE_INFINITY;
  #lead = 1;

  constructor(tickRate: number) {
    this.#tickMs = 1000 / tickRate;
  }

  heard(tick: number, nowMs: number): void {
    const error = tick - nowMs / this.#tickMs - this.#offset;
    if (Math.abs(error) < 20) {
      // An early frame shows the path's true length, and a late one only a passing delay.
      this.#offset += error * (error > 0 ? 0.2 : 0.02);
    } else {
      this.#offset = tick - nowMs / this.#tickMs;
      this.#shown = Number.NEGATIVE_INFINITY;
    }
  }

  /** Takes the server's word on how many ticks early a command came. Lateness is mended faster than earliness. */
  confirmed(earlyTicks: number): void {
    this.#lead = clamp(this.#lead - clamp(earlyTicks, -2, 2) * (earlyTicks < 0 ? 0.25 : 0.1), 0, MAX_LEAD_TICKS);
  }

  /** The first tick that a command sent now can reach. */
  commandTick(nowMs: number): number {
    return Math.ceil(nowMs / this.#tickMs + this.#offset + this.#lead);
  }

  /** Never goes back. */
  shownTick(nowMs: number): number {
    this.#shown = Math.max(this.#shown, nowMs / this.#tickMs + this.#offset - DELAY_TICKS);
    return this.#shown;
  }
}
