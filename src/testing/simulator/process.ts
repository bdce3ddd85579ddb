import { createHash } from "node:crypto";
import { messageOf } from "../../base/errors.ts";
import type { Random } from "../../base/random.ts";
import type { SocketEvents } from "../../client/connection/socket.ts";
import type { Counter, DialListener, Dialled, Host, Member, Outcome, Trace } from "../../ports/host.ts";
import { runWithDeadline } from "../../server/deadline.ts";
import type { Line } from "./line.ts";
import type { Network } from "./network.ts";
import type { Storage } from "./storage.ts";
import type { Timeline } from "./timeline.ts";

export interface LogEntry {
  readonly level: "info" | "warn" | "error";
  readonly message: string;
  readonly details: Readonly<Record<string, unknown>>;
}

/** What the processes of one simulation share. */
export interface SimulationContext {
  readonly timeline: Timeline;
  readonly network: Network;
  readonly storage: Storage;
  readonly random: Random;
  readonly logs: LogEntry[];
  readonly counters: Record<Counter, number>;
  /** Opens a connection to a simulated gateway. */
  open(url: string, events: SocketEvents): Line;
  traced(member: string, step: Trace): void;
  ended(member: string, ending: ProcessEnd): void;
}

export type ProcessEnd = { readonly how: "crashed" | "drained" } | { readonly how: "failed"; readonly error: string };

/** What the stopwatch gains at each look, so that a region's measured load follows its work and not this machine. */
const LOOK_MS = 0.02;
/** Years from the other clock, so that comparing the two goes wrong at once. */
const STEADY_FROM_MS = Date.UTC(2020, 0, 1);
const PROMISE_POLL_MS = 50;

/** One gateway or worker in virtual time: its host, and the ways in which it can stall and end. */
export class Process<M extends Member = Member> implements Host {
  /** Null until it has enrolled. */
  member: M | null = null;
  alive = true;
  draining = false;
  /** It crashes in place of its nth packet, frame or commit from now. */
  fuse = Infinity;
  /** How far its clock is ahead. */
  skewMs = 0;
  /** Called when it ends. */
  readonly mourners = new Set<() => void>();
  readonly #around: SimulationContext;
  #backlog: (() => void)[] = [];
  #pausedUntilMs = 0;
  #looks = 0;

  constructor(around: SimulationContext) {
    this.#around = around;
  }

  get address(): string {
    return this.member?.address ?? "";
  }

  get paused(): boolean {
    return this.#around.timeline.now < this.#pausedUntilMs;
  }

  start(member: M): void {
    this.member = member;
    if (!this.alive) return;
    this.#around.network.listeners.set(member.address, (packet) => this.enter(() => member.receive(packet)));
    this.#pumpIn(0);
    this.#catchUp();
  }

  /** Runs something in the process: at once, or when it is no longer paused, or never. */
  enter(work: (member: M) => void): void {
    if (!this.alive) return;
    if (!this.member || this.paused) {
      this.#backlog.push(() => this.enter(work));
      return;
    }
    try {
      work(this.member);
    } catch (error) {
      this.end({ how: "failed", error: (error instanceof Error && error.stack) || messageOf(error) });
    }
  }

  pause(ms: number): void {
    this.#pausedUntilMs = Math.max(this.#pausedUntilMs, this.#around.timeline.now + Math.ceil(ms));
    this.#around.timeline.after(ms, () => this.#catchUp());
  }

  drain(): void {
    this.draining = true;
    this.enter((member) => member.drain());
  }

  end(ending: ProcessEnd): void {
    if (!this.alive) return;
    this.alive = false;
    this.#around.network.listeners.delete(this.address);
    for (const mourn of this.mourners) mourn();
    this.#around.ended(this.address, ending);
  }

  /** Whether the process lives to do one more thing that others can see. */
  survives(): boolean {
    if (this.fuse-- <= 0) this.end({ how: "crashed" });
    return this.alive;
  }

  now(): number {
    return this.#around.timeline.now + this.skewMs;
  }

  steady(): number {
    return this.#around.timeline.now - STEADY_FROM_MS;
  }

  stopwatch(): number {
    return this.#looks++ * LOOK_MS;
  }

  random(): number {
    return this.#around.random();
  }

  secret(): string {
    return this.hash(`${this.random()} ${this.random()}`);
  }

  hash(text: string): string {
    return createHash("sha256").update(text).digest("hex").slice(0, 32);
  }

  send(to: string, packet: unknown): void {
    if (this.survives()) this.#around.network.send(this.address, to, packet);
  }

  readonly read: Host["read"] = (keys, done) =>
    this.#around.storage.query(this.address, (rows) => rows.read(keys), this.#back(done));

  readonly list: Host["list"] = (indexKeys, done) =>
    this.#around.storage.query(this.address, (rows) => rows.list(indexKeys), this.#back(done));

  readonly range: Host["range"] = (range, done) =>
    this.#around.storage.query(this.address, (rows) => rows.range(range), this.#back(done));

  readonly commit: Host["commit"] = (changes, done) => {
    if (this.survives()) this.#around.storage.commit(this.address, changes, this.#back(done));
  };

  readonly run: Host["run"] = (work, deadlineMs, done, late) => {
    if (!this.alive) return;
    const { timeline } = this.#around;
    // A promise that waits for real I/O gets its turns, though when it settles cannot be repeated.
    const stopPolling = timeline.every(PROMISE_POLL_MS, () => timeline.letPromisesRun());
    const setTimer = (run: () => void, ms: number): (() => void) => {
      let cleared = false;
      timeline.after(ms, () => cleared || run());
      return () => {
        cleared = true;
      };
    };
    const settle = (outcome: Outcome): void => {
      stopPolling();
      timeline.after(1, () => this.enter(() => done(outcome)));
    };
    timeline.letPromisesRun();
    runWithDeadline(work, deadlineMs, setTimer, settle, late && this.#back(late));
  };

  dial(url: string, listener: DialListener): Dialled {
    const close = (): void => line.close(1000);
    const line = this.#around.open(url, {
      open: () => this.enter(listener.open),
      message: (data) => this.enter(() => listener.message(data)),
      close: (_, reason) => {
        this.mourners.delete(close);
        this.enter(() => listener.closed(reason));
      },
    });
    this.mourners.add(close);
    return { send: (text) => line.send(text), close };
  }

  log(level: LogEntry["level"], message: string, details: LogEntry["details"] = {}): void {
    if (this.alive) this.#around.logs.push({ level, message, details });
  }

  count(counter: Counter, by = 1): void {
    if (this.alive) this.#around.counters[counter] += by;
  }

  timed(): void {}

  readonly trace = (step: Trace): void => {
    if (this.alive) this.#around.traced(this.address, step);
  };

  fail(error: string): void {
    this.end({ how: "failed", error });
  }

  #back<T>(done: (answer: T) => void): (answer: T) => void {
    return (answer) => this.enter(() => done(answer));
  }

  #catchUp(): void {
    const backlog = this.#backlog;
    this.#backlog = [];
    for (const work of backlog) work();
  }

  #pumpIn(ms: number): void {
    const pump = (member: M): void => {
      this.#pumpIn(Math.max(1, member.pump() - this.now()));
      if (this.draining && member.drained) this.end({ how: "drained" });
    };
    this.#around.timeline.after(ms, () => this.enter(pump));
  }
}
