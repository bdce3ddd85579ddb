// The processes of a deploy agree through one row of the store. Each step replaces that row on condition that it has
// not changed, so any process may take a step, and a crash leaves either the old version in charge or the new one.

import { InputError, quote } from "../../base/errors.ts";
import type { Change, Row, Store } from "../../ports/store.ts";
import { WORLD_KEY } from "../../protocol/rows/rows.ts";
import { secret } from "../host.ts";
import { Lease, newRun, type Run } from "../processes/lease.ts";

export const DEPLOY_KEY = "deploy";
export const DEPLOY_INDEX_KEY = "deploy";
const REMEMBERED_IDS = 1000;

/** What a deploy changes, in sentences for the operator. */
export interface DeployNotes {
  readonly changes: readonly string[];
  readonly warnings: readonly string[];
}

/** One attempt to replace all the processes of a world. */
export interface Attempt {
  readonly id: string;
  /**
   * `loading`: the new processes start, and play goes on. `pausing`: the old workers release their shards, and the new
   * processes take the ports. `switching`: the old gateways close their clients, and the store is switched.
   */
  readonly phase: "loading" | "pausing" | "switching" | "done" | "failed";
  /** Each old process has its supervisor start a successor. Otherwise the new processes have come by themselves. */
  readonly isReload: boolean;
  readonly deployId: string | null;
  /** The run of the new processes. Its id is new, so the two versions never share a bus. */
  readonly run: Run;
  /** False in a data folder. */
  readonly hasLeases: boolean;
  /** The version of the world's row before the switch. */
  readonly worldVersion: string;
  /** That of the new definition, once a process has loaded it. */
  readonly digest: string | null;
  readonly notes: DeployNotes;
  /** The process that switches the store. */
  readonly switcher: string | null;
  readonly error: string | null;
}

export interface DeployState {
  /** How many deploys have succeeded. A process that belongs to an earlier generation has been replaced. */
  readonly generation: number;
  readonly deployId: string | null;
  /** The deploy ids that have been replaced. Processes that had none are listed by their definition's digest. */
  readonly replaced: readonly string[];
  /** The latest attempt. */
  readonly attempt: Attempt | null;
}

export interface StoredDeploys {
  readonly state: DeployState;
  readonly version: string | null;
}

export function deploysIn(row: Row | undefined): StoredDeploys {
  const state = (row?.value as DeployState | undefined) ?? {
    generation: 0,
    deployId: null,
    replaced: [],
    attempt: null,
  };
  return { state, version: row?.version ?? null };
}

export async function readDeploys(store: Store): Promise<StoredDeploys> {
  return deploysIn((await store.read([DEPLOY_KEY]))[0]);
}

export function isUnderWay(attempt: Attempt | null): boolean {
  return attempt !== null && attempt.phase !== "done" && attempt.phase !== "failed";
}

export function unchanged({ version }: StoredDeploys): Change {
  return { key: DEPLOY_KEY, expect: version };
}

export function putDeploys(before: StoredDeploys, changed: Partial<DeployState>): Change {
  const value: DeployState = { ...before.state, ...changed };
  return { ...unchanged(before), put: { indexKey: DEPLOY_INDEX_KEY, version: secret(), value } };
}

export function putAttempt(before: StoredDeploys, changed: Partial<Attempt>): Change {
  return putDeploys(before, { attempt: { ...before.state.attempt!, ...changed } });
}

export async function newAttempt(
  store: Store,
  { shared, ...given }: Pick<Attempt, "isReload" | "deployId" | "hasLeases"> & Pick<Run, "shared">,
): Promise<Attempt> {
  const [world] = await store.read([WORLD_KEY]);
  return {
    ...given,
    id: secret(),
    phase: "loading",
    run: await newRun(store, shared),
    worldVersion: world?.version ?? "",
    digest: null,
    notes: { changes: [], warnings: [] },
    switcher: null,
    error: null,
  };
}

/** Throws if a deploy has replaced this process's version, as when an old container is started again. */
export function checkNotReplaced(state: DeployState, deployId: string | null, digest: string): void {
  if (deployId === state.deployId || !state.replaced.includes(deployId ?? digest)) return;
  const what = deployId === null ? "this game definition" : `the deploy ${quote(deployId)}`;
  throw new InputError(`${what} has been replaced by a later deploy. To go back to it, give it a new --deploy-id.`);
}

function withReplaced({ replaced }: DeployState, id: string | null): readonly string[] {
  return id === null ? replaced : [...replaced, id].slice(-REMEMBERED_IDS);
}

/** For the first process of a stopped world. It forgets an attempt whose processes have all ended. */
export function recordStart(before: StoredDeploys, deployId: string | null): Change {
  const { state } = before;
  if (state.deployId === deployId && !isUnderWay(state.attempt)) return unchanged(before);
  const isNew = deployId !== null && deployId !== state.deployId;
  return putDeploys(before, { deployId, replaced: withReplaced(state, isNew ? state.deployId : null), attempt: null });
}

/** Puts the new processes in charge. They get their leases in the same commit, so that the world never looks stopped. */
export async function completeAttempt(
  store: Store,
  before: StoredDeploys,
  processes: readonly string[],
  warnings: readonly string[] = [],
): Promise<void> {
  const { state } = before;
  const attempt = state.attempt!;
  const { deployId, worldVersion, digest } = attempt;
  const oldId = state.deployId ?? (worldVersion === digest ? null : worldVersion);
  const notes = { ...attempt.notes, warnings: [...new Set([...attempt.notes.warnings, ...warnings])] };
  const done = putDeploys(before, {
    generation: state.generation + 1,
    deployId,
    replaced: withReplaced(state, attempt.isReload ? null : oldId),
    attempt: { ...attempt, phase: "done", notes },
  });
  await store.commit([done, ...(attempt.hasLeases ? await Lease.grant(store, attempt.run, processes) : [])]);
}

/** Leaves the old processes in charge, unless the store has been switched: then only the new definition can run. */
export async function abortAttempt(
  store: Store,
  before: StoredDeploys,
  processes: readonly string[],
  error: string,
): Promise<void> {
  const { phase, worldVersion } = before.state.attempt!;
  const unswitched = phase === "switching" ? [{ key: WORLD_KEY, expect: worldVersion }] : [];
  const conflicts = await store.commit([putAttempt(before, { phase: "failed", error }), ...unswitched]);
  if (conflicts.includes(WORLD_KEY)) await completeAttempt(store, before, processes);
}
