import { setTimeout as sleep } from "node:timers/promises";
import { type Change, type Row, removeRow, type Store } from "../../ports/store.ts";
import { indexKeyOf, nameIn } from "../../protocol/rows/rows.ts";
import { secret } from "../host.ts";
import type { ForkRole } from "../processes/forks.ts";
import { EXPIRY_MS, RENEW_MS } from "../processes/lease.ts";
import { type Attempt, abortAttempt, DEPLOY_INDEX_KEY, DEPLOY_KEY, deploysIn, type StoredDeploys } from "./state.ts";

/** The id of the one process that runs on a data folder. Any other process has the id of its lease. */
export const FOLDER_PROCESS = "folder";
const [LOADING_POLL_MS, PAUSED_POLL_MS] = [25, 5];
/** One poll counts as no more than this, so that a stall of this process or of the store makes nobody seem dead. */
const LONGEST_POLL_MS = 100;
const DEADLINES_MS = { loading: 60_000, pausing: 10_000, switching: 30_000 };

/** What a process says about itself during a deploy. */
export interface DeployProgress {
  readonly process: string;
  readonly side: "old" | "new";
  /** An old process is `paused` once it holds no shard and no port, and a new process once it has its ports. */
  readonly stage: "loading" | "ready" | "paused" | "running";
  readonly roles: readonly ForkRole[];
  /** In a reload, the old process whose supervisor has started this one. */
  readonly replaces: string | null;
  readonly port: number | null;
  /** The players that an old process had at the pause, or that a new process has now. */
  readonly players: number;
}

/** The store at one moment, as far as a deploy is concerned. */
export interface DeployView extends StoredDeploys {
  /** Null if another attempt has taken the place of this one. */
  readonly attempt: Attempt | null;
  /** By id, the live old processes. One that has yet to notice the deploy has no progress. */
  readonly outgoing: ReadonlyMap<string, DeployProgress | null>;
  readonly incoming: readonly DeployProgress[];
  /** The rows of earlier attempts, and the leases that have expired. */
  readonly leftovers: readonly Row[];
  /** For how long this process has seen the present phase. */
  readonly phaseMs: number;
}

/** Whether the new processes are enough to run the world. */
export function isCovered({ attempt, outgoing, incoming }: DeployView): boolean {
  if (!attempt!.isReload) return new Set(incoming.flatMap(({ roles }) => roles)).size === 2;
  return incoming.length > 0 && [...outgoing.keys()].every((id) => incoming.some(({ replaces }) => replaces === id));
}

/** Why an attempt that is under way must be given up, if it must. */
function problemIn(view: DeployView): string | null {
  const { phase, isReload, switcher } = view.attempt!;
  const { incoming, phaseMs } = view;
  const late = (what: string, ms: number): string | null => (phaseMs > ms ? `${what} within ${ms / 1000} s` : null);
  if (phase === "loading") {
    if (isReload) return late("the new processes did not load the world", DEADLINES_MS.loading);
    return incoming.length === 0 ? "the new processes have ended" : null;
  }
  if (!isCovered(view) || (switcher !== null && !incoming.some(({ process }) => process === switcher)))
    return "a new process has ended";
  if (phase === "switching") return late("the store was not switched", DEADLINES_MS.switching);
  const hasPorts = incoming.every(({ stage }) => stage === "paused");
  return late(
    hasPorts ? "the old processes did not pause" : "a new process did not get its port",
    DEADLINES_MS.pausing,
  );
}

/** One process's part in one attempt: it keeps a row with its progress, and watches the others' rows. */
export class Participant {
  readonly #store: Store;
  readonly #attemptId: string;
  readonly #prefix: string;
  /** By process: the versions of its rows, and the time at which they last changed. */
  readonly #heard = new Map<string, { readonly versions: string; readonly ms: number }>();
  #progress: DeployProgress;
  #written: DeployProgress | null = null;
  #writtenMs = 0;
  #version: string | null = null;
  /** A clock that advances only with successful polls. */
  #clockMs = 0;
  #polledMs = performance.now();
  #phase: { readonly name: Attempt["phase"] | undefined; readonly sinceMs: number } = { name: "loading", sinceMs: 0 };
  #polling: Promise<unknown> | undefined;
  #hasLeft = false;

  constructor(store: Store, attemptId: string, progress: DeployProgress) {
    this.#store = store;
    this.#attemptId = attemptId;
    this.#prefix = `${DEPLOY_KEY}/${attemptId}/`;
    this.#progress = progress;
  }

  get progress(): DeployProgress {
    return this.#progress;
  }

  update(changed: Partial<DeployProgress>): void {
    this.#progress = { ...this.#progress, ...changed };
  }

  /** Writes its progress together with the other changes, and gives whether they have landed. */
  async write(...others: Change[]): Promise<boolean> {
    const put = { indexKey: DEPLOY_INDEX_KEY, version: secret(), value: this.#progress };
    const conflicts = await this.#store.commit([{ key: this.#key, expect: this.#version, put }, ...others]);
    if (conflicts.length > 0) return false;
    [this.#version, this.#written, this.#writtenMs] = [put.version, put.value, performance.now()];
    return true;
  }

  /** Waits a moment, and gives the next view, or null once it has left. It outlasts an outage of the store. */
  async poll(): Promise<DeployView | null> {
    await sleep(this.#phase.name === "loading" ? LOADING_POLL_MS : PAUSED_POLL_MS);
    while (!this.#hasLeft) {
      const polling = this.#look().catch(() => null);
      this.#polling = polling;
      const view = await polling;
      if (view && !this.#hasLeft) return view;
      await sleep(LONGEST_POLL_MS);
    }
    return null;
  }

  /** Gives the attempt up if there is a reason to, and says whether there was one. The next view shows the outcome. */
  async abortIfStuck(view: DeployView, ownProblem: string | null): Promise<boolean> {
    const problem = ownProblem ?? problemIn(view);
    const processes = view.incoming.map(({ process }) => process);
    if (problem !== null) await abortAttempt(this.#store, view, processes, problem).catch(() => {});
    return problem !== null;
  }

  /** If the store does not answer, the row stays until the next deploy. */
  async leave(): Promise<void> {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    const remove = async (): Promise<void> => {
      await this.#polling;
      await this.#store.commit([{ key: this.#key, expect: this.#version, put: null }]);
    };
    await Promise.race([remove().catch(() => {}), sleep(1000, undefined, { ref: false })]);
  }

  get #key(): string {
    return this.#prefix + this.#progress.process;
  }

  async #look(): Promise<DeployView> {
    if (this.#written !== this.#progress || performance.now() - this.#writtenMs >= RENEW_MS) await this.write();
    const rows = await this.#store.list([DEPLOY_INDEX_KEY, indexKeyOf.processes]);
    this.#version = rows.find(({ key }) => key === this.#key)?.version ?? null;
    this.#clockMs += Math.min(performance.now() - this.#polledMs, LONGEST_POLL_MS);
    this.#polledMs = performance.now();

    const stored = deploysIn(rows.find(({ key }) => key === DEPLOY_KEY));
    const attempt = stored.state.attempt?.id === this.#attemptId ? stored.state.attempt : null;
    if (attempt?.phase !== this.#phase.name) this.#phase = { name: attempt?.phase, sinceMs: this.#clockMs };
    const byProcess = new Map<string, Row[]>(attempt?.hasLeases ? [] : [[FOLDER_PROCESS, []]]);
    const leftovers: Row[] = [];
    for (const row of rows) {
      const id = row.key.startsWith(this.#prefix) ? row.key.slice(this.#prefix.length) : nameIn(row.key, "process");
      if (id !== null) byProcess.set(id, [...(byProcess.get(id) ?? []), row]);
      else if (row.key !== DEPLOY_KEY) leftovers.push(row);
    }
    const [outgoing, incoming] = [new Map<string, DeployProgress | null>(), [] as DeployProgress[]];
    for (const [id, own] of byProcess) {
      const progress = own.find(({ indexKey }) => indexKey === DEPLOY_INDEX_KEY)?.value as DeployProgress | undefined;
      if (!this.#isAlive(id, own)) leftovers.push(...own);
      else if (progress?.side === "new") incoming.push(progress);
      else outgoing.set(id, progress ?? null);
    }
    return { ...stored, attempt, outgoing, incoming, leftovers, phaseMs: this.#clockMs - this.#phase.sinceMs };
  }

  #isAlive(process: string, rows: readonly Row[]): boolean {
    const versions = String(rows.map(({ version }) => version).sort());
    if (this.#heard.get(process)?.versions !== versions) this.#heard.set(process, { versions, ms: this.#clockMs });
    return this.#clockMs - this.#heard.get(process)!.ms < EXPIRY_MS;
  }

  /** Deletes the rows that nobody needs, so that the next deploy does not wait for their processes. */
  async removeLeftovers({ leftovers }: DeployView): Promise<void> {
    if (leftovers.length > 0) await this.#store.commit(leftovers.map(removeRow)).catch(() => {});
  }
}
