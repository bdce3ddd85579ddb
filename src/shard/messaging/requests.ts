// The handlers at both ends of a request, and the way of its outcome to whoever waits for it.
import { InputError, messageOf } from "../../base/errors.ts";
import type { Id } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import { checkSync } from "../../base/sync.ts";
import { type RequestType, typeOfEntity } from "../../game/catalog.ts";
import type { RequestFailure, RequestOutcome } from "../../game/requests.ts";
import type { Outcome } from "../../ports/host.ts";
import type { EntityMessage } from "../../protocol/cluster/shard.ts";
import type { RunningTask } from "../../protocol/rows/entities.ts";
import type { Continuation, RequestCaller } from "../../protocol/rows/requests.ts";
import { checkWithin } from "../../schema/containers.ts";
import { type Plain, sameValue } from "../../schema/field.ts";
import { DIRTY, type ShardEntity } from "../entity.ts";
import { contextCodecOf, FORWARDED, type IncomingRequest, TooManyRequests } from "../handlers/ask.ts";
import { Call } from "../handlers/call.ts";
import { awaitsRelease, isQuarantined, runCall } from "../handlers/run.ts";
import type { Shard } from "../shard.ts";
import { outcomeFor } from "./returns.ts";

const failure = (error: RequestFailure): RequestOutcome => ({ ok: false, error });

/** The error of a task whose time is up. */
export const TASK_TIMED_OUT = `no answer within ${TIMES.taskMs / 1000} s`;

/** Runs the handler of a request that has no row, and replies. */
export function serveRequest(shard: Shard, entity: ShardEntity, request: IncomingRequest, seenTick?: number): void {
  const call = new Call(shard, entity);
  call.seenTick = seenTick;
  const outcome = shard.messages.hasRoomAfterCommit(entity) ? runRequest(call, request) : failure("too_many");
  if (outcome) reply(call, request.caller, outcome, outcome.ok && hasUnsavedChanges(call));
}

/** Gives null if the handler has forwarded the request. After a failure, the handler has had no effect. */
export function runRequest(call: Call, request: IncomingRequest): RequestOutcome | null {
  const { shard, entity } = call;
  const where = `requests.${request.name}`;
  if (shard.nowMs > request.dueMs) return failure("timed_out");
  const isBarred = isQuarantined(shard, entity, where, call.message) || awaitsRelease(shard, entity);
  let cause: RequestFailure = isBarred ? "quarantined" : "failed";
  let value: Plain | null = null;
  call.request = request;
  call.isTentative = entity.type.isService && !entity.started;
  const handler = (me: unknown): void => {
    try {
      value = call.isTentative ? answerAsBlank(call, me) : answer(call, me);
    } catch (error) {
      if (error instanceof TooManyRequests) cause = "too_many";
      throw error;
    }
  };
  if (runCall(call, handler, where, undefined) !== null) return failure(cause);
  return value && { ok: true, value };
}

/** The answer is checked within the call, so one that does not fit undoes the handler. */
function answer(call: Call, me: unknown): Plain | null {
  const { type, behaviour } = call.entity;
  const { name, payload } = call.request!;
  const [request, handler] = [type.requests.get(name), behaviour.requests?.[name]];
  if (!request || !handler) throw new InputError("it has no handler");
  // The request may have been stored by an earlier version of the game.
  const result = checkSync(handler(me, request.codec.check(payload, true)));
  if (call.forwarded !== (result === FORWARDED)) throw new InputError("it must return the result of its me.forward");
  return call.forwarded ? null : checkAnswer(request, result);
}

function checkAnswer(request: RequestType, result: unknown): Plain {
  const isEmpty = request.answer.members!.length === 0 && (typeof result !== "object" || result === null);
  return isEmpty ? {} : checkWithin(request.answer, result, "answer");
}

/** A service without a row runs `start` in the same call as the request, and stays blank unless the request has an effect. */
function answerAsBlank(call: Call, me: unknown): Plain | null {
  const { shard, entity } = call;
  const snapshot = (): unknown[] => [entity.type.state.check(call.workingState()), call.effects?.length];
  checkSync(entity.behaviour.start?.(me));
  const before = snapshot();
  const value = answer(call, me);
  if (sameValue(before, snapshot())) call.discard();
  else {
    call.effects ??= [];
    call.effects.unshift(() => {
      entity.setStarted();
      shard.beforeHandler(entity);
    });
  }
  return value;
}

/** Runs the asker's `answers` handler, and then passes the outcome on if the request was forwarded. */
export function takeOutcome(
  call: Call,
  { to, name, context, caller }: Continuation & { readonly to: Id | null; readonly name: string },
  outcome: RequestOutcome,
): void {
  const { shard, entity } = call;
  // An outcome alone does not bring back a service that has deleted itself.
  const handler = entity.started ? entity.behaviour.answers?.[name] : undefined;
  const withCopies = (me: unknown): unknown => {
    const codec = to && typeOfEntity(shard.context.rules.catalog, to)?.requests.get(name)?.answer;
    const value = outcome.ok && codec ? { value: codec.check(outcome.value, true) } : null;
    return handler!(me, { ...outcome, ...value, to, context: contextCodecOf(entity, name).check(context, true) });
  };
  const hasFailed = handler !== undefined && runCall(call, withCopies, `answers.${name}`, undefined) !== null;
  if (caller) reply(call, caller, hasFailed ? failure("failed") : outcome, hasUnsavedChanges(call));
}

/** For a task that is a request. While its `answers` handler is quarantined, the task stays, and later times out. */
export function finishAsk(shard: Shard, entity: ShardEntity, task: RunningTask, outcome: Outcome): void {
  if (!entity.present || isQuarantined(shard, entity, `answers.${task.name}`)) return;
  entity.schedule(
    entity.timers,
    entity.tasks.filter((other) => other !== task),
  );
  takeOutcome(new Call(shard, entity), { ...task.ask!, name: task.name }, outcome as RequestOutcome);
}

/** Runs the entity's handler for a task of `me.forwardToTask`, and then answers the request with the task's result. */
export function answerFromTask(shard: Shard, entity: ShardEntity, task: RunningTask, outcome: Outcome): void {
  const { context } = shard;
  const where = `tasks.${task.name}`;
  const handler = entity.behaviour.tasks?.[task.name];
  let answered = failure(!outcome.ok && outcome.error === TASK_TIMED_OUT ? "timed_out" : "failed");
  let told = outcome;
  if (outcome.ok) {
    try {
      const request = entity.type.requests.get(task.answers!);
      if (!request) throw new InputError("the game no longer has the request that it answers");
      answered = { ok: true, value: checkAnswer(request, outcome.value) };
    } catch (error) {
      context.reportError(`${entity.type.name}.requests.${task.answers}`, entity.id, error);
      // The handler is told of the failure too, so that it can refund.
      told = { ok: false, error: messageOf(error) };
    }
  } else if (!handler) context.warn(`the task ${task.name} failed`, { entity: entity.id, error: outcome.error });
  const call = new Call(shard, entity);
  if (handler && runCall(call, handler, where, told) !== null) answered = failure("failed");
  if (task.ask?.caller) reply(call, task.ask.caller, answered, hasUnsavedChanges(call));
}

/** For an entity that despawns or goes offline. Whoever waits for a request that it has forwarded must not wait for ever. */
export function releaseCallers(shard: Shard, entity: ShardEntity): void {
  if (!entity.tasks.some(({ ask }) => ask?.caller)) return;
  const tasks = entity.tasks.map((task) => {
    if (!task.ask?.caller) return task;
    const { caller, ...ask } = task.ask;
    reply(new Call(shard, entity), caller, failure("timed_out"), true);
    return { ...task, ask };
  });
  entity.schedule(entity.timers, tasks);
}

/** Whether a crash could undo something that the handler has done or has seen. */
function hasUnsavedChanges({ shard, entity, writes }: Call): boolean {
  if (writes || !entity.present) return true;
  if (!entity.stored) return false;
  return entity.isDirty(DIRTY.row) || entity.hold !== null || shard.ownership.inFlightSinceMs !== null;
}

function reply({ shard, entity }: Call, caller: RequestCaller, outcome: RequestOutcome, waitsForCommit: boolean): void {
  const { messages } = shard;
  if (caller.kind === "durable") {
    const message = outcomeFor(shard, caller, outcome);
    if (message) shard.durable.insert(entity, message);
    return;
  }
  if (caller.kind === "client" && !waitsForCommit) {
    shard.answerClient(entity, caller, outcome);
    return;
  }
  const envelope = { hops: 0, originator: messages.originatorFor(entity), outcome };
  const message: EntityMessage =
    caller.kind === "client"
      ? { ...envelope, kind: "answer", key: "", to: entity.id, caller }
      : { ...envelope, kind: "result", key: caller.key, to: caller.from };
  if (waitsForCommit) messages.sendAfterCommit(entity, message);
  else messages.take(message);
}
