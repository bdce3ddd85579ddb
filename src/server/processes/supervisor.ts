import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Server } from "node:net";
import { constants } from "node:os";
import { InputError } from "../../base/errors.ts";
import type { Log } from "../log.ts";

/** It is set for a supervised process, and holds that process's `Orders` as JSON. */
const VARIABLE = "MARCHLAND_SUPERVISED";
const STOP_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM"];
const OTHER_SIGNALS: readonly NodeJS.Signals[] = process.platform === "win32" ? [] : ["SIGHUP", "SIGUSR2", "SIGCONT"];
/** How a watchdog ends a process, and how a process ends that has run out of memory or has crashed in native code. */
const CRASH_SIGNALS: readonly unknown[] = ["SIGKILL", "SIGABRT", "SIGTRAP", "SIGILL", "SIGSEGV", "SIGBUS"];
/** More than it can take to quarantine a handler that hangs while the world starts. */
const MOST_FAILED_STARTS = 6;

/** The reload that a process has been started for, and the id of the process that it is to replace. */
export interface Succession {
  readonly attempt: string;
  readonly replaces: string;
}

interface Orders {
  /** The port of the process that this one replaces. Undefined for the first that serves. */
  readonly port: number | undefined;
  readonly succession: Succession | undefined;
}

/** The game's own code may send messages too, so these have a key of their own. `listener` comes with the socket. */
type SupervisionMessage =
  | { readonly supervision: "serving"; readonly port: number }
  | { readonly supervision: "startSuccessor"; readonly succession: Succession }
  | { readonly supervision: "failed"; readonly reason: string }
  | { readonly supervision: "endSuccessor" | "listener" | "reloaded" };

/** A supervised process's side. */
export interface Supervision extends Orders {
  /** The listening socket of the process that this one replaces. */
  readonly listener: Promise<Server>;
  serving(port: number): void;
  /** Says why this process could not start. */
  failed(reason: string): Promise<void>;
  /** Has a new process started beside this one. `failed` is called if that ends before it serves. */
  startSuccessor(succession: Succession, failed: (reason: string) => void): void;
  endSuccessor(): void;
  /** Gives the listening socket to the successor, if there is one. */
  passOn(listener: Server): Promise<void>;
  /** Says that this process is ending because of a reload, so that another must serve in its place. */
  reloaded(): void;
}

/** Null unless a `Supervisor` has started this process. Call it once. */
export function joinSupervisor(): Supervision | null {
  const orders = process.env[VARIABLE];
  if (orders === undefined || !process.send) return null;
  delete process.env[VARIABLE];
  // Whoever has killed the supervisor expects the port and the data folder to be free.
  const die = (): boolean => process.kill(process.pid, "SIGKILL");
  if (!process.connected) die();
  process.on("disconnect", die);
  const send = (message: SupervisionMessage, handle?: Server): Promise<void> =>
    new Promise((resolve) => process.send!(message, handle, undefined, () => resolve()));
  let successorFailed: ((reason: string) => void) | null = null;
  const listener = new Promise<Server>((resolve) => {
    process.on("message", (message: SupervisionMessage | null, handle) => {
      if (message?.supervision === "listener") resolve(handle as Server);
      else if (message?.supervision === "failed") successorFailed?.(message.reason);
    });
  });
  return {
    ...(JSON.parse(orders) as Orders),
    listener,
    serving: (port) => void send({ supervision: "serving", port }),
    failed: (reason) => send({ supervision: "failed", reason }),
    startSuccessor(succession, failed): void {
      successorFailed = failed;
      void send({ supervision: "startSuccessor", succession });
    },
    endSuccessor(): void {
      successorFailed = null;
      void send({ supervision: "endSuccessor" });
    },
    passOn: async (server) => (successorFailed ? send({ supervision: "listener" }, server) : undefined),
    reloaded: () => void send({ supervision: "reloaded" }),
  };
}

/** How the last of a line of servers has ended. */
export interface ServerExit {
  readonly status: number;
  readonly signal: NodeJS.Signals | null;
  readonly hasServed: boolean;
  /** Why it could not start, if it has said so. */
  readonly failure: string | null;
}

interface Supervised {
  readonly process: ChildProcess;
  readonly closed: Promise<unknown[]>;
  successor: Supervised | null;
  hasServed: boolean;
  isReloaded: boolean;
  failure: string | null;
}

/** Runs a server in a child process. For a reload it starts a second child, and passes the port from one to the other. */
export class Supervisor {
  /** The child that has most recently begun to serve. */
  server: ChildProcess | null = null;
  isStopping = false;
  readonly #fork: (env: NodeJS.ProcessEnv) => ChildProcess;
  readonly #children = new Set<ChildProcess>();
  #port: number | undefined;

  constructor(fork: (env: NodeJS.ProcessEnv) => ChildProcess) {
    this.#fork = fork;
  }

  signal(signal: NodeJS.Signals): void {
    this.isStopping ||= STOP_SIGNALS.includes(signal);
    for (const child of this.#children) child.kill(signal);
  }

  /** Starts a server, and resolves once it has ended without a successor. */
  async run(): Promise<ServerExit> {
    for (let child = this.#start(undefined); ; ) {
      const [status, signal] = (await child.closed) as [number, NodeJS.Signals | null];
      const { successor, hasServed, failure } = child;
      // A successor goes on with its deploy if the old process crashes.
      if (successor && (await hasServedOrEnded(successor))) child = successor;
      else if (child.isReloaded && !this.isStopping) child = this.#start(undefined);
      else return { status, signal, hasServed, failure };
    }
  }

  #start(succession: Succession | undefined): Supervised {
    const orders: Orders = { port: this.#port, succession };
    const forked = this.#fork({ ...process.env, [VARIABLE]: JSON.stringify(orders) });
    // Unlike "exit", this comes after the child's last message.
    const closed = once(forked, "close").finally(() => this.#children.delete(forked));
    const child: Supervised = {
      process: forked,
      closed,
      successor: null,
      hasServed: false,
      isReloaded: false,
      failure: null,
    };
    this.#children.add(forked);
    forked.on("message", (message: SupervisionMessage | null, handle) => {
      if (message?.supervision) this.#handle(child, message, handle as Server | undefined);
    });
    return child;
  }

  #handle(child: Supervised, message: SupervisionMessage, listener: Server | undefined): void {
    const { successor } = child;
    if (message.supervision === "serving")
      [child.hasServed, this.server, this.#port] = [true, child.process, message.port];
    else if (message.supervision === "failed") child.failure = message.reason;
    else if (message.supervision === "reloaded") child.isReloaded = true;
    else if (message.supervision === "startSuccessor") this.#startSuccessor(child, message.succession);
    else if (message.supervision === "endSuccessor") {
      child.successor = null;
      successor?.process.kill("SIGKILL");
    } else if (listener) {
      // Node listens on a socket that it receives, so this process lets go of it before it can accept anything.
      listener.on("connection", (socket) => socket.destroy());
      if (successor) successor.process.send(message, listener, () => listener.close());
      else listener.close();
    }
  }

  #startSuccessor(child: Supervised, succession: Succession): void {
    if (this.isStopping) return;
    const successor = this.#start(succession);
    child.successor = successor;
    const ended = (cause: unknown): void => {
      if (child.successor !== successor || successor.hasServed) return;
      const reason = successor.failure ?? `the new process ended with ${cause}`;
      child.process.send({ supervision: "failed", reason } satisfies SupervisionMessage, () => {});
    };
    successor.closed.then(([status, signal]) => ended(signal ?? `status ${status}`), ended);
  }
}

/** Gives whether the child has served, as soon as that is known. */
function hasServedOrEnded(child: Supervised): Promise<boolean> {
  return new Promise((resolve) => {
    const check = (): void => void (child.hasServed && resolve(true));
    const ended = (): void => resolve(child.hasServed);
    check();
    child.process.on("message", check);
    child.closed.then(ended, ended);
  });
}

/**
 * Runs this program again in a child, and replaces the child whenever it hangs or crashes. Otherwise the two act as one
 * process: signals go to the child, and this gives the child's exit status or ends by the signal that ended the child.
 */
export async function supervise(log: (...entry: Parameters<Log>) => Promise<void>): Promise<number> {
  const supervisor = new Supervisor((env) => fork(process.argv[1]!, process.argv.slice(2), { env }));
  const forward = (signal: NodeJS.Signals): void => supervisor.signal(signal);
  for (const signal of [...STOP_SIGNALS, ...OTHER_SIGNALS]) process.on(signal, forward);
  for (let failedStarts = 0; ; ) {
    const { status, signal, hasServed } = await supervisor.run();
    failedStarts = hasServed ? 0 : failedStarts + 1;
    if (signal === null) return status;
    if (!CRASH_SIGNALS.includes(signal)) {
      process.off(signal, forward).kill(process.pid, signal);
      // The first process of a container survives that.
      return 128 + constants.signals[signal];
    }
    if (supervisor.isStopping)
      throw new InputError(`the server ended with ${signal} while it was stopping, so play may be unsaved`);
    if (failedStarts === MOST_FAILED_STARTS)
      throw new InputError(`the server ended with ${signal} while it was starting, ${failedStarts} times in a row`);
    void log("error", "the server ended, and will be started again", { cause: signal });
  }
}
