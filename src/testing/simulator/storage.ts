import { MemoryRows, memoryStore, snapshotChanges } from "../../adapters/store/memory.ts";
import type { Random } from "../../base/random.ts";
import type { Change, Row, Store } from "../../ports/store.ts";
import type { Timeline } from "./timeline.ts";

/** A commit that has been applied. `before` has the row that each change found. */
export interface AppliedCommit {
  readonly writer: string;
  readonly changes: readonly Change[];
  readonly before: readonly (Row | undefined)[];
}

/** The writer of the commits that start a world or a member. */
export const START_UP = "start-up";
const LATE_MS = 4000;

/** The simulated store. */
export class Storage {
  readonly rows: MemoryRows;
  down = false;
  /** The store answers reads and rejects every commit, as when its disk is full. */
  full = false;
  /** The most that a call takes, each way. */
  latencyMs = 4;
  /**
   * The share of calls that are rejected. A rejected commit may have been applied, may be applied later, or may never
   * be applied.
   */
  rejectionRate = 0;
  /**
   * The members that cannot reach the store. `lagsMs` has the highest one-way latency of the members whose calls are
   * slow.
   */
  readonly cutOff = new Set<string>();
  readonly lagsMs = new Map<string, number>();
  /** `senders` are called with each commit when it is sent, and `watchers` when it is applied. */
  readonly senders = new Set<(writer: string, changes: readonly Change[]) => void>();
  readonly watchers = new Set<(commit: AppliedCommit) => void>();
  readonly #timeline: Timeline;
  readonly #random: Random;

  constructor(timeline: Timeline, random: Random, rows = new MemoryRows()) {
    this.rows = rows;
    this.#timeline = timeline;
    this.#random = random;
  }

  /** The same rows with no delay and no faults, for starting a world or a member. */
  direct(): Store {
    return { ...memoryStore(this.rows), commit: async (changes) => this.#apply(START_UP, snapshotChanges(changes)) };
  }

  query<T>(reader: string, ask: (rows: MemoryRows) => T, done: (answer: T | null) => void): void {
    this.#travel(reader, () => {
      const answer =
        this.down || this.cutOff.has(reader) || this.#random() < this.rejectionRate ? null : ask(this.rows);
      this.#travel(reader, () => done(answer));
    });
  }

  commit(writer: string, given: readonly Change[], done: (conflicts: string[] | null) => void): void {
    // A malformed commit must throw here, where it fails the writer and is reported with its seed. If it threw when it
    // was applied, it would end the whole simulation.
    const changes = snapshotChanges(given);
    for (const watch of this.senders) watch(writer, given);
    this.#travel(writer, () => {
      const reached = !this.down && !this.full && !this.cutOff.has(writer);
      let answer: string[] | null = null;
      if (reached && this.#random() >= this.rejectionRate) answer = this.#apply(writer, changes);
      else if (reached) {
        const fate = this.#random();
        if (fate < 0.4) this.#apply(writer, changes);
        else if (fate < 0.8) this.#timeline.after(this.#random() ** 2 * LATE_MS, () => this.#apply(writer, changes));
      }
      this.#travel(writer, () => done(answer));
    });
  }

  #apply(writer: string, encoded: readonly Change<Uint8Array>[]): string[] {
    const before = encoded.map(({ key }) => this.rows.peek(key));
    const conflicts = this.rows.land(encoded);
    if (conflicts.length > 0) return conflicts;
    const changes = encoded.map(({ key, expect, put }) => ({ key, expect, put: put && this.rows.peek(key) }));
    for (const watch of this.watchers) watch({ writer, changes, before });
    return [];
  }

  #travel(member: string, arrive: () => void): void {
    this.#timeline.after(this.#random() * (this.lagsMs.get(member) ?? this.latencyMs), arrive);
  }
}
