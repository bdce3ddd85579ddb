import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../base/errors.ts";
import type { Store } from "../../ports/store.ts";
import type { Log } from "../log.ts";
import { type Lease, RENEW_MS } from "../processes/lease.ts";
import type { Supervision } from "../processes/supervisor.ts";
import { type DeployProgress, type DeployView, FOLDER_PROCESS, Participant } from "./participant.ts";
import { type Attempt, type DeployNotes, isUnderWay, newAttempt, putDeploys, readDeploys } from "./state.ts";

/** Players who have not resumed this long after the last one that did are not waited for. */
const STRAGGLER_MS = 3000;
/** On a machine that is very busy, even the first player may take longer than that. */
const FIRST_PLAYER_MS = 10_000;
const UNSUPERVISED =
  "a process of this world cannot start another: it runs with --no-restart, in a debugger or through serve(). " +
  "Start the new version with --deploy-id instead.";

/** The outcome of a deploy that has succeeded. */
export interface DeployReport extends DeployNotes {
  /** From the order to pause until the last player that resumed was welcomed. */
  readonly pauseMs: number;
  /** How many players were connected at the pause, and how many of them were back when this report was made. */
  readonly players: number;
  readonly resumed: number;
}

/** The running process, as a deploy controls it. */
export interface Incumbent {
  readonly store: Store;
  readonly log: Log;
  readonly lease: Lease | null;
  readonly generation: number;
  readonly supervision: Supervision | null;
  describe(): Pick<DeployProgress, "roles" | "port" | "players">;
  /** Releases every shard and gives up the ports. Clients stay connected, and get the last events. */
  pause(): Promise<void>;
  /** Closes the clients, which resume in the new processes. */
  dismiss(): Promise<void>;
  /** Undoes both. */
  resume(): Promise<void>;
  /** Ends the process in good order, or with the failure. */
  stop(failure?: unknown): void;
}

/** A running process's side of a deploy. It watches the store for one to begin. */
export class Outgoing {
  readonly #process: Incumbent;
  readonly #closing = new AbortController();
  #current: { readonly id: string; readonly outcome: Promise<DeployReport> } | null = null;
  #participant: Participant | null = null;

  constructor(process: Incumbent) {
    this.#process = process;
    void this.#watch();
  }

  /** Has every process of the world replaced by one that loads the world's module again. */
  async reload(): Promise<DeployReport> {
    const { store, lease, generation, supervision } = this.#process;
    if (!supervision) throw new InputError(UNSUPERVISED);
    const stored = await readDeploys(store);
    const { state } = stored;
    const busy = new InputError("another deploy is under way");
    if (this.#participant || isUnderWay(state.attempt) || state.generation !== generation) throw busy;
    const [hasLeases, shared] = [lease !== null, lease?.run.shared ?? false];
    const attempt = await newAttempt(store, { isReload: true, deployId: state.deployId, hasLeases, shared });
    if ((await store.commit([putDeploys(stored, { attempt })])).length > 0) throw busy;
    return this.#takePart(attempt);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#participant?.leave();
  }

  async #watch(): Promise<void> {
    const { signal } = this.#closing;
    while (await sleep(RENEW_MS, true, { signal }).catch(() => false)) {
      const stored = await readDeploys(this.#process.store).catch(() => null);
      if (!stored || this.#participant || signal.aborted) continue;
      const { generation, attempt } = stored.state;
      // The deploy has not waited for this process, which was stalled or cut off.
      if (generation > this.#process.generation) return this.#end(attempt);
      if (isUnderWay(attempt)) await this.#takePart(attempt!).catch(() => {});
    }
  }

  #takePart(attempt: Attempt): Promise<DeployReport> {
    if (this.#current?.id !== attempt.id) this.#current = { id: attempt.id, outcome: this.#follow(attempt) };
    return this.#current.outcome;
  }

  async #follow(attempt: Attempt): Promise<DeployReport> {
    const { store, log, lease, generation, supervision } = this.#process;
    const id = lease?.id ?? FOLDER_PROCESS;
    const progress = { ...this.#process.describe(), process: id, side: "old", stage: "ready", replaces: null } as const;
    const participant = new Participant(store, attempt.id, progress);
    this.#participant = participant;
    log("info", "a deploy has begun");
    let problem = attempt.isReload && !supervision ? UNSUPERVISED : null;
    if (attempt.isReload) {
      supervision?.startSuccessor({ attempt: attempt.id, replaces: id }, (reason) => {
        problem = reason;
      });
    }
    let [pausing, dismissing]: (Promise<void> | undefined)[] = [];
    let pausedMs = performance.now();
    for (;;) {
      const view = await participant.poll();
      if (!view) throw new InputError("the server is stopping");
      const { phase = "failed", error = "the deploy has been called off" } = view.attempt ?? {};
      if (view.state.generation > generation) {
        await (dismissing ?? this.#process.dismiss());
        const report = await measurePause(participant, view, pausedMs);
        log("info", "a deploy has replaced this process", { ...report });
        this.#end(attempt);
        return report;
      }
      if (phase === "failed") {
        log("error", "the deploy has failed, and this version runs on", { cause: error });
        supervision?.endSuccessor();
        await Promise.all([participant.leave(), pausing, dismissing]);
        if (pausing) await this.#process.resume().catch(this.#process.stop);
        this.#participant = null;
        throw new InputError(error!);
      }
      if (phase !== "loading" && !pausing) {
        pausedMs = performance.now();
        participant.update(this.#process.describe());
        pausing = this.#process.pause().then(() => participant.update({ stage: "paused" }), this.#process.stop);
      }
      // Only now has every worker sent its last events.
      if (phase === "switching") dismissing ??= this.#process.dismiss();
      await participant.abortIfStuck(view, problem);
    }
  }

  #end(attempt: Attempt | null): void {
    if (attempt?.isReload) this.#process.supervision?.reloaded();
    this.#process.stop();
  }
}

/** Waits until the new processes have as many players as the old processes had. */
async function measurePause(participant: Participant, first: DeployView, pausedMs: number): Promise<DeployReport> {
  const count = (all: Iterable<DeployProgress | null>): number =>
    [...all].reduce((sum, it) => sum + (it?.players ?? 0), 0);
  const players = count(first.outgoing.values());
  let [resumed, resumedMs] = [-1, performance.now()];
  for (let view: DeployView | null = first; view?.attempt; view = await participant.poll()) {
    const isRunning = view.incoming.every(({ stage }) => stage === "running");
    if (isRunning && count(view.incoming) > resumed) [resumed, resumedMs] = [count(view.incoming), performance.now()];
    if (resumed >= players || performance.now() - resumedMs > (resumed > 0 ? STRAGGLER_MS : FIRST_PLAYER_MS)) break;
  }
  return {
    ...(first.attempt?.notes ?? { changes: [], warnings: [] }),
    pauseMs: Math.round(resumedMs - pausedMs),
    players,
    resumed: Math.max(0, Math.min(resumed, players)),
  };
}
