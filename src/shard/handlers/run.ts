import { messageOf } from "../../base/errors.ts";
import { checkSync } from "../../base/sync.ts";
import type { Handler } from "../../game/handlers/behaviour.ts";
import type { Timer } from "../../protocol/rows/entities.ts";
import type { ShardEntity } from "../entity.ts";
import type { Shard } from "../shard.ts";
import { Call } from "./call.ts";

/** Runs game code for an entity, all or nothing. Gives whether there was a handler and it succeeded. */
export function runHandler(
  shard: Shard,
  entity: ShardEntity,
  handler: Handler | undefined,
  name: string,
  argument?: unknown,
  timer?: Timer,
): boolean {
  if (!handler || !entity.present) return false;
  const call = new Call(shard, entity);
  call.timer = timer;
  return runCall(call, handler, name, argument) === null;
}

/** Gives why the handler failed, or null if it succeeded. A caller that can keep the call for later asks `isQuarantined` first. */
export function runCall(call: Call, handler: Handler, name: string, argument: unknown): string | null {
  const { shard, entity } = call;
  const { monitor, host } = shard.context;
  if (!call.isTentative) shard.beforeHandler(entity);
  if (!entity.present && !call.standIn) return "it has despawned in its start handler";
  const monitored = monitor.handler(entity.type, name);
  if (monitored.isQuarantined(entity.id, call.message) || awaitsRelease(shard, entity)) {
    host.count("calls_quarantined");
    return "it is quarantined";
  }
  let changedState: boolean;
  monitor.enter(monitored, entity.id, call.message);
  try {
    checkSync(handler(shard.createMe(call), argument));
    if (call.refused) return "it refused the message";
    changedState = call.keepState();
  } catch (error) {
    shard.context.reportError(name.startsWith("triggers.") ? name : `${entity.type.name}.${name}`, entity.id, error);
    return messageOf(error);
  } finally {
    call.finished = true;
    monitor.leave();
  }
  // What `start` does to the state, it would do again to an entity that is made again.
  if (entity.type.stored && (call.writes || (changedState && name !== "start"))) shard.persist(entity);
  if (call.effects) for (const effect of call.effects) effect();
  if (call.despawning && entity.present) shard.despawn(entity);
  return null;
}

export function isQuarantined(shard: Shard, entity: ShardEntity, name: string, message?: string): boolean {
  return shard.context.monitor.isQuarantined(entity.type, name, entity.id, message);
}

/** Whether the entity's `start` is quarantined. It then stays as it was spawned, and none of its handlers runs. */
export function awaitsRelease(shard: Shard, entity: ShardEntity): boolean {
  return !entity.started && isQuarantined(shard, entity, "start");
}

/** Runs the `start` handler, which happens once in an entity's life. */
export function startEntity(shard: Shard, entity: ShardEntity): void {
  if (awaitsRelease(shard, entity)) return;
  entity.setStarted();
  runHandler(shard, entity, entity.behaviour.start, "start");
}
