import { checkSync } from "../base/sync.ts";
import type { Handler } from "../game/handlers.ts";
import type { Timer } from "../protocol/rows/entities.ts";
import { Call } from "./call.ts";
import { despawn } from "./departures.ts";
import type { RegionEntity } from "./entity.ts";
import { LiveMe } from "./me.ts";
import { keep } from "./natives.ts";
import type { Region } from "./region.ts";
import { reconcile } from "./zones.ts";

/** Runs game code for an entity, all or nothing. Gives whether there was a handler and it succeeded. A timer's has that `timer`. */
export function runHandler(
  region: Region,
  entity: RegionEntity,
  handler: Handler | undefined,
  name: string,
  argument?: unknown,
  timer?: Timer,
): boolean {
  if (!handler || !entity.present) return false;
  entity.attended = true;
  const call = new Call(region, entity, timer);
  try {
    checkSync(handler(new LiveMe(call), argument));
    call.keepState();
  } catch (error) {
    region.site.blame(name.startsWith("triggers.") ? name : `${entity.type.name}.${name}`, entity.id, error);
    return false;
  } finally {
    call.over = true;
  }
  // `start` runs each time that a room wakes, so what it does to the state is no difference.
  if (entity.type.stored && (call.lasting || (call.changedState && name !== "start"))) keep(region, entity);
  for (const effect of call.effects) effect();
  if (call.despawning) despawn(region, entity);
  return true;
}

/** Runs `start` for the entities that have never run it. Those that it spawns wait for the next call. */
export function startEntities(region: Region): void {
  const { unstarted } = region;
  if (!unstarted) return;
  for (const entity of [...unstarted]) {
    if (entity.destination) continue;
    unstarted.delete(entity);
    entity.started = true;
    region.touch(entity);
    runHandler(region, entity, entity.behaviour.start, "start");
    reconcile(region, entity);
  }
  if (unstarted.size === 0) region.unstarted = null;
}
