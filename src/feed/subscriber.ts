import { TIMES } from "../base/limits.ts";
import type { Host } from "../ports/host.ts";
import type { Batch, Watch } from "../protocol/cluster/feed.ts";
import type { PacketWriter } from "../protocol/cluster/packet-writer.ts";
import { LAG_METRES } from "../space/grid/cells.ts";
import type { Replica, Slots } from "./replica.ts";

interface Source {
  readonly session: number;
  readonly slots: Slots;
  /** Watches that no batch has confirmed. */
  watches: Watch[];
  watched: number;
  number: number;
  tick: number;
  sentMs: number;
  heardMs: number;
}

/**
 * Keeps a replica fed. Every worker is asked for the same cells, so nothing changes here when a region moves, and an
 * entity that has strayed past its region's border is still seen.
 */
export class Subscriber {
  readonly #host: Host;
  readonly #packets: PacketWriter;
  readonly #replica: Replica;
  readonly #sources = new Map<string, Source>();
  #sessions = 0;

  constructor(host: Host, packets: PacketWriter, replica: Replica) {
    this.#host = host;
    this.#packets = packets;
    this.#replica = replica;
  }

  /** Whether every feed that had reached the tick `kept` has also reached `tick`. */
  reached(tick: number, kept: number): boolean {
    for (const source of this.#sources.values()) if (source.tick >= kept && source.tick < tick) return false;
    return true;
  }

  /** Calls `visit` for each row whose pose is older than this tick, with by how much, or null if it is a guess. */
  eachStale(tick: number, visit: (row: number, ticks: number | null) => void): void {
    for (const source of this.#sources.values()) {
      if (source.tick < tick) for (const row of source.slots) if (row >= 0) visit(row, tick - source.tick);
    }
    this.#replica.eachGuess(tick, (row) => visit(row, null));
  }

  /** Whether every watch that has been sent has been answered. */
  get answered(): boolean {
    return [...this.#sources.values()].every(({ watches }) => watches.length === 0);
  }

  /** Sends what has changed in the set of cells, and mends what has broken. */
  pump(workers: readonly string[], steadyMs: number): void {
    const { add, remove } = this.#replica.settle();
    for (const [worker, source] of this.#sources) {
      if (!workers.includes(worker) || steadyMs - source.heardMs > TIMES.silentFeedMs) {
        this.#end(worker, source, steadyMs);
        continue;
      }
      if (source.watches.length > 0 && steadyMs - source.sentMs >= TIMES.retryMs) {
        for (const watch of source.watches) this.#packets.post(worker, watch);
        source.sentMs = steadyMs;
      }
      if (add.length + remove.length > 0) this.#watch(worker, source, { add, remove }, steadyMs);
    }
    for (const worker of workers) if (!this.#sources.has(worker)) this.#begin(worker, steadyMs);
    this.#replica.expire(steadyMs);
  }

  /** Whether the batch is the next of its feed. After a gap, the feed begins anew. */
  admits(worker: string, { session, number }: Batch, steadyMs: number): boolean {
    const source = this.#sources.get(worker);
    if (source?.session !== session || number <= source.number) return false;
    if (number === source.number + 1) return true;
    this.#host.count("feed_resets");
    this.#end(worker, source, steadyMs);
    return false;
  }

  /** For a batch that was admitted. */
  apply(worker: string, { number, watched, tick, bytes }: Batch, steadyMs: number): void {
    const source = this.#sources.get(worker)!;
    source.number = number;
    source.tick = tick;
    source.heardMs = steadyMs;
    if (source.watches.length > 0) source.watches = source.watches.filter((watch) => watch.number > watched);
    this.#replica.apply(source.slots, bytes, tick, steadyMs);
  }

  #begin(worker: string, steadyMs: number): void {
    const session = ++this.#sessions;
    const source = { session, slots: [], watches: [], watched: 0, number: 0, tick: -1, sentMs: 0, heardMs: steadyMs };
    this.#sources.set(worker, source);
    this.#watch(worker, source, { add: this.#replica.announced(), remove: [] }, steadyMs);
  }

  #watch(worker: string, source: Source, change: Pick<Watch, "add" | "remove">, steadyMs: number): void {
    const watch: Watch = {
      kind: "watch",
      session: source.session,
      number: ++source.watched,
      lagMetres: LAG_METRES,
      ...change,
    };
    if (source.watches.push(watch) === 1) source.sentMs = steadyMs;
    this.#packets.post(worker, watch);
  }

  #end(worker: string, source: Source, steadyMs: number): void {
    this.#sources.delete(worker);
    this.#replica.orphan(source.slots, steadyMs);
  }
}
