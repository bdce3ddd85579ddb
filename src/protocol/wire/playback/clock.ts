import { CLIENT_TIMES } from "../../../base/limits.ts";
import { clamp } from "../../../geometry/shapes.ts";

/** Others are shown at least this far in the past, so that there is a later pose to move towards. */
const DELAY_TICKS = 1.25;
const LONGEST_DELAY_MS = 500;
const LONGEST_LEAD_MS = 1000;
/** A frame that is off by more than this says that a clock has been set, or that the page has slept. */
const RESYNC_MS = 1000;
/** Frames that a stall has held up come all at once, so a clock has been set back only if they stay late for this long. */
const DOUBT_MS = 500;
/** Time on screen runs at most this much faster or slower while it is being adjusted. */
const SLEW = 0.1;
/** A late frame is forgotten by the tick, since not each brings a frame. A long silence shows nothing, and counts as this many. */
const LONGEST_FADE_TICKS = 4;

/** A time that follows its target without a visible jump, and never goes back. */
class Dial {
  #shiftMs = Number.NaN;
  #nowMs = 0;

  read(nowMs: number, shiftMs: number): number {
    const most = Math.max(0, nowMs - this.#nowMs) * SLEW;
    const gap = shiftMs - this.#shiftMs;
    this.#shiftMs = Math.abs(gap) < RESYNC_MS ? this.#shiftMs + clamp(gap, -most, most) : shiftMs;
    this.#nowMs = Math.max(nowMs, this.#nowMs);
    return nowMs + this.#shiftMs;
  }
}

/** The client's idea of the server's time: behind it for showing others, and ahead of it for its own commands. */
export class Clock {
  readonly tickMs: number;
  /** What `shownTick` last gave. Null for a client that does not draw. */
  lastShownTick: number | null = null;
  readonly #present = new Dial();
  readonly #shown = new Dial();
  readonly #ahead = new Dial();
  #newest = 0;
  /** Added to the local time, these give the time of the frame that would come now, and that at which a command would arrive. */
  #downMs = Number.NaN;
  #upMs = Number.NaN;
  /** How late frames have lately been, and how much the way up varies. */
  #lateMs = 10;
  #spreadMs = 8;
  #samples = 0;
  #lateSinceMs = Infinity;

  constructor(tickRate: number) {
    this.tickMs = 1000 / tickRate;
  }

  get roundTripMs(): number {
    return clamp(this.#upMs - this.#downMs || 0, 0, LONGEST_LEAD_MS);
  }

  get delayMs(): number {
    return DELAY_TICKS * this.tickMs + this.#lateMs;
  }

  heard(tick: number, nowMs: number): void {
    const error = tick * this.tickMs - nowMs - this.#downMs;
    const late = error <= -RESYNC_MS;
    this.#lateSinceMs = late ? Math.min(this.#lateSinceMs, nowMs) : Infinity;
    // What has already come by a faster way says nothing of the time.
    if (late ? nowMs - this.#lateSinceMs < DOUBT_MS : tick <= this.#newest) return;
    const fading = 0.99 ** clamp(tick - this.#newest, 1, LONGEST_FADE_TICKS);
    this.#newest = tick;
    if (Math.abs(error) < RESYNC_MS) {
      // An early frame shows the path's true length, and a late one only a passing delay.
      this.#downMs += error * (error > 0 ? 0.2 : 0.01);
      this.#lateMs = clamp(-error, this.#lateMs * fading, LONGEST_DELAY_MS);
    } else {
      this.#upMs += error || 0;
      this.#downMs = tick * this.tickMs - nowMs;
    }
  }

  /** Something that was sent at this local time got there at that time of the server's. */
  arrived(sentMs: number, serverMs: number): void {
    const error = serverMs - sentMs - this.#upMs;
    const weight = Math.max(0.1, 1 / ++this.#samples);
    if (!(error > -RESYNC_MS)) {
      this.#upMs = serverMs - sentMs;
      return;
    }
    // That was a stall. A clock that has been set forward shows in the frames.
    if (error >= RESYNC_MS) return;
    // One packet that had to be sent twice should not cost a long lead.
    const tamed = Math.min(error, 4 * this.#spreadMs + this.tickMs);
    this.#upMs += tamed * weight;
    this.#spreadMs += (Math.abs(tamed) - this.#spreadMs) * (Math.abs(tamed) > this.#spreadMs ? 0.2 : 0.05);
  }

  /** The moment that the player's own entity is shown at. The tick that ends it is the first that a command can reach. */
  aheadTick(nowMs: number): number {
    const leadMs = Math.min(this.roundTripMs + 3 * this.#spreadMs + CLIENT_TIMES.leadMs, LONGEST_LEAD_MS);
    return this.#ahead.read(nowMs, this.#downMs + leadMs) / this.tickMs;
  }

  commandTick(nowMs: number): number {
    return Math.floor(this.aheadTick(nowMs)) + 1;
  }

  shownTick(nowMs: number): number {
    this.lastShownTick = this.#shown.read(nowMs, this.#downMs - this.delayMs) / this.tickMs;
    return this.lastShownTick;
  }

  /** The server's time at this moment, if the ways there and back take equally long. */
  serverMs(nowMs: number): number {
    return this.#present.read(nowMs, this.#downMs + this.roundTripMs / 2);
  }
}
