import { LIMITS, TIMES } from "../../base/limits.ts";
import { bytesOf } from "../../feed/audiences.ts";
import type { MemberContext } from "../../member/member.ts";
import type { GameEvent, PathPoint, ReplayAnswer } from "../../protocol/cluster/feed.ts";
import { numberOfMember } from "../../protocol/cluster/packet.ts";
import type { Ticket } from "../login/login.ts";

/** A worker's number, and an event that it sent. */
export type Heard = readonly [worker: number, shout: GameEvent];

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
  readonly #heard: Heard[] = [];
  /** The workers that have answered the present question. */
  readonly #answered = new Set<string>();
  #hasPath = false;
  #complete = true;
  #heldBytes = 0;
  #askAtMs = 0;
  #deadlineMs = Infinity;

  constructor(member: MemberContext, ticket: Ticket, type: number, cursors: ReadonlyMap<number, number>) {
    this.#member = member;
    this.#ticket = ticket;
    this.#type = type;
    this.#cursors = cursors;
  }

  /** For an event that has come live. */
  hold(worker: number, shout: GameEvent): void {
    this.#heard.push([worker, shout]);
    this.#heldBytes += bytesOf(shout);
  }

  take(worker: string, { path, shouts, complete }: ReplayAnswer): void {
    if ((path === null) !== this.#hasPath || this.#answered.has(worker)) return;
    this.#answered.add(worker);
    this.#path.push(...(path ?? []));
    for (const shout of shouts) this.#heard.push([numberOfMember(worker), shout]);
    this.#complete &&= complete;
  }

  /** Gives whether it has all that it will get. */
  pump(steadyMs: number): boolean {
    const { membership, packets } = this.#member;
    const silent = membership.workers.filter((worker) => !this.#answered.has(worker));
    const overdue = steadyMs >= this.#deadlineMs || this.#heldBytes > LIMITS.eventBytesPerClient;
    if (silent.length === 0 || overdue) {
      this.#complete &&= silent.length === 0;
      if (this.#hasPath) return true;
      this.#path.sort((a, b) => a.tick - b.tick || a.hop - b.hop);
      this.#answered.clear();
      [this.#hasPath, this.#askAtMs, this.#deadlineMs] = [true, 0, Infinity];
      return this.pump(steadyMs);
    }
    if (steadyMs < this.#askAtMs) return false;
    this.#askAtMs = steadyMs + 2 * TIMES.retryMs;
    this.#deadlineMs = Math.min(this.#deadlineMs, steadyMs + TIMES.replayAnswerMs);
    const { entity: id, login, session } = this.#ticket;
    const path = this.#hasPath ? this.#path : null;
    for (const worker of silent) {
      const after = this.#cursors.get(numberOfMember(worker)) ?? 0;
      packets.post(worker, { kind: "replay", id, login, session, type: this.#type, after, path });
    }
    return false;
  }

  /** Gives the events in order, and some of them twice. */
  finish(): Heard[] {
    if (!this.#complete) this.#member.host.count("replays_incomplete");
    // A worker's ticks go back when its clock is set, so only its serials order its own events.
    const ticks = new Map<GameEvent, number>();
    this.#heard.sort(([worker, shout], [other, next]) => worker - other || shout.serial - next.serial);
    this.#heard.forEach(([worker, shout], index) => {
      const [previous, before] = this.#heard[index - 1] ?? [];
      ticks.set(shout, Math.max(shout.tick, previous === worker ? ticks.get(before!)! : 0));
    });
    return this.#heard.sort(([, shout], [, next]) => ticks.get(shout)! - ticks.get(next)!);
  }
}
