import { createHash } from "node:crypto";
import { messageOf } from "../../base/errors.ts";
import type { Random } from "../../base/random.ts";
import type { SocketEvents } from "../../client/connection/socket.ts";
import type { Counter, DialListener, Dialled, Host, Member, Outcome, Trace } from "../../ports/host.ts";
import { OUTDATED } from "../../protocol/rows/rows.ts";
import { runWithDeadline } from "../../server/deadline.ts";
import type { Network } from "./network.ts";
import { SimulatedProbe } from "./probe.ts";
import type { Storage } from "./storage.ts";
import type { Timeline } from "./timeline.ts";
import type { SimulatedWebSocket } from "./websocket.ts";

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
  readonly counters: Record<Counter, number>;
  /** Opens a connection to a simulated gateway. */
  open(url: string, events: SocketEvents): SimulatedWebSocket;
  /** The admin object of a process, which stalls and ends with it. */
  adminFor(process: Process): Pick<Host, "admin" | "finishErasure" | "finishBan">;
  traced(member: string, step: Trace): void;
  logged(entry: LogEntry): void;
  ended(member: string, ending: ProcessEnd): void;
}

export type ProcessEnd = { readonly how: "crashed" | "drained" } | { readonly how: "failed"; readonly error: string };

/**
 * The stopwatch advances this much at each reading, so that a region's measured load follows its work and not the speed
 * of the real machine.
 */
const STOPWATCH_STEP_MS = 0.02;
/** The steady clock is years away from the wall clock, so that code which compares the two fails at once. */
const STEADY_START_MS = 3653 * 86_400_000;
const PROMISE_POLL_MS = 50;

/** One gateway or worker in virtual time: its host, and the ways in which it can stall and end. */
export class Process<M extends Member = Member> implements Host {
  /** Null until it has enrolled. */
  member: M | null = null;
  alive = true;
  draining = false;
  /** A deploy is replacing it, so it is no failure if it finds that the store has been switched. */
  isOutgoing = false;
  /** The process crashes after this many more packets, frames or commits. */
  crashCountdown = Infinity;
  /** How far its clock is ahead. */
  skewMs = 0;
  /** While it is overloaded, about how long each tick or round of frames takes. Otherwise 0. */
  overloadMs = 0;
  /** Called when the process ends. */
  readonly endListeners = new Set<() => void>();
  readonly probe: SimulatedProbe;
  readonly admin: Host["admin"];
  readonly finishErasure: Host["finishErasure"];
  readonly finishBan: Host["finishBan"];
  readonly #context: SimulationContext;
  #backlog: (() => void)[] = [];
  #pausedUntilMs = 0;
  #stopwatchMs = 0;
  /** Since the process last began to run something. */
  #stopwatchReadings = 0;
  /** Between how many pairs of readings of the stopwatch the last tick or round did its work. */
  #laps = 1;

  constructor(context: SimulationContext) {
    this.#context = context;
    this.probe = new SimulatedProbe(this, context.storage);
    ({ admin: this.admin, finishErasure: this.finishErasure, finishBan: this.finishBan } = context.adminFor(this));
  }

  get address(): string {
    return this.member?.address ?? "";
  }

  get paused(): boolean {
    return this.#context.timeline.now < this.#pausedUntilMs;
  }

  start(member: M): void {
    this.member = member;
    if (!this.alive) return;
    this.#context.network.listeners.set(member.address, (packet) => this.enter(() => member.receive(packet)));
    this.#pumpIn(0);
    this.#catchUp();
  }

  /** Runs something in the process: at once, or when it is no longer paused, or never. */
  enter(work: (member: M) => void): void {
    if (!this.alive) return;
    // At the very end of a pause, new work must not overtake what has waited.
    if (!this.member || this.paused || this.#backlog.length > 0) {
      this.#backlog.push(() => this.enter(work));
      return;
    }
    this.#stopwatchReadings = 0;
    try {
      work(this.member);
      if (this.#stopwatchReadings > 1) this.#worked();
    } catch (error) {
      this.end({ how: "failed", error: (error instanceof Error && error.stack) || messageOf(error) });
    }
  }

  pause(ms: number): void {
    this.#pausedUntilMs = Math.max(this.#pausedUntilMs, this.#context.timeline.now + Math.ceil(ms));
    this.#context.timeline.after(ms, () => this.#catchUp());
  }

  drain(): void {
    this.draining = true;
    this.enter((member) => member.drain());
  }

  end(ending: ProcessEnd): void {
    if (!this.alive) return;
    this.alive = false;
    this.#context.network.listeners.delete(this.address);
    for (const listener of this.endListeners) listener();
    this.#context.ended(this.address, ending);
  }

  /**
   * Counts one packet, frame or commit towards a planned crash, and returns whether the process is still alive to send
   * it.
   */
  survives(): boolean {
    if (this.crashCountdown-- <= 0) this.end({ how: "crashed" });
    return this.alive;
  }

  now(): number {
    return this.#context.timeline.now + this.skewMs;
  }

  steady(): number {
    const { now, startMs } = this.#context.timeline;
    return now - startMs + STEADY_START_MS;
  }

  stopwatch(): number {
    if (this.#stopwatchReadings++ === 0)
      this.#stopwatchMs = this.#context.timeline.now - this.#context.timeline.startMs;
    else this.#stopwatchMs += Math.max(STOPWATCH_STEP_MS, this.overloadMs / this.#laps);
    return this.#stopwatchMs + this.probe.now();
  }

  random(): number {
    return this.#context.random();
  }

  secret(): string {
    return this.hash(`${this.random()} ${this.random()}`);
  }

  hash(text: string): string {
    return createHash("sha256").update(text).digest("hex").slice(0, 32);
  }

  send(to: string, packet: unknown): void {
    if (this.survives()) this.#context.network.send(this.address, to, packet);
  }

  readonly read: Host["read"] = (keys, done) =>
    this.#context.storage.query(this.address, (rows) => rows.read(keys), this.#inProcess(done));

  readonly list: Host["list"] = (indexKeys, done) =>
    this.#context.storage.query(this.address, (rows) => rows.list(indexKeys), this.#inProcess(done));

  readonly range: Host["range"] = (range, done) =>
    this.#context.storage.query(this.address, (rows) => rows.range(range), this.#inProcess(done));

  readonly commit: Host["commit"] = (changes, done) => {
    if (this.survives()) this.#context.storage.commit(this.address, changes, this.#inProcess(done));
  };

  readonly run: Host["run"] = (work, deadlineMs, done, late) => {
    if (!this.alive) return;
    const { timeline } = this.#context;
    // A promise that waits for real I/O gets turns of the event loop, though the time at which it settles is not
    // deterministic.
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
    runWithDeadline(work, deadlineMs, setTimer, settle, late && this.#inProcess(late));
  };

  dial(url: string, listener: DialListener): Dialled {
    const close = (): void => line.close(1000);
    const line = this.#context.open(url, {
      open: () => this.enter(listener.open),
      message: (data) => this.enter(() => listener.message(data)),
      close: (_, reason) => {
        this.endListeners.delete(close);
        this.enter(() => listener.closed(reason));
      },
    });
    this.endListeners.add(close);
    return { send: (text) => line.send(text), close };
  }

  log(level: LogEntry["level"], message: string, details: LogEntry["details"] = {}): void {
    if (this.alive) this.#context.logged({ level, message, details });
  }

  count(counter: Counter, by = 1): void {
    if (this.alive) this.#context.counters[counter] += by;
  }

  timed(): void {}

  readonly trace = (step: Trace): void => {
    if (this.alive) this.#context.traced(this.address, step);
  };

  fail(error: string): void {
    if (!this.isOutgoing || error !== OUTDATED) this.end({ how: "failed", error });
  }

  #inProcess<T>(done: (answer: T) => void): (answer: T) => void {
    return (answer) => this.enter(() => done(answer));
  }

  #catchUp(): void {
    const backlog = this.#backlog;
    this.#backlog = [];
    for (const work of backlog) work();
  }

  /** After a tick or a round. An overloaded process hears nothing for as long as that has taken. */
  #worked(): void {
    this.#laps = this.#stopwatchReadings - 1;
    if (this.overloadMs > 0) this.pause(this.overloadMs);
  }

  #pumpIn(ms: number): void {
    const pump = (member: M): void => {
      this.#pumpIn(Math.max(1, member.pump() - this.now()));
      if (this.draining && member.drained) this.end({ how: "drained" });
    };
    this.#context.timeline.after(ms, () => this.enter(pump));
  }
}
