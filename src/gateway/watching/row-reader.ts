import { TIMES } from "../../base/limits.ts";
import type { ScheduledTimer } from "../../base/timer-queue.ts";
import type { MemberBase } from "../../member/member-base.ts";
import type { Row } from "../../ports/store.ts";
import type { BaseRecord } from "../../protocol/rows/entities.ts";
import { completeRows } from "../../protocol/rows/field-logs.ts";
import { isUnmigrated } from "../../protocol/rows/revisions.ts";
import { keyOf } from "../../protocol/rows/rows.ts";
import type { Target } from "./target.ts";

const READS_AT_ONCE = 1024;

interface Poll {
  readonly target: Target;
  timer: ScheduledTimer | null;
  waitMs: number;
  /** Tells the row that was last taken from any later one. */
  taken: string | null;
}

/**
 * Reads the rows of the targets that no worker has, such as offline players and the entities of sleeping regions. It
 * reads each again, less and less often, since a row can be deleted without a worker.
 */
export class RowReader {
  readonly #member: MemberBase;
  readonly #take: (target: Target, record: BaseRecord | null) => void;
  readonly #polls = new Map<Target, Poll>();
  readonly #due = new Set<Poll>();
  #reading = false;

  constructor(member: MemberBase, take: (target: Target, record: BaseRecord | null) => void) {
    this.#member = member;
    this.#take = take;
  }

  start(target: Target, afterMs: number): void {
    this.stop(target);
    const poll = { target, timer: null, waitMs: TIMES.pollMs, taken: null };
    this.#polls.set(target, poll);
    this.#schedule(poll, afterMs);
  }

  /** The answer to a read that is under way is ignored. */
  stop(target: Target): void {
    const poll = this.#polls.get(target);
    if (!poll) return;
    poll.timer?.cancel();
    this.#polls.delete(target);
    this.#due.delete(poll);
  }

  /** Reads the rows that are due together, with one read at a time. */
  read(): void {
    if (this.#reading || this.#due.size === 0) return;
    const { store } = this.#member;
    const polls = [...this.#due].slice(0, READS_AT_ONCE);
    for (const poll of polls) this.#due.delete(poll);
    this.#reading = true;
    const keys = polls.map(({ target }) => keyOf.entity(target.id));
    store.read(keys, (rows) => {
      const changed = rows.filter(
        (row, index): row is Row => !!row && !isUnmigrated(row) && versionOf(row) !== polls[index]!.taken,
      );
      completeRows(store, changed, (whole) => {
        const records = new Map(whole?.map(({ key, value }) => [key, value as BaseRecord]));
        this.#reading = false;
        for (const [index, poll] of polls.entries()) this.#answered(poll, rows[index], records.get(keys[index]!));
      });
    });
  }

  /** There is no `record` for a row that is unchanged, or whose large fields have changed under the read. */
  #answered(poll: Poll, row: Row | undefined, record: BaseRecord | undefined): void {
    if (this.#polls.get(poll.target) !== poll) return;
    if (!row || record) {
      poll.taken = row ? versionOf(row) : null;
      this.#take(poll.target, record ?? null);
    }
    this.#schedule(poll, poll.waitMs);
    poll.waitMs = Math.min(2 * poll.waitMs, TIMES.watchPollMs);
  }

  #schedule(poll: Poll, afterMs: number): void {
    poll.timer = this.#member.timers.after(afterMs, () => this.#due.add(poll));
  }
}

function versionOf({ version, value }: Row): string {
  return `${version} ${(value as BaseRecord).serial}`;
}
