import { TIMES } from "../base/limits.ts";
import type { Outcome } from "../ports/host.ts";
import { wakeMsOf } from "../protocol/rows/alarms.ts";
import type { RegionEntity } from "./entity.ts";
import type { Region } from "./region.ts";
import { runHandler } from "./run.ts";

function wakeMsOfEntity({ site }: Region, { id, where, started, timers, tasks }: RegionEntity): number {
  return wakeMsOf(site.rules, { id, whereabouts: where, started, timers, tasks });
}

/** When the region next has game code to run, if no player comes near. */
export function nextWakeMs(region: Region): number {
  let wakeMs = Infinity;
  for (const entity of region.entities.values()) {
    if (entity.dueMs !== null || !entity.started) wakeMs = Math.min(wakeMs, wakeMsOfEntity(region, entity));
  }
  return wakeMs;
}

/** Fires what was due when the tick began, earliest first. With no player near, that leaves out what may wait. */
export function fireTimers(region: Region, entity: RegionEntity): void {
  if (!region.running && wakeMsOfEntity(region, entity) > region.nowMs) return;
  const waiting = region.running ? undefined : entity.behaviour.lazyTimers;
  const due = entity.timers
    .filter(({ name, dueMs }) => dueMs <= region.nowMs && !waiting?.includes(name))
    .sort((a, b) => a.dueMs - b.dueMs);
  for (const timer of due) {
    // An earlier one may have cancelled or replaced it.
    if (!entity.present || !entity.timers.includes(timer)) continue;
    entity.schedule(
      entity.timers.filter((other) => other !== timer),
      entity.tasks,
    );
    region.touch(entity);
    const payload = entity.type.timers.get(timer.name)?.codec.check(timer.payload);
    runHandler(region, entity, entity.behaviour.timers?.[timer.name], `timers.${timer.name}`, payload, timer);
  }
  for (const { key, dueMs } of entity.tasks) {
    if (dueMs > region.nowMs) continue;
    finishTask(region, entity, key, { ok: false, error: `no answer within ${TIMES.taskMs / 1000} s` });
  }
}

/** Does nothing if the task has finished already. */
export function finishTask(region: Region, entity: RegionEntity, key: string, outcome: Outcome): void {
  const task = entity.tasks.find((each) => each.key === key);
  if (!task || !entity.present) return;
  entity.schedule(
    entity.timers,
    entity.tasks.filter((other) => other !== task),
  );
  region.touch(entity);
  runHandler(region, entity, entity.behaviour.tasks?.[task.name], `tasks.${task.name}`, outcome);
}
