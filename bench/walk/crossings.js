import { Grid } from "../../dist/space/grid/grid.js";
import { percentile } from "../harness/statistics.js";
import { tickMs } from "./plaza.js";

/** A crossing is charged with the worst wait among this many updates, starting with the one that makes it due. */
const spanUpdates = 8;

/**
 * Times the gaps between a walking player's own updates, which should be one tick each. Play away from crossings is
 * cut into spans of the same length, so that both percentiles take in the same amount of the machine's noise.
 */
export class CrossingWatch {
  #grid;
  #at = [];
  #away = [];
  #startedMs = performance.now();

  constructor(unit) {
    this.#grid = new Grid("plaza", unit, null);
  }

  /** Returns a function to call after each of the client's frames. */
  follow(client) {
    let last = { ...client.position(), tick: 0, ms: performance.now() };
    let { box } = this.#grid.regionAt(last.x, last.y);
    let span = emptySpan(false);
    return (tick) => {
      const { x, y } = client.position();
      if (x === last.x && y === last.y) return;
      if (Math.max(box.minX - x, x - box.maxX, box.minY - y, y - box.maxY) > this.#grid.margin) {
        box = this.#grid.regionAt(x, y).box;
        // At a corner, the next crossing cuts the last one's span short.
        if (span.crossing) this.#at.push(span);
        span = emptySpan(true);
      }
      const ms = performance.now();
      span.lateTicks = Math.max(span.lateTicks, (ms - last.ms) / tickMs - 1);
      span.missedTicks = Math.max(span.missedTicks, tick - last.tick - 1);
      last = { x, y, tick, ms };
      if (++span.updates < spanUpdates) return;
      (span.crossing ? this.#at : this.#away).push(span);
      span = emptySpan(false);
    };
  }

  /** Forgets the warm-up. */
  start() {
    this.#at = [];
    this.#away = [];
    this.#startedMs = performance.now();
  }

  /** A delay is by the client's clock. Missed ticks are by the frames' numbers, and so ignore a busy client. */
  summary() {
    const p99 = (spans, figure) =>
      percentile(
        spans.map((span) => span[figure]),
        99,
      );
    return {
      crossingsPerSecond: (this.#at.length * 1000) / (performance.now() - this.#startedMs),
      delayTicksP99AtCrossing: p99(this.#at, "lateTicks"),
      delayTicksP99Away: p99(this.#away, "lateTicks"),
      missedTicksP99AtCrossing: p99(this.#at, "missedTicks"),
      missedTicksP99Away: p99(this.#away, "missedTicks"),
    };
  }
}

function emptySpan(crossing) {
  return { crossing, updates: 0, lateTicks: 0, missedTicks: 0 };
}
