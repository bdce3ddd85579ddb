import { InputError, quote } from "../../base/errors.ts";
import { type Id, isId, nobodyOf } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import { checkRange, choices } from "../../base/options.ts";
import {
  type Catalog,
  type EntityType,
  idOfService,
  type Payload,
  type PayloadGroup,
  typeOfEntity,
} from "../../game/catalog.ts";
import type { TimeOfDay } from "../../game/handlers/me.ts";
import type { Repetition } from "../../protocol/rows/entities.ts";
import { checkWithin } from "../../schema/containers.ts";
import { withoutDrafts } from "../../schema/drafts.ts";
import type { Codec, Plain } from "../../schema/field.ts";
import { checkTimeOfDay, nextDailyMs } from "../timers/repetition.ts";
import {
  ask,
  awaitsAnswer,
  FORWARDED,
  forward,
  type IncomingRequest,
  requestToForward,
  TooManyRequests,
} from "./ask.ts";
import type { Call } from "./call.ts";

/** The part of `me` that every entity has, with or without a position: state, messages, timers and tasks. */
export class ShardMe {
  readonly id: Id;
  readonly type: string;
  readonly #call: Call;

  constructor(call: Call) {
    this.id = call.entity.id;
    this.type = call.entity.type.name;
    this.#call = call;
  }

  get state(): Plain {
    return this.#call.workingState();
  }

  get time(): number {
    return this.#call.shard.nowMs / 1000;
  }

  get despawned(): boolean {
    return this.#call.standIn !== undefined;
  }

  random(): number {
    this.#call.checkRunning();
    return this.#call.shard.context.host.random();
  }

  after(seconds: number, name: string, given: unknown = {}): void {
    this.#setTimer(
      "after",
      name,
      given,
      this.#call.dueMsAfter(checkRange(seconds, 0, 1e10, "a timer's seconds"), name),
    );
  }

  every(seconds: number, name: string, given: unknown = {}): void {
    const everyMs = checkRange(seconds, 0.001, 1e10, "a repeating timer's seconds") * 1000;
    this.#setTimer("every", name, given, this.#call.dueMsAfter(seconds, name), { everyMs });
  }

  daily(time: TimeOfDay, name: string, given: unknown = {}): void {
    const repeat = checkTimeOfDay(time);
    this.#setTimer("daily", name, given, nextDailyMs(repeat, this.#call.shard.nowMs), repeat);
  }

  #setTimer(method: string, name: string, given: unknown, dueMs: number, repeat?: Repetition): void {
    const call = this.#call;
    const [entity, { timers }] = [call.living(method), call.shard];
    const payload = checkWithin(payloadOf(entity.type, "timers", name).codec, given, name);
    if (!timers.quota.hasRoom(entity.originator) && !entity.timers.some((timer) => timer.name === name)) {
      throw new RangeError(`there is no room for the timer ${name}: too many are set around here`);
    }
    call.defer(() => timers.set(entity, name, repeat ? { name, dueMs, payload, repeat } : { name, dueMs, payload }));
  }

  cancel(name: string): void {
    const { subject: entity, shard } = this.#call;
    payloadOf(entity.type, "timers", name);
    this.#call.defer(() => shard.timers.set(entity, name, null));
  }

  send(target: unknown, name: string, given: unknown = {}): void {
    const call = this.#call;
    const { subject: entity, shard } = call;
    const { catalog } = shard.context.rules;
    const to = target === null ? nobodyTaking(catalog, name, given) : target;
    if (to === null) return;
    const type = isId(to) && typeOfEntity(catalog, to);
    if (!isId(to) || !type) throw new InputError(`a message must go to an entity's id, not ${quote(to)}`);
    const durable = type.durable.has(name);
    const payload = checkWithin(payloadOf(type, durable ? "durable" : "messages", name).codec, given, name);
    if (!durable) call.defer(() => shard.messages.send(entity, to, name, payload));
    else if (shard.durable.hasRoom(entity)) {
      call.deferWrite(() => shard.durable.send(entity, to, name, payload, call.standIn?.hasState ?? call.despawning));
    } else throw new RangeError("too many durable messages and rows are already waiting for the store");
  }

  refuse(): void {
    this.#call.checkRunning();
    if (!this.#call.mayRefuse) throw new InputError("me.refuse works only in the handler of a durable message");
    this.#call.refused = true;
  }

  ask(to: unknown, name: string, payload: unknown = {}, context: unknown = {}): void {
    ask(this.#call, { to, name, payload, context });
  }

  forward(to: unknown, name: string, payload: unknown = {}, context: unknown = {}): unknown {
    forward(this.#call, { to, name, payload, context });
    return FORWARDED;
  }

  service(type: string, key: unknown): Id {
    return idOfService(this.#call.shard.context.rules.catalog, type, key);
  }

  task(name: string, given?: unknown): void {
    this.#call.living("task");
    this.#startTask(name, given);
  }

  forwardToTask(name: string, given?: unknown): unknown {
    const call = this.#call;
    call.living("forwardToTask");
    const request = requestToForward(call);
    this.#startTask(name, given, request);
    // The request's row is deleted now, so the same commit must store who waits for the outcome.
    if (request.caller.kind === "durable") call.writes = true;
    call.forwarded = true;
    return FORWARDED;
  }

  #startTask(name: string, given: unknown, request?: IncomingRequest): void {
    const call = this.#call;
    const { entity, shard } = call;
    const { context } = shard;
    const tasks = context.rules.world.setup.tasks ?? {};
    if (!Object.hasOwn(tasks, name)) {
      throw new InputError(`the setup has no task ${quote(name)}; ${choices(Object.keys(tasks))}`);
    }
    if (entity.tasks.filter((task) => !awaitsAnswer(task)).length + ++call.tasks > LIMITS.tasksPerEntity) {
      throw new TooManyRequests(`an entity can have only ${LIMITS.tasksPerEntity} tasks at once`);
    }
    const argument = structuredClone(withoutDrafts(given));
    call.defer(() => {
      // The worker that runs the task reports when its time is up. This deadline is for when that worker dies.
      const task = { key: context.mint("task"), name, dueMs: shard.nowMs + TIMES.taskMs + TIMES.pollMs };
      const forwarded = request && { answers: request.name, ask: { to: null, context: {}, caller: request.caller } };
      entity.schedule(entity.timers, [...entity.tasks, { ...task, ...forwarded }]);
      const originator = shard.messages.originatorFor(entity);
      context.startTask(shard.id, entity.id, { ...task, originator }, (signal) =>
        context.monitor.run(null, `tasks.${name}`, entity.id, () =>
          tasks[name]!(argument as never, { signal }, context.host.admin as never),
        ),
      );
    });
  }

  despawn(): void {
    this.#call.despawning = this.#call.subject.present;
  }
}

/** A null ref has no type. A durable message to one must return, so it goes to an id that nobody has, of a type that takes it. */
function nobodyTaking({ types }: Catalog, name: string, payload: unknown): Id | null {
  const fits = (codec: Codec<Plain> | undefined): boolean => {
    try {
      return codec?.check(payload) !== undefined;
    } catch {
      return false;
    }
  };
  const type = types.find(({ durable }) => fits(durable.get(name)?.codec));
  if (type) return nobodyOf(type.name);
  if (types.some(({ messages }) => messages.has(name))) return null;
  throw new InputError(`no entity takes the message ${quote(name)} with that payload`);
}

function payloadOf(type: EntityType, group: PayloadGroup, name: string): Payload {
  const payload = type[group].get(name);
  if (!payload) throw new InputError(`${type.name}.${group} has no ${quote(name)}; ${choices(type[group].keys())}`);
  return payload;
}
