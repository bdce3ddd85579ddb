import { messageOf } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import { Quota } from "../base/quota.ts";
import type { MemberContext } from "../member/member.ts";
import { decode, encode } from "../ports/encoding.ts";
import type { Outcome, Work } from "../ports/host.ts";
import type { EntityMessage } from "../protocol/cluster/shard.ts";
import type { RunningTask } from "../protocol/rows/entities.ts";

/** Runs a worker's tasks, and passes each outcome to the shard in which the task was started. */
export class TaskRunner {
  readonly #member: MemberContext;
  readonly #pass: (shard: string, message: EntityMessage) => boolean;
  readonly #running = new Quota(LIMITS.tasksPerWorker);
  #undelivered = 0;

  /** `pass` gives false if no worker holds that shard at the moment. */
  constructor(member: MemberContext, pass: (shard: string, message: EntityMessage) => boolean) {
    this.#member = member;
    this.#pass = pass;
  }

  get size(): number {
    return this.#running.total + this.#undelivered;
  }

  start(shard: string, to: Id, { key, name, originator }: RunningTask & { readonly originator: Id }, work: Work): void {
    const { host } = this.#member;
    const finish = (outcome: Outcome): void => {
      this.#undelivered++;
      this.#deliver(
        shard,
        { kind: "result", key, to, hops: 0, originator, outcome: plain(outcome) },
        host.steady() + TIMES.searchMs,
      );
    };
    if (!this.#running.admit(originator)) {
      host.count("tasks_refused");
      finish({ ok: false, error: "too many tasks are already running" });
      return;
    }
    const done = (outcome: Outcome): void => {
      this.#running.add(originator, -1);
      finish(outcome);
    };
    // The value is left out, since it may be private. An operator needs to know that the work did happen.
    const late = (outcome: Outcome): void => {
      const how = outcome.ok ? "succeeded" : `failed: ${outcome.error}`;
      host.log("warn", `the task ${name} was reported as timed out, and has since ${how}`, { entity: to });
    };
    host.run(work, TIMES.taskMs, done, late);
  }

  #deliver(shard: string, message: EntityMessage, untilMs: number): void {
    const { host, timers } = this.#member;
    if (this.#pass(shard, message) || host.steady() >= untilMs) this.#undelivered--;
    else timers.after(0, () => this.#deliver(shard, message, untilMs));
  }
}

/** The value as it would be after a handoff, so that a handler gets the same whether or not its entity has moved. */
function plain(outcome: Outcome): Outcome {
  try {
    return decode(encode(outcome)) as Outcome;
  } catch (error) {
    return { ok: false, error: `a task must give plain data: ${messageOf(error)}` };
  }
}
