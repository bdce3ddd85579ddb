import { LIMITS, TIMES } from "../../base/limits.ts";
import { Quota } from "../../base/quota.ts";
import type { Outcome } from "../../ports/host.ts";
import { wakeMsFor } from "../../protocol/rows/alarms.ts";
import type { Timer } from "../../protocol/rows/entities.ts";
import type { ShardEntity } from "../entity.ts";
import { awaitsAnswer } from "../handlers/ask.ts";
import { isQuarantined, runHandler } from "../handlers/run.ts";
import { answerFromTask, finishAsk, TASK_TIMED_OUT } from "../messaging/requests.ts";
import type { Shard } from "../shard.ts";
import { nextDueMs } from "./repetition.ts";

/** When the entity next has game code to run even if nobody is near, or Infinity. */
export function wakeMsOfEntity(entity: ShardEntity): number {
  return entity.stored ? wakeMsFor(entity.type, entity.behaviour, entity) : Infinity;
}

/** The timers and tasks of a shard's entities. They are kept in the entities, so that they travel and are stored with them. */
export class EntityTimers {
  /** How many timers the entities of each originator have. */
  readonly quota = new Quota(LIMITS.timersPerRegion);
  readonly #shard: Shard;

  constructor(shard: Shard) {
    this.#shard = shard;
  }

  /** Replaces any timer of that name. With null, it only cancels that timer. */
  set(entity: ShardEntity, name: string, timer: Timer | null): void {
    // `concat` makes an array of the exact size, where `push` would reserve room for 17 timers in every entity.
    const timers = entity.timers.filter((other) => other.name !== name).concat(timer ?? []);
    if (entity.present) this.quota.add(entity.originator, timers.length - entity.timers.length);
    entity.schedule(timers, entity.tasks);
  }

  /** A deadline that was set by a clock far ahead would keep a lost task or request waiting until that time comes. */
  boundDeadlines(entity: ShardEntity): void {
    if (entity.tasks.length === 0) return;
    const dueMs = this.#shard.context.host.now() + Math.max(TIMES.taskMs, TIMES.answerMs) + TIMES.pollMs;
    if (entity.tasks.every((task) => task.dueMs <= dueMs + TIMES.skewMs)) return;
    entity.schedule(
      entity.timers,
      entity.tasks.map((task) => (task.dueMs > dueMs ? { ...task, dueMs } : task)),
    );
  }

  /** When the shard next has to be awake. */
  nextWakeMs(): number {
    let wakeMs = Infinity;
    for (const entity of this.#shard.entities.values()) wakeMs = Math.min(wakeMs, wakeMsOfEntity(entity));
    return wakeMs;
  }

  /** Fires what was due when the tick began, earliest first. Unless `watched`, the timers that may wait are left. So are those that are quarantined. */
  fire(entity: ShardEntity, watched: boolean): void {
    const shard = this.#shard;
    const { nowMs } = shard;
    if (!watched && wakeMsOfEntity(entity) > nowMs) return;
    const waiting = watched ? undefined : entity.behaviour.lazyTimers;
    const due = entity.timers.filter(({ name, dueMs }) => dueMs <= nowMs && !waiting?.includes(name));
    if (due.length > 1) due.sort((a, b) => a.dueMs - b.dueMs);
    for (const timer of due) {
      const { name, repeat, dueMs } = timer;
      // An earlier timer's handler may have cancelled or replaced this one.
      if (!entity.present || !entity.timers.includes(timer)) continue;
      const where = `timers.${name}`;
      if (isQuarantined(shard, entity, where)) continue;
      // The next time is set before the handler runs, so that the handler can cancel it, and an error cannot.
      this.set(entity, name, repeat ? { ...timer, dueMs: nextDueMs(repeat, dueMs, nowMs) } : null);
      const payload = entity.type.timers.get(name)?.codec.check(timer.payload);
      runHandler(shard, entity, entity.behaviour.timers?.[name], where, payload, timer);
    }
    for (const task of entity.tasks) {
      if (task.dueMs > nowMs) continue;
      this.finishTask(entity, task.key, { ok: false, error: awaitsAnswer(task) ? "timed_out" : TASK_TIMED_OUT });
    }
  }

  /** Does nothing if the task has finished already. While its handler is quarantined, the task stays, and later fails as timed out. */
  finishTask(entity: ShardEntity, key: string, outcome: Outcome): void {
    const task = entity.tasks.find((each) => each.key === key);
    if (!task) return;
    if (awaitsAnswer(task)) {
      finishAsk(this.#shard, entity, task, outcome);
      return;
    }
    if (!entity.present || isQuarantined(this.#shard, entity, `tasks.${task.name}`)) return;
    const others = entity.tasks.filter((other) => other !== task);
    entity.schedule(entity.timers, others);
    if (task.answers !== undefined) answerFromTask(this.#shard, entity, task, outcome);
    else runHandler(this.#shard, entity, entity.behaviour.tasks?.[task.name], `tasks.${task.name}`, outcome);
  }
}
