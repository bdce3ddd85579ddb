import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../base/errors.ts";
import type { Bus } from "../../ports/bus.ts";
import type { Store } from "../../ports/store.ts";
import { indexKeyOf, nameIn, WORLD_KEY } from "../../protocol/rows/rows.ts";
import { OLDEST_FORMAT } from "../migrate/format.ts";

/** A region in which anything moves commits several times in this long, and every member sends several heartbeats. */
const WATCH_MS = 2000;

/**
 * Throws if a process of release 0.1.0 is seen to be using a shared store. That release has no leases, so this watches
 * for its commits, and for its heartbeats if there is a bus. An idle process without a bus cannot be seen. The upgrade
 * of the store fences such a process, which then ends at its next login or commit.
 */
export async function checkFirstReleaseStopped(
  store: Store,
  openBus: ((name: string) => Promise<Bus>) | null,
): Promise<void> {
  const before = await busNameOfFirstRelease(store);
  if (before === null) return;
  const bus = await openBus?.(before);
  let active = false;
  try {
    bus?.listen("watcher", () => {
      active = true;
    });
    const versions = await regionVersions(store);
    await sleep(WATCH_MS);
    if ((await regionVersions(store)) !== versions) active = true;
  } finally {
    await bus?.close();
  }
  // Another process of this version may have upgraded the store meanwhile, and then the commits were its own.
  if (!active || (await busNameOfFirstRelease(store)) === null) return;
  throw new InputError(
    "Marchland 0.1.0 is still running on this store, and cannot work together with this version. " +
      "Stop every process of that version first. The data is unchanged.",
  );
}

/** Null unless the store still has that release's format. */
async function busNameOfFirstRelease(store: Store): Promise<string | null> {
  const [row] = await store.read([WORLD_KEY]);
  const world = row?.value as { format: number; id: string } | undefined;
  return world?.format === OLDEST_FORMAT ? world.id : null;
}

/** A text that changes with every commit of any region. */
async function regionVersions(store: Store): Promise<string> {
  const regions = await store.list([indexKeyOf.awake]);
  const progress = await store.list(regions.map(({ key }) => indexKeyOf.progress(nameIn(key, "region")!)));
  return [...regions, ...progress]
    .map(({ key, version }) => `${key} ${version}`)
    .sort()
    .join();
}
