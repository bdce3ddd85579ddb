import { setTimeout as sleep } from "node:timers/promises";
import { type FolderLock, folderInUse } from "../../adapters/store/lock.ts";
import { InputError, quote } from "../../base/errors.ts";
import type { Rules } from "../../game/rules.ts";
import type { Bus } from "../../ports/bus.ts";
import type { Change, Store } from "../../ports/store.ts";
import { Incoming, type NewProcess } from "../deploy/incoming.ts";
import {
  checkNotReplaced,
  isUnderWay,
  newAttempt,
  readDeploys,
  recordStart,
  type StoredDeploys,
  unchanged,
} from "../deploy/state.ts";
import { secret } from "../host.ts";
import type { Log } from "../log.ts";
import { planDeploy } from "../migrate/plan.ts";
import { prepareWorld } from "../migrate/prepare.ts";
import { until } from "../until.ts";
import { checkFirstReleaseStopped } from "./first-release.ts";
import type { ForkRole } from "./forks.ts";
import { checkSameVersion, expiredLeases, findRun, Lease, RENEW_MS, type Run, storeInUse } from "./lease.ts";
import type { Succession } from "./supervisor.ts";

/** The old processes stop pinging in the middle of a deploy, so the bus is checked again this many times. */
const BUS_CHECKS = 3;
/** A starting process waits this many times for a deploy that it cannot take part in. */
const [DEPLOY_WAITS, DEPLOY_WAIT_MS] = [40, 250];

/**
 * The bus address at which each process pings, from before its members have started. A starting process listens there
 * to check that it has the cluster's bus.
 */
export const PING_ADDRESS = "presence";

export async function openSharedBus(url: string, runId: string, log: Log): Promise<Bus> {
  return (await import("../../adapters/bus/nats.ts")).openNatsBus(url, runId, log);
}

/** A process that is starting. */
export interface StartingProcess {
  readonly store: Store;
  readonly rules: Rules;
  readonly roles: readonly ForkRole[];
  /** Null for a database. */
  readonly lock: FolderLock | null;
  readonly bus: string | undefined;
  readonly deployId: string | null;
  readonly succession: Succession | undefined;
  readonly log: Log;
}

/** A process may either run at once, with a lease unless it has a data folder, or has to take over from others first. */
export type Admission = Incoming | { readonly lease: Lease | null; readonly generation: number };

/** Prepares the store for the rules, unless another game or another Marchland version is using it. */
export async function joinWorld(starting: StartingProcess): Promise<Admission> {
  const { store, rules, lock, bus, deployId, succession, log } = starting;
  if (succession) return joinReload(starting, succession);
  if (!lock) await checkFirstReleaseStopped(store, bus === undefined ? null : (name) => openSharedBus(bus, name, log));
  for (let deployWaits = 0, busChecks = 0; ; ) {
    const found = lock ? null : await findRun(store);
    const deploys = await readDeploys(store);
    const { attempt, generation, deployId: runningId } = deploys.state;
    const current = found?.current;
    const isRunning = current !== undefined || lock?.holder !== undefined;
    const takesOver = isRunning && deployId !== null && deployId !== runningId;
    if (current) checkSameVersion(current);
    checkNotReplaced(deploys.state, deployId, rules.digest);

    if (isRunning && isUnderWay(attempt)) {
      const isOwn = attempt!.deployId === deployId && attempt!.run.shared && bus !== undefined;
      if (attempt!.phase !== "loading" || (takesOver && !isOwn)) {
        if (++deployWaits > DEPLOY_WAITS) throw new InputError("another deploy is under way");
        await sleep(DEPLOY_WAIT_MS);
        continue;
      }
    }
    if (isRunning && !takesOver) checkMayJoin(starting, current, runningId);
    if (current?.shared && bus && !(await isOnSameBus(await openSharedBus(bus, current.id, log), store))) {
      // A deploy may have ended that run meanwhile.
      const [latest, { state }] = [await findRun(store), await readDeploys(store)];
      if (state.generation !== generation || latest.current?.id !== current.id) continue;
      if (isUnderWay(state.attempt) && ++busChecks <= BUS_CHECKS) continue;
      throw new InputError(
        "a cluster is running on this store, and cannot be heard on this bus. Give every process the same --bus.",
      );
    }
    if (takesOver) {
      const incoming = await joinDeploy(starting, deploys);
      if (incoming) return incoming;
      continue;
    }
    await prepare(starting, isRunning, found?.unchanged);
    const record = isRunning ? unchanged(deploys) : recordStart(deploys, deployId);
    const lease = found && (await Lease.take(store, found, bus !== undefined, record));
    if (found ? lease : !record.put || (await store.commit([record])).length === 0) return { lease, generation };
  }
}

function checkMayJoin(
  { lock, bus, deployId }: StartingProcess,
  current: Run | undefined,
  runningId: string | null,
): void {
  if (lock) throw folderInUse(lock);
  if (!(bus && current!.shared)) throw storeInUse(current!);
  // It may have older handlers, which no digest would show.
  if (deployId !== runningId)
    throw new InputError(
      `the cluster runs the deploy ${quote(runningId)}. To join it, give this process that --deploy-id.`,
    );
}

async function prepare(
  { store, rules, lock, log }: StartingProcess,
  running: boolean,
  condition?: Change,
): Promise<void> {
  try {
    for (const warning of await prepareWorld(store, rules, { secret, running, condition })) log("warn", warning);
  } catch (error) {
    if (!lock || !(error instanceof InputError) || error.cause) throw error;
    // A URL may hold a password, so only a folder is named.
    throw new InputError(`${lock.dir}: ${error.message}`);
  }
}

/** Throws if the new definition does not fit the store. */
async function newProcessOf({ store, rules, roles, succession }: StartingProcess): Promise<NewProcess> {
  const { changes, warnings, failures } = await planDeploy(store, rules);
  const notes = { changes, warnings: [...warnings, ...failures] };
  return { rules, roles, notes, replaces: succession?.replaces ?? null };
}

async function joinDeploy(starting: StartingProcess, deploys: StoredDeploys): Promise<Incoming | null> {
  const { store, lock, bus, deployId } = starting;
  const newProcess = await newProcessOf(starting);
  const { attempt: latest } = deploys.state;
  const attempt = isUnderWay(latest)
    ? latest!
    : await newAttempt(store, { isReload: false, deployId, hasLeases: !lock, shared: bus !== undefined });
  return Incoming.join(store, deploys, attempt, newProcess);
}

async function joinReload(starting: StartingProcess, succession: Succession): Promise<Incoming> {
  const newProcess = await newProcessOf(starting);
  for (;;) {
    const deploys = await readDeploys(starting.store);
    const { attempt } = deploys.state;
    if (attempt?.id !== succession.attempt || attempt.phase !== "loading")
      throw new InputError("the reload has gone on without this process");
    checkSameVersion(attempt.run);
    const incoming = await Incoming.join(starting.store, deploys, attempt, newProcess);
    if (incoming) return incoming;
  }
}

/**
 * False if other processes are running on the store and cannot be heard on this bus. The two halves of such a cluster
 * would keep taking regions from each other.
 */
async function isOnSameBus(bus: Bus, store: Store): Promise<boolean> {
  let heard = false;
  bus.listen(PING_ADDRESS, () => {
    heard = true;
  });
  await until(() => heard, 10 * RENEW_MS);
  await bus.close();
  return heard || (await expiredLeases(store)) !== null;
}
