import { InputError } from "../../base/errors.ts";
import type { Rules } from "../../game/rules.ts";
import type { Bus } from "../../ports/bus.ts";
import type { Change, Store } from "../../ports/store.ts";
import { secret } from "../host.ts";
import type { Log } from "../log.ts";
import { prepareWorld } from "../migrate/prepare.ts";
import { isFolder } from "../options.ts";
import { until } from "../until.ts";
import { checkFirstReleaseStopped } from "./first-release.ts";
import { expiredLeases, Lease, RENEW_MS, type Run } from "./lease.ts";

/**
 * The bus address at which each process pings, from before its members have started. A starting process listens there
 * to check that it has the cluster's bus.
 */
export const PING_ADDRESS = "presence";

export async function openSharedBus(url: string, runId: string, log: Log): Promise<Bus> {
  return (await import("../../adapters/bus/nats.ts")).openNatsBus(url, runId, log);
}

/**
 * Prepares the store for the rules, unless another game or another Marchland version is using it. Returns the process's
 * lease, or null for a data folder, which has a lock instead.
 */
export async function joinWorld(
  store: Store,
  rules: Rules,
  where: string,
  bus: string | undefined,
  log: Log,
): Promise<Lease | null> {
  const prepare = async (current?: Run, condition?: Change): Promise<void> => {
    if (current) await checkSameBus(await openSharedBus(bus!, current.id, log), store);
    const running = current !== undefined;
    for (const warning of await prepareWorld(store, rules, { secret, running, condition })) log("warn", warning);
  };
  if (!isFolder(where)) {
    await checkFirstReleaseStopped(store, bus === undefined ? null : (name) => openSharedBus(bus, name, log));
    return Lease.take(store, bus !== undefined, prepare);
  }
  try {
    await prepare();
    return null;
  } catch (error) {
    if (!(error instanceof InputError) || error.cause) throw error;
    // A URL may hold a password, so only a folder is named.
    throw new InputError(`${where}: ${error.message}`);
  }
}

/**
 * Throws if other processes are running on the store and cannot be heard on this bus. The two halves of such a cluster
 * would keep taking regions from each other.
 */
async function checkSameBus(bus: Bus, store: Store): Promise<void> {
  let heard = false;
  bus.listen(PING_ADDRESS, () => {
    heard = true;
  });
  await until(() => heard, 10 * RENEW_MS);
  await bus.close();
  if (heard || (await expiredLeases(store))) return;
  throw new InputError(
    "a cluster is running on this store, and cannot be heard on this bus. Give every process the same --bus.",
  );
}
