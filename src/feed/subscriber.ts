import { TIMES } from "../base/limits.ts";
import type { ScheduledTimer } from "../base/timer-queue.ts";
import type { Batch, Watch } from "../protocol/cluster/feed.ts";
import type { FeedContext } from "./context.ts";
import type { WatchedCell } from "./mirror.ts";
import { PublishedRegions } from "./published-regions.ts";
import type { Replica, Slots } from "./replica.ts";
import type { TargetSubscriber } from "./target-feed.ts";

/** The subscription to one worker's feed. */
interface Source {
  readonly session: number;
  readonly slots: Slots;
  /** The watches that no batch has confirmed, each with the replica's `watchChange` when it was made. */
  watches: { readonly watch: Watch; readonly change: number }[];
  /** The numbers of the last watch that was sent and of the last batch that was applied, and that batch's tick. */
  watchNumber: number;
  batchNumber: number;
  tick: number;
  /** Runs while there are unconfirmed watches. */
  resendTimer: ScheduledTimer | null;
  silenceTimer: ScheduledTimer | null;
}

/**
 * Subscribes a replica to the feeds of all workers. Every worker is asked for the same cells. So nothing changes here
 * when a region moves to another worker, and an entity that has strayed past its region's border is still seen.
 */
export class Subscriber {
  readonly regions: PublishedRegions;
  readonly #member: FeedContext;
  readonly #replica: Replica;
  readonly #sources = new Map<string, Source>();
  readonly #targets: TargetSubscriber | undefined;
  #sessions = 0;

  constructor(member: FeedContext, replica: Replica, targets?: TargetSubscriber) {
    this.regions = new PublishedRegions(member.timers);
    this.#targets = targets;
    this.#member = member;
    this.#replica = replica;
  }

  /** Whether every feed that had reached the tick `earlier` has also reached `tick`. */
  reached(tick: number, earlier: number): boolean {
    for (const source of this.#sources.values()) if (source.tick >= earlier && source.tick < tick) return false;
    return true;
  }

  /** Calls `visit` for each row whose pose is older than this tick, with its age, or with null if the pose is a guess. */
  eachStale(tick: number, visit: (row: number, ticks: number | null) => void): void {
    for (const source of this.#sources.values()) {
      if (source.tick < tick) for (const row of source.slots) if (row >= 0) visit(row, tick - source.tick);
    }
    this.#replica.eachGuess(tick, (row) => visit(row, null));
  }

  /** Whether every worker has sent the entities that it has in these cells. */
  hasAnswered(cells: readonly WatchedCell[]): boolean {
    let change = 0;
    for (const { announced, announcedIn } of cells) change = Math.max(change, announced ? announcedIn : Infinity);
    for (const [worker, { batchNumber, watches }] of this.#sources) {
      if (batchNumber === 0) return false;
      // A worker gets all of its own cells without asking.
      if (worker === this.#member.address) continue;
      if (change === Infinity || watches.some((unconfirmed) => unconfirmed.change <= change)) return false;
    }
    return true;
  }

  /** Call it on every tick. It tells the workers how the watched cells have changed, and subscribes to new workers. */
  sendWatches(workers: readonly string[]): void {
    const { add, remove } = this.#replica.takeWatchChanges();
    const targets = this.#targets?.takeChanges();
    for (const [worker, source] of this.#sources) {
      if (!workers.includes(worker)) this.#unsubscribe(worker, source);
      else if (targets) this.#watch(worker, source, { add, remove, targets });
      else if (add.length + remove.length > 0) this.#watch(worker, source, { add, remove });
    }
    for (const worker of workers) if (!this.#sources.has(worker)) this.#subscribe(worker);
  }

  /** Whether the batch is the next one of its feed. After a gap, the subscription starts again. */
  admits(worker: string, { session, number }: Batch): boolean {
    const source = this.#sources.get(worker);
    if (source?.session !== session || number <= source.batchNumber) return false;
    if (number === source.batchNumber + 1) return true;
    this.#member.host.count("feed_resets");
    this.#unsubscribe(worker, source);
    return false;
  }

  /** Applies a batch that `admits` has accepted. */
  apply(worker: string, { number, watched, tick, bytes, regions }: Batch): void {
    const source = this.#sources.get(worker)!;
    source.batchNumber = number;
    source.tick = tick;
    source.watches = source.watches.filter(({ watch }) => watch.number > watched);
    if (source.watches.length === 0) source.resendTimer?.cancel();
    this.#restartSilenceTimer(worker, source);
    this.#replica.apply(source.slots, bytes, tick);
    if (regions) this.regions.take(worker, regions);
  }

  #subscribe(worker: string): void {
    const source: Source = {
      session: ++this.#sessions,
      slots: [],
      watches: [],
      watchNumber: 0,
      batchNumber: 0,
      tick: -1,
      resendTimer: null,
      silenceTimer: null,
    };
    this.#sources.set(worker, source);
    this.#restartSilenceTimer(worker, source);
    const ids = this.#targets?.all() ?? [];
    const targets = ids.length > 0 && { targets: { add: ids, remove: [] } };
    this.#watch(worker, source, { add: this.#replica.announced(), remove: [], ...targets });
  }

  #restartSilenceTimer(worker: string, source: Source): void {
    source.silenceTimer?.cancel();
    source.silenceTimer = this.#member.timers.after(TIMES.silentFeedMs, () => {
      this.#unsubscribe(worker, source);
      this.#subscribe(worker);
    });
  }

  #watch(worker: string, source: Source, change: Pick<Watch, "add" | "remove" | "targets">): void {
    const { packets, timers } = this.#member;
    const watch: Watch = { kind: "watch", session: source.session, number: ++source.watchNumber, ...change };
    packets.post(worker, watch);
    if (source.watches.push({ watch, change: this.#replica.watchChange }) > 1) return;
    source.resendTimer = timers.every(TIMES.retryMs, () => {
      for (const unconfirmed of source.watches) packets.post(worker, unconfirmed.watch);
    });
  }

  #unsubscribe(worker: string, source: Source): void {
    source.resendTimer?.cancel();
    source.silenceTimer?.cancel();
    this.#sources.delete(worker);
    this.#replica.orphan(source.slots);
    this.regions.feedEnded(worker);
    this.#targets?.feedEnded(worker);
  }
}
