import { InputError } from "../base/errors.ts";
import { TIMES } from "../base/limits.ts";
import { type Bus, EVERYONE } from "../ports/bus.ts";
import type { Store } from "../ports/store.ts";
import type { Rules } from "../world/rules.ts";
import { prepareWorld } from "./enrol.ts";
import { secret } from "./host.ts";
import type { Log } from "./log.ts";
import { isFolder } from "./options.ts";
import { until } from "./until.ts";

export async function openSharedBus(url: string, worldId: string, log: Log): Promise<Bus> {
  return (await import("../bus/nats.ts")).openNatsBus(url, worldId, log);
}

/** Whether any member of the world beats on this bus. */
async function isHeard(url: string, worldId: string): Promise<boolean> {
  const bus = await openSharedBus(url, worldId, () => {});
  let heard = false;
  bus.listen(EVERYONE, () => {
    heard = true;
  });
  await until(() => heard, 4 * TIMES.beatMs);
  await bus.close();
  return heard;
}

/** Makes the store fit the rules, unless a running cluster has others, and gives the world's id. */
export async function joinWorld(store: Store, rules: Rules, where: string, bus: string | undefined): Promise<string> {
  try {
    const isRunning = bus ? (worldId: string): Promise<boolean> => isHeard(bus, worldId) : undefined;
    return (await prepareWorld(store, rules, { makeId: secret, isRunning })).worldId;
  } catch (error) {
    // A URL may hold a password, so only a folder is named.
    if (!(error instanceof InputError) || error.cause || !isFolder(where)) throw error;
    throw new InputError(`${where}: ${error.message}`);
  }
}
