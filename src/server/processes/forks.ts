import { type ChildProcess, fork, type StdioOptions } from "node:child_process";
import type { AddressInfo } from "node:net";
import { FORK_OPTIONS } from "../../adapters/bus/child.ts";
import { InputError } from "../../base/errors.ts";
import type { MetricsSnapshot } from "../admin/metrics.ts";
import type { Log } from "../log.ts";
import type { ServeOptions } from "../options.ts";
import { until } from "../until.ts";
import { GRACE_SECONDS } from "./run-member.ts";
import type { Runner, RunnerStep } from "./runners.ts";
import type { Upgrade } from "./socket-dispatcher.ts";

export const STATUS_MS = 250;
/** Silence is counted in the parent's own checks, so that a stall of the parent does not get a child killed. */
const HUNG_CHECKS = 3000 / STATUS_MS;
/** A child that is silent for this long has players who stand still. */
const STALLED_CHECKS = 1500 / STATUS_MS;
/** This many crashes within that time are a crash loop. A quarantine usually takes two. */
const [LOOP_CRASHES, LOOP_CHECKS] = [3, 15_000 / STATUS_MS];
const STARTING_CHECKS = 60_000 / STATUS_MS;
const LONGEST_BACKOFF_MS = 10_000;
const METRICS_DEADLINE_MS = 500;

export type ForkRole = "worker" | "gateway";

/**
 * The configuration of a forked process. It is sent as a message, since a URL may hold a password and any user can read
 * a process's arguments.
 */
export interface ChildConfig {
  readonly store: string;
  readonly runId: string;
  readonly version: string;
  readonly digest: string;
  readonly deadBelow: number;
  /** Without a `bus` option, the bus is the pipe to the parent. */
  readonly options: Omit<ServeOptions, "server">;
}

export type ToChild =
  | { kind: "start"; config: ChildConfig; role: ForkRole; slot: number }
  /** `bound` is where the parent listens. */
  | { kind: "step"; step: RunnerStep; bound: AddressInfo | null }
  | { kind: "socket"; serial: number }
  | { kind: "upgrade"; serial: number; upgrade: Upgrade }
  | { kind: "metrics" }
  | { kind: "stop" };
export type ToParent =
  | { kind: "waiting" }
  | { kind: "status"; address: string; healthy: boolean; storeOk: boolean; draining: boolean; players: number }
  | { kind: "stepped" }
  | { kind: "metrics"; snapshot: MetricsSnapshot }
  | { kind: "taken"; serial: number }
  | { kind: "left" }
  | { kind: "failed"; message: string };

/** The program that each child runs. It loads the world, and then calls `runForked`. */
export interface ForkPlan {
  readonly counts: Readonly<Record<ForkRole, number>>;
  readonly module: URL;
  readonly args: readonly string[];
}

export interface ForkEvents {
  readonly log: Log;
  /** Descriptors of this process that a child would inherit, and must not. */
  withheld(): readonly number[];
  bound(): AddressInfo | null;
  forked(child: ChildProcess): void;
  ended(address: string): void;
}

interface Child {
  readonly process: ChildProcess;
  /** Null until it has loaded the world and opened the store. */
  address: string | null;
  hasStarted: boolean;
  unfinishedSteps: number;
  players: number;
  healthy: boolean;
  storeOk: boolean;
  silentChecks: number;
  snapshot: MetricsSnapshot | null;
}

/** Keeps a number of workers or of gateways running, and replaces any that die or hang. */
export class Forks implements Runner {
  restarts = 0;
  readonly #role: ForkRole;
  readonly #plan: ForkPlan;
  readonly #config: ChildConfig;
  readonly #events: ForkEvents;
  readonly #children = new Set<Child>();
  readonly #watchdog = setInterval(() => this.#killHung(), STATUS_MS);
  #startFailure: string | null = null;
  #stopping = false;
  /** The steps that bring a child which starts now to where the others are. */
  readonly #stepsInForce = new Set<RunnerStep>();
  #checks = 0;
  /** The checks at which the last few crashes happened. */
  #crashes: number[] = [];
  /** Why children failed to stop in good order. */
  readonly #stopFailures: string[] = [];

  constructor(role: ForkRole, plan: ForkPlan, config: ChildConfig, events: ForkEvents) {
    this.#role = role;
    this.#plan = plan;
    this.#config = config;
    this.#events = events;
    for (let slot = 1; slot <= plan.counts[role]; slot++) this.#fork(slot, 0);
  }

  /** Some child is healthy, none hangs, and they are not crashing one after another. */
  get healthy(): boolean {
    const children = [...this.#children];
    const loops = this.#crashes.length === LOOP_CRASHES && this.#checks - this.#crashes[0]! < LOOP_CHECKS;
    const hangs = children.some(({ address, silentChecks }) => address && silentChecks >= STALLED_CHECKS);
    return !loops && !hangs && children.some(({ healthy }) => healthy);
  }

  get storeOk(): boolean {
    return [...this.#children].every(({ storeOk }) => storeOk);
  }

  get players(): number {
    return [...this.#children].reduce((sum, { players }) => sum + players, 0);
  }

  async step(step: RunnerStep): Promise<void> {
    const steps = this.#stepsInForce;
    if (step === "bind" || step === "start") steps.add(step);
    else if (step === "pause" && this.#role === "gateway") steps.delete("bind");
    else steps.clear();
    for (const child of this.#children) if (child.address) this.#sendStep(child, step);
    await until(() => [...this.#children].every(({ unfinishedSteps }) => unfinishedSteps === 0), Infinity);
  }

  /** Waits until every child is ready for its first step, and throws if a child could not. */
  async started(): Promise<void> {
    const count = this.#plan.counts[this.#role];
    const joined = (): boolean => [...this.#children].filter(({ address }) => address).length === count;
    await until(() => this.#startFailure !== null || joined(), Infinity);
    if (this.#startFailure !== null) throw new InputError(`a ${this.#role} could not start: ${this.#startFailure}`);
  }

  /** The metrics of the children that answer in time. */
  async snapshots(): Promise<MetricsSnapshot[]> {
    const asked = [...this.#children].filter(({ address }) => address);
    for (const child of asked) {
      child.snapshot = null;
      sendMessage(child, { kind: "metrics" });
    }
    await until(() => asked.every(({ snapshot }) => snapshot), METRICS_DEADLINE_MS);
    return asked.map(({ snapshot }) => snapshot ?? []);
  }

  /** Rejects if a worker could not save everything. */
  async stop(orderly: boolean): Promise<void> {
    this.#stopping = true;
    for (const child of this.#children) {
      if (orderly && child.address) sendMessage(child, { kind: "stop" });
      else child.process.kill("SIGKILL");
    }
    await until(() => this.#children.size === 0, ((this.#config.options.graceSeconds ?? GRACE_SECONDS) + 2) * 1000);
    for (const child of this.#children) child.process.kill("SIGKILL");
    clearInterval(this.#watchdog);
    if (this.#children.size > 0) this.#stopFailures.push("it did not stop in time");
    if (!orderly || this.#role === "gateway" || this.#stopFailures.length === 0) return;
    throw new InputError(this.#stopFailures.map((cause) => `a worker ended with play unsaved: ${cause}`).join("\n"));
  }

  #fork(slot: number, failures: number): void {
    if (this.#stopping) return;
    const role = this.#role;
    const process = fork(this.#plan.module, this.#plan.args, {
      ...FORK_OPTIONS,
      stdio: stdioWithout(this.#events.withheld()),
    });
    const child: Child = {
      process,
      address: null,
      hasStarted: false,
      unfinishedSteps: 0,
      players: 0,
      healthy: false,
      storeOk: true,
      silentChecks: 0,
      snapshot: null,
    };
    let failure: string | undefined;
    this.#children.add(child);
    this.#events.forked(process);
    process.on("message", (message: ToParent) => {
      child.silentChecks = 0;
      if (message.kind === "waiting") sendMessage(child, { kind: "start", config: this.#config, role, slot });
      else if (message.kind === "metrics") child.snapshot = message.snapshot;
      else if (message.kind === "failed") failure = message.message;
      else if (message.kind === "stepped") child.unfinishedSteps -= 1;
      else if (message.kind === "status") {
        if (!child.address) for (const step of this.#stepsInForce) this.#sendStep(child, step);
        if (!child.hasStarted && !message.draining)
          this.#events.log("info", `${role} started`, { member: message.address, child: process.pid });
        child.hasStarted ||= !message.draining;
        child.players = message.players;
        child.address = message.address;
        child.healthy = message.healthy;
        child.storeOk = message.storeOk;
      }
    });
    process.on("error", (error) => this.#ended(child, slot, failures, error.message));
    // A worker that hangs in a commit holds LMDB's write lock, so its replacement starts only after it has exited.
    process.on("exit", (code, signal) => this.#ended(child, slot, failures, failure ?? signal ?? `status ${code}`));
  }

  #sendStep(child: Child, step: RunnerStep): void {
    child.unfinishedSteps += 1;
    sendMessage(child, { kind: "step", step, bound: this.#events.bound() });
  }

  #ended(child: Child, slot: number, failures: number, cause: string): void {
    if (!this.#children.delete(child)) return;
    if (child.address) this.#events.ended(child.address);
    else this.#startFailure = cause;
    if (this.#stopping && child.address && child.process.exitCode !== 0) this.#stopFailures.push(cause);
    if (this.#stopping) return;
    this.restarts += 1;
    if (child.process.exitCode !== 0) this.#crashes = [...this.#crashes, this.#checks].slice(-LOOP_CRASHES);
    this.#events.log("error", `${this.#role} ended, and will be replaced`, { member: child.address, cause });
    const waitMs = child.hasStarted ? 0 : Math.min(STATUS_MS * 2 ** failures, LONGEST_BACKOFF_MS);
    setTimeout(() => this.#fork(slot, child.hasStarted ? 0 : failures + 1), waitMs).unref();
  }

  #killHung(): void {
    this.#checks += 1;
    for (const child of this.#children) {
      child.silentChecks += 1;
      if (child.silentChecks !== (child.address ? HUNG_CHECKS : STARTING_CHECKS)) continue;
      this.#events.log("error", `${this.#role} hangs, and will be killed`, { member: child.address });
      child.process.kill("SIGKILL");
    }
  }
}

/** Node cannot close a descriptor in a child, but it can put standard error in its place. */
function stdioWithout(descriptors: readonly number[]): StdioOptions {
  const length = Math.max(FORK_OPTIONS.stdio.length - 1, ...descriptors) + 1;
  return Array.from({ length }, (_, at) => FORK_OPTIONS.stdio[at] ?? (descriptors.includes(at) ? 2 : "ignore"));
}

function sendMessage(child: Child, message: ToChild): void {
  // Sending fails only if the child has ended, which its exit reports.
  child.process.send(message, () => {});
}
