import { TIMES } from "../base/limits.ts";
import type { TimerQueue } from "../base/timer-queue.ts";
import type { RegionNews } from "../protocol/cluster/feed.ts";

interface Publication {
  readonly epoch: number;
  /** Null once that worker has withdrawn the region. */
  worker: string | null;
}

/** The regions whose solids are all in a feed that this member receives. */
export class PublishedRegions {
  readonly #regions = new Map<string, Publication>();
  readonly #timers: TimerQueue;

  constructor(timers: TimerQueue) {
    this.#timers = timers;
  }

  has(region: string): boolean {
    return Boolean(this.#regions.get(region)?.worker);
  }

  /** The replica ignores the entities of a worker that has lost a region without knowing it, so its news is ignored too. */
  take(worker: string, news: readonly RegionNews[]): void {
    for (const [region, epoch] of news) {
      const known = this.#regions.get(region);
      if (epoch === null) {
        if (known?.worker === worker) this.#withdraw(region, known);
      } else if (epoch >= (known?.epoch ?? 0)) this.#regions.set(region, { epoch, worker });
    }
  }

  feedEnded(worker: string): void {
    for (const [region, known] of this.#regions) if (known.worker === worker) this.#withdraw(region, known);
  }

  /** The epoch counts for as long as the region's mirrors stay. */
  #withdraw(region: string, known: Publication): void {
    known.worker = null;
    this.#timers.after(TIMES.limboMs, () => {
      if (this.#regions.get(region) === known) this.#regions.delete(region);
    });
  }
}
