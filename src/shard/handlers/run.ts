import { messageOf } from "../../base/errors.ts";
import { checkSync } from "../../base/sync.ts";
import type { Handler } from "../../game/handlers.ts";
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

/** Gives the message of the error that the handler threw, or null if it succeeded. */
export function runCall(call: Call, handler: Handler, name: string, argument: unknown): string | null {
  const { shard, entity } = call;
  let changedState: boolean;
  try {
    checkSync(handler(shard.createMe(call), argument));
    changedState = call.keepState();
  } catch (error) {
    shard.context.reportError(name.startsWith("triggers.") ? name : `${entity.type.name}.${name}`, entity.id, error);
    return messageOf(error);
  } finally {
    call.finished = true;
  }
  // What `start` does to the state, it would do again to an entity that is made again.
  if (entity.type.stored && (call.writes || (changedState && name !== "start"))) shard.persist(entity);
  if (call.effects) for (const effect of call.effects) effect();
  if (call.despawning && entity.present) shard.despawn(entity);
  return null;
}

/** Runs the `start` handler, which happens once in an entity's life. */
export function startEntity(shard: Shard, entity: ShardEntity): void {
  entity.setStarted();
  runHandler(shard, entity, entity.behaviour.start, "start");
}
