import { messageOf } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { LIMITS, TIMES } from "../base/limits.ts";
import { Quota } from "../base/quota.ts";
import type { MemberContext } from "../member/member.ts";
import { decode, encode } from "../ports/encoding.ts";
import type { Outcome, Work } from "../ports/host.ts";
import { StoreClient } from "../ports/store-client.ts";
import type { RunningTask } from "../protocol/rows/entities.ts";
import { putTaskOutcome, type TaskResult } from "../protocol/rows/task-outcomes.ts";

/** Runs a worker's tasks, and passes each outcome to the shard in which the task was started. */
export class TaskRunner {
  /** The worker is stopping, so it stores each outcome that it cannot pass on at once. */
  isStopping = false;
  readonly #member: MemberContext;
  readonly #pass: (shard: string, message: TaskResult) => boolean;
  /** Unlike the member's own client, it may write after a deploy has switched the store. */
  readonly #store: StoreClient;
  readonly #running = new Quota(LIMITS.tasksPerWorker);
  #undelivered = 0;

  /** `pass` gives false if no worker can take that shard's messages at the moment. */
  constructor(member: MemberContext, pass: (shard: string, message: TaskResult) => boolean) {
    this.#member = member;
    this.#pass = pass;
    this.#store = new StoreClient({ ...member.host, commit: member.migrating.commit }, member.timers);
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

  #deliver(shard: string, message: TaskResult, untilMs: number): void {
    const { host, timers, mint } = this.#member;
    if (this.#pass(shard, message)) this.#undelivered--;
    else if (this.isStopping || host.steady() >= untilMs)
      this.#store.commit(putTaskOutcome(message, mint), () => this.#undelivered--);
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
