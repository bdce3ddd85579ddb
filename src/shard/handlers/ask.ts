import { InputError, quote } from "../../base/errors.ts";
import { isId } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { choices } from "../../base/options.ts";
import { type RequestType, requestNamesOf, typeOfEntity } from "../../game/catalog.ts";
import type { RunningTask } from "../../protocol/rows/entities.ts";
import type { Continuation, RequestBounds, RequestCaller } from "../../protocol/rows/requests.ts";
import { checkWithin, recordCodec } from "../../schema/containers.ts";
import { type Codec, type Plain, sameValue } from "../../schema/field.ts";
import type { ShardEntity } from "../entity.ts";
import type { Call } from "./call.ts";

/** A request as its handler's shard has it. */
export interface IncomingRequest extends RequestBounds {
  readonly name: string;
  readonly payload: Plain;
  readonly caller: RequestCaller;
}

/** What `me.forward` returns. */
export const FORWARDED = Object.freeze({});

/** A request whose handler throws this fails as `too_many`. */
export class TooManyRequests extends RangeError {}

const NO_CONTEXT = recordCodec({}, "a context");

export function contextCodecOf({ type }: ShardEntity, name: string): Codec<Plain> {
  return type.asks.get(name)?.codec ?? NO_CONTEXT;
}

/** The arguments of `me.ask` and `me.forward`, which have yet to be checked. */
export interface OutgoingRequest {
  readonly to: unknown;
  readonly name: string;
  readonly payload: unknown;
  readonly context: unknown;
}

export function ask(call: Call, outgoing: OutgoingRequest): void {
  const { type, behaviour } = call.living("ask");
  const { name } = outgoing;
  const request = requestOf(call, outgoing);
  if (!behaviour.answers?.[name]) throw new InputError(`${type.name} asks ${name}, so it needs answers.${name}`);
  deferRequest(call, outgoing, request, { dueMs: call.shard.nowMs + TIMES.answerMs, forwards: 0 });
}

/** Whether a task only waits for another entity's answer, and so runs no code of the setup's `tasks`. */
export function awaitsAnswer({ ask, answers }: RunningTask): boolean {
  return ask !== undefined && answers === undefined;
}

/** The request that is being handled. This throws unless the handler may forward it. */
export function requestToForward(call: Call): IncomingRequest {
  if (!call.request) throw new InputError("only the handler of a request can forward it: use me.ask or me.task");
  if (call.forwarded) throw new InputError("a request can be forwarded only once");
  return call.request;
}

export function forward(call: Call, outgoing: OutgoingRequest): void {
  const { type } = call.living("forward");
  const { name, dueMs, forwards, caller } = requestToForward(call);
  const request = requestOf(call, outgoing);
  // By the time that an answer did not fit, its handler would have had its effects.
  if (request && !haveSameFields(request.answer, type.requests.get(name)!.answer)) {
    throw new InputError(`${name} cannot be forwarded to ${request.name}, whose answer is of another type`);
  }
  if (forwards >= LIMITS.requestForwards) {
    throw new TooManyRequests(`a request can be forwarded only ${LIMITS.requestForwards} times`);
  }
  deferRequest(call, outgoing, request, { dueMs, forwards: forwards + 1 }, caller);
  call.forwarded = true;
}

/** Null for a null ref, which has no type. */
function requestOf({ shard }: Call, { to, name }: OutgoingRequest): RequestType | null {
  const { catalog } = shard.context.rules;
  if (to === null) {
    const names = requestNamesOf(catalog);
    if (names.includes(name)) return null;
    throw new InputError(`the game has no request ${quote(name)}; ${choices(names)}`);
  }
  const type = isId(to) && typeOfEntity(catalog, to);
  if (!type) throw new InputError(`a request must go to an entity's id, not ${quote(to)}`);
  const request = type.requests.get(name);
  if (request) return request;
  throw new InputError(`${type.name}.requests has no ${quote(name)}; ${choices(type.requests.keys())}`);
}

function haveSameFields(a: Codec<Plain>, b: Codec<Plain>): boolean {
  const byName = ({ members }: Codec<Plain>): Plain =>
    Object.fromEntries(members!.map(({ name, codec }) => [name, codec.descriptor]));
  return sameValue(byName(a), byName(b));
}

/** Between two stored entities a request is a durable message. Any other is an ordinary message, and a task of its asker. */
function deferRequest(
  call: Call,
  outgoing: OutgoingRequest,
  request: RequestType | null,
  bounds: RequestBounds,
  caller?: RequestCaller,
): void {
  const { shard, entity } = call;
  const { name } = outgoing;
  const to = isId(outgoing.to) ? outgoing.to : null;
  const payload = request ? checkWithin(request.codec, outgoing.payload, name) : {};
  const context = checkWithin(contextCodecOf(entity, name), outgoing.context, `asks.${name}`);
  const continuation: Continuation = { context, ...(caller && { caller }) };
  if (to !== null && entity.type.stored && typeOfEntity(shard.context.rules.catalog, to)!.stored) {
    if (!shard.durable.hasRoom(entity)) throw new TooManyRequests("too many requests are waiting for the store");
    call.deferWrite(() => shard.durable.ask(entity, to, name, payload, { ...bounds, ...continuation }));
    return;
  }
  if (entity.tasks.filter(awaitsAnswer).length + ++call.asks > LIMITS.asksPerEntity) {
    throw new TooManyRequests(`an entity can wait for only ${LIMITS.asksPerEntity} answers at once`);
  }
  call.defer(() => {
    const key = shard.context.mint("request");
    const task = { key, name, dueMs: bounds.dueMs + TIMES.pollMs, ask: { to, ...continuation } };
    entity.schedule(entity.timers, [...entity.tasks, task]);
    const envelope = { key, hops: 0, originator: shard.messages.originatorFor(entity) };
    if (to === null) {
      shard.messages.take({ ...envelope, kind: "result", to: entity.id, outcome: { ok: false, error: "gone" } });
      return;
    }
    const message = { ...envelope, ...bounds, kind: "request", to, from: entity.id, name, payload } as const;
    // After a rollback the asker would ask again, and the target's handler would run a second time.
    if (entity.stored) shard.messages.sendAfterCommit(entity, message);
    else shard.messages.take(message);
  });
}
