import { LIMITS, TIMES } from "../../base/limits.ts";
import type { ScheduledTimer } from "../../base/timer-queue.ts";
import { bytesOf } from "../../feed/audiences.ts";
import type { MemberContext } from "../../member/member.ts";
import type { GameEvent, PathPoint, ReplayAnswer, ReplayRequest } from "../../protocol/cluster/feed.ts";
import { numberOfMember } from "../../protocol/cluster/packet.ts";
import type { WatchRecord } from "../../protocol/rows/watches.ts";
import type { Ticket } from "../login/login.ts";

/** A worker's number, and an event that it sent. */
export type WorkerEvent = readonly [worker: number, gameEvent: GameEvent];

/**
 * Fetches the events that a resumed client has missed. It asks every worker where the player has been, and then for the
 * events along that path. New events wait meanwhile, so that all come in order.
 */
export class Replay {
  readonly #member: MemberContext;
  readonly #ticket: Ticket;
  readonly #type: number;
  readonly #cursors: ReadonlyMap<number, number>;
  readonly #path: PathPoint[] = [];
  readonly #heard: WorkerEvent[] = [];
  /** The workers that have answered the present question. */
  readonly #answered = new Set<string>();
  #watches: ReplayRequest["watches"];
  #hasPath = false;
  #complete = true;
  #heldBytes = 0;
  /** The resend timer and the deadline of the present request. */
  #timers: ScheduledTimer[] = [];
  /** Null unless the replay is running. */
  #done: ((events: WorkerEvent[]) => void) | null = null;

  constructor(member: MemberContext, ticket: Ticket, type: number, cursors: ReadonlyMap<number, number>) {
    this.#member = member;
    this.#ticket = ticket;
    this.#type = type;
    this.#cursors = cursors;
  }

  start(watches: readonly WatchRecord[], done: (events: WorkerEvent[]) => void): void {
    const { tickMs } = this.#member.rules.catalog;
    this.#watches = watches.map(({ id, sinceMs }) => [id, Math.round(sinceMs / tickMs)]);
    this.#done = done;
    this.#beginRequest();
  }

  stop(): void {
    this.#done = null;
    for (const timer of this.#timers) timer.cancel();
  }

  /** Keeps an event that has arrived live until the replay ends. */
  hold(worker: number, gameEvent: GameEvent): void {
    if (gameEvent.serial <= (this.#cursors.get(worker) ?? 0)) return;
    this.#heard.push([worker, gameEvent]);
    this.#heldBytes += bytesOf(gameEvent);
    if (this.#heldBytes <= LIMITS.eventBytesPerClient || !this.#done) return;
    this.#complete = false;
    this.#finish();
  }

  take(worker: string, { path, events, complete }: ReplayAnswer): void {
    if ((path === null) !== this.#hasPath || this.#answered.has(worker)) return;
    this.#answered.add(worker);
    this.#path.push(...(path ?? []));
    for (const gameEvent of events) this.#heard.push([numberOfMember(worker), gameEvent]);
    this.#complete &&= complete;
    if (this.#done && this.#silentWorkers().length === 0) this.#endRequest();
  }

  #silentWorkers(): string[] {
    return this.#member.membership.workers.filter((worker) => !this.#answered.has(worker));
  }

  #beginRequest(): void {
    const { timers } = this.#member;
    for (const timer of this.#timers) timer.cancel();
    this.#timers = [
      timers.every(2 * TIMES.retryMs, () => this.#ask(), 0),
      timers.after(TIMES.replayAnswerMs, () => this.#endRequest()),
    ];
  }

  #endRequest(): void {
    this.#complete &&= this.#silentWorkers().length === 0;
    if (this.#hasPath) this.#finish();
    else {
      this.#path.sort((a, b) => a.tick - b.tick || a.hop - b.hop);
      this.#answered.clear();
      this.#hasPath = true;
      this.#beginRequest();
    }
  }

  #ask(): void {
    const { packets } = this.#member;
    const silent = this.#silentWorkers();
    const { entity: id, login, session } = this.#ticket;
    const path = this.#hasPath ? this.#path : null;
    for (const worker of silent) {
      const after = this.#cursors.get(numberOfMember(worker)) ?? 0;
      packets.post(worker, {
        kind: "replay",
        id,
        login,
        session,
        type: this.#type,
        after,
        path,
        watches: this.#watches,
      });
    }
    // The workers that had not answered have left the cluster.
    if (silent.length === 0) this.#endRequest();
  }

  /** Hands over the events in order. Some may be there twice, and the cursors filter those out. */
  #finish(): void {
    const done = this.#done!;
    this.stop();
    if (!this.#complete) this.#member.host.count("replays_incomplete");
    // A worker's ticks go back when its clock is set, so only its serials order its own events.
    const ticks = new Map<GameEvent, number>();
    this.#heard.sort(([worker, gameEvent], [other, next]) => worker - other || gameEvent.serial - next.serial);
    this.#heard.forEach(([worker, gameEvent], index) => {
      const [previous, before] = this.#heard[index - 1] ?? [];
      ticks.set(gameEvent, Math.max(gameEvent.tick, previous === worker ? ticks.get(before!)! : 0));
    });
    done(this.#heard.sort(([, gameEvent], [, next]) => ticks.get(gameEvent)! - ticks.get(next)!));
  }
}
