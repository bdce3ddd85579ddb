import { messageOf } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import { decode, encode } from "../ports/encoding.ts";
import type { Host, Outcome, Work } from "../ports/host.ts";
import type { EntityMessage } from "../protocol/cluster/shard.ts";
import type { RunningTask } from "../protocol/rows/entities.ts";

interface Finished {
  readonly region: string;
  readonly letter: EntityMessage;
  readonly untilMs: number;
}

/** Runs a worker's tasks, and keeps each outcome until the region that began it can be reached. */
export class TaskRunner {
  readonly #host: Host;
  #running = 0;
  #finished: Finished[] = [];

  constructor(host: Host) {
    this.#host = host;
  }

  get size(): number {
    return this.#running + this.#finished.length;
  }

  start(region: string, to: Id, { key, name }: RunningTask, work: Work): void {
    const host = this.#host;
    const finish = (outcome: Outcome): void => {
      const letter: EntityMessage = { kind: "result", key, to, hops: 0, outcome: plain(outcome) };
      this.#finished.push({ region, letter, untilMs: host.steady() + TIMES.searchMs });
    };
    if (this.#running >= LIMITS.tasksPerWorker) {
      host.count("tasks_refused");
      finish({ ok: false, error: `${LIMITS.tasksPerWorker} tasks are already running` });
      return;
    }
    this.#running++;
    const done = (outcome: Outcome): void => {
      this.#running--;
      finish(outcome);
    };
    // The value is left out, since it may be private. An operator needs to know that the work did happen.
    const late = (outcome: Outcome): void => {
      const how = outcome.ok ? "succeeded" : `failed: ${outcome.error}`;
      host.log("warn", `the task ${name} was reported as timed out, and has since ${how}`, { entity: to });
    };
    host.run(work, TIMES.taskMs, done, late);
  }

  /** `pass` gives whether it could. */
  pump(steadyMs: number, pass: (region: string, letter: EntityMessage) => boolean): void {
    if (this.#finished.length === 0) return;
    this.#finished = this.#finished.filter(
      ({ region, letter, untilMs }) => !pass(region, letter) && steadyMs < untilMs,
    );
  }
}

/** The value as it would be after a journey, so that a handler gets the same whether or not its entity has moved. */
function plain(outcome: Outcome): Outcome {
  try {
    return decode(encode(outcome)) as Outcome;
  } catch (error) {
    return { ok: false, error: `a task must give plain data: ${messageOf(error)}` };
  }
}
