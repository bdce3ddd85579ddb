import type { MemberContext } from "../../member/member.ts";
import type { GameEvent, ReplayAnswer } from "../../protocol/cluster/feed.ts";
import type { Ticket } from "../login/login.ts";
import type { FrameWriter } from "../snapshot/frame-writer.ts";
import type { ProfileClient } from "./profile-lookups.ts";
import { Replay } from "./replay.ts";

/** Passes events on to one client, once each. A resumed client first gets those that it has missed. */
export class EventQueue {
  readonly #type: number;
  readonly #frames: FrameWriter;
  readonly #client: Pick<ProfileClient, "tell">;
  /** By worker, the serial of the last event that the client has or is about to. */
  readonly #cursors: Map<number, number>;
  #replay: Replay | null;

  constructor(
    member: MemberContext,
    ticket: Ticket,
    type: number,
    frames: FrameWriter,
    client: Pick<ProfileClient, "tell">,
  ) {
    this.#type = type;
    this.#frames = frames;
    this.#client = client;
    this.#cursors = new Map(ticket.resumed ? ticket.cursors : []);
    this.#replay = ticket.resumed ? new Replay(member, ticket, type, this.#cursors) : null;
  }

  get replaying(): boolean {
    return this.#replay !== null;
  }

  hear(worker: number, gameEvent: GameEvent): void {
    const { forms, notice, control, tick, serial } = gameEvent;
    const form = forms[this.#type];
    if (!(form || notice || control) || serial <= (this.#cursors.get(worker) ?? 0)) return;
    if (this.#replay) {
      this.#replay.hold(worker, gameEvent);
      return;
    }
    this.#cursors.set(worker, serial);
    this.#frames.setCursor(worker, serial);
    if (form) this.#frames.addEvent(tick, form);
    else if (notice) this.#frames.addNotice(notice);
    else this.#client.tell(control!);
  }

  replayed(worker: string, answer: ReplayAnswer): void {
    this.#replay?.take(worker, answer);
  }

  /** Call it at the welcome. By then new events arrive here live, so the replay leaves no gap. */
  startReplay(): void {
    this.#replay?.start((events) => {
      this.#replay = null;
      for (const [worker, gameEvent] of events) this.hear(worker, gameEvent);
    });
  }

  dispose(): void {
    this.#replay?.stop();
  }
}
