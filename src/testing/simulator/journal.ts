import { createHash } from "node:crypto";
import type { Timeline } from "./timeline.ts";

export interface Violation {
  readonly seed: number;
  /**
   * "G1" to "G13"; "invariant" for one of the world's own; "error" for game code or a bot that threw; "failure" for a
   * gateway or worker that threw; "coverage" for a run that proved too little.
   */
  readonly guarantee: string;
  readonly message: string;
  /** The last steps of the entities and regions involved, interleaved with the faults of that time. */
  readonly history: string[];
  /** The stack trace, if something was thrown. */
  readonly stack?: string;
}

interface Entry {
  readonly order: number;
  readonly ms: number;
  readonly text: string;
}

/** The subject of faults, which are part of every history. */
export const CLUSTER = "cluster";
const ENTRIES_PER_SUBJECT = 40;
const MOST_VIOLATIONS = 20;

/** Records what happened to each entity, region and durable message, and the guarantees that were broken. */
export class Journal {
  readonly violations: Violation[] = [];
  readonly #seed: number;
  readonly #timeline: Timeline;
  readonly #entries = new Map<string, Entry[]>();
  readonly #blamed = new Set<string>();
  readonly #digest = createHash("sha256");
  #count = 0;

  constructor(seed: number, timeline: Timeline) {
    this.#seed = seed;
    this.#timeline = timeline;
  }

  get hash(): string {
    return this.#digest.copy().digest("hex");
  }

  note(subject: string, text: string): void {
    const entries = this.#entries.get(subject) ?? [];
    this.#entries.set(subject, entries);
    if (entries.push({ order: this.#count++, ms: this.#timeline.now, text }) > ENTRIES_PER_SUBJECT) entries.shift();
    this.addToHash(`${this.#timeline.now} ${subject} ${text}`);
  }

  /** Adds to the hash without adding to a history. */
  addToHash(data: string | Uint8Array): void {
    this.#digest.update(data);
  }

  history(subjects: readonly string[]): string[] {
    return [...new Set([CLUSTER, ...subjects])]
      .flatMap((subject) => (this.#entries.get(subject) ?? []).map((entry) => ({ subject, ...entry })))
      .sort((a, b) => a.order - b.order)
      .map(({ ms, subject, text }) => `${this.#seconds(ms)} ${subject}: ${text}`);
  }

  /** Records a violation. Only the first violation of each guarantee is kept for each first subject. */
  violate(guarantee: string, message: string, ...subjects: string[]): void {
    this.violateWithStack(guarantee, message, undefined, subjects);
  }

  /** As `violate`, with the `stack` of whatever was thrown, which need not be an error. */
  violateWithStack(guarantee: string, message: string, stack: unknown, subjects: readonly string[]): void {
    const key = `${guarantee} ${subjects[0] ?? message}`;
    if (this.#blamed.has(key) || this.violations.length >= MOST_VIOLATIONS) return;
    this.#blamed.add(key);
    this.violations.push({
      seed: this.#seed,
      guarantee,
      message: `at ${this.#seconds(this.#timeline.now)}, ${message}`,
      history: this.history(subjects),
      ...(typeof stack === "string" && { stack }),
    });
  }

  #seconds(ms: number): string {
    return `${((ms - this.#timeline.startMs) / 1000).toFixed(3)} s`;
  }
}
