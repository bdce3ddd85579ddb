import { checkWithin } from "../schema/containers.ts";
import { type Plain, sameValue } from "../schema/field.ts";
import { type Handler, isPromise } from "../world/handlers.ts";
import { despawn } from "./departures.ts";
import type { Entity } from "./entity.ts";
import { Call, LiveMe } from "./me.ts";
import type { Region } from "./region.ts";
import { reconcile } from "./zones.ts";

/** Runs game code for an entity, all or nothing. Gives whether there was a handler and it succeeded. */
export function runHandler(
  region: Region,
  entity: Entity,
  handler: Handler | undefined,
  name: string,
  argument?: unknown,
): boolean {
  if (!handler || !entity.present) return false;
  const call = new Call(region, entity);
  try {
    const result = handler(new LiveMe(call), argument);
    if (isPromise(result)) {
      result.catch(() => {});
      throw new TypeError("a handler must not be async: give slow work to me.task");
    }
    if (call.state) keepState(region, entity, call.state);
  } catch (error) {
    region.site.blame(name.startsWith("triggers.") ? name : `${entity.type.name}.${name}`, entity.id, error);
    return false;
  } finally {
    call.over = true;
  }
  for (const effect of call.effects) effect();
  if (call.despawning) despawn(region, entity);
  return true;
}

/** Runs `start` for the entities that have never run it. Those that it spawns wait for the next call. */
export function startEntities(region: Region): void {
  if (region.unstarted.size === 0) return;
  for (const entity of [...region.unstarted]) {
    if (entity.destination) continue;
    region.unstarted.delete(entity);
    entity.started = true;
    region.touch(entity);
    runHandler(region, entity, entity.behaviour.start, "start");
    reconcile(region, entity);
  }
}

/** Throws, with nothing kept, unless every value fits its type. */
function keepState(region: Region, entity: Entity, working: Plain): void {
  const { type } = entity;
  const changed: number[] = [];
  let state = entity.state;
  if (Object.keys(working).length !== type.fields.length) type.state.check(working);
  type.fields.forEach(({ name, codec }, index) => {
    if (sameValue(state[name], working[name])) return;
    const value = checkWithin(codec, working[name], `state.${name}`);
    if (sameValue(state[name], value)) return;
    if (changed.push(index) === 1) state = { ...state };
    state[name] = value;
  });
  if (changed.length === 0) return;
  entity.setState(state, changed);
  region.touch(entity);
}
