import type { MemberContext } from "../../member/member.ts";
import type { GameEvent, ReplayAnswer } from "../../protocol/cluster/feed.ts";
import type { Ticket } from "../login/login.ts";
import type { EncodedEvent } from "../snapshot/event-writer.ts";
import type { FrameWriter } from "../snapshot/frame-writer.ts";
import type { ProfileClient } from "./profile-lookups.ts";
import { Replay } from "./replay.ts";

/** Passes events on to one client, once each. A resumed client first gets those that it has missed. */
export class EventQueue {
  readonly #type: number;
  readonly #frames: FrameWriter;
  readonly #client: Pick<ProfileClient, "tell">;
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
    const cursors = new Map(ticket.resumed ? ticket.cursors : []);
    for (const [worker, serial] of cursors) frames.events.restore(worker, serial);
    this.#replay = ticket.resumed ? new Replay(member, ticket, type, cursors) : null;
  }

  get replaying(): boolean {
    return this.#replay !== null;
  }

  /** `shared` has the event's forms by entity type, if other clients hear the event too. */
  hear(worker: number, gameEvent: GameEvent, shared?: readonly (EncodedEvent | null)[]): void {
    const { to, forms, notice, control, tick, serial } = gameEvent;
    const { events } = this.#frames;
    const form = forms[this.#type];
    if (!(form || notice || control)) return;
    if (this.#replay) {
      this.#replay.hold(worker, gameEvent);
      return;
    }
    if (to.kind === "watchers" && !this.#frames.watches?.hears(to.id)) return;
    if (!events.advance(worker, serial)) return;
    if (form) events.add(tick, shared?.[this.#type] ?? { source: { buffer: form }, start: 0, end: form.length });
    else if (notice) this.#frames.addNotice(notice);
    else this.#client.tell(control!);
  }

  replayed(worker: string, answer: ReplayAnswer): void {
    this.#replay?.take(worker, answer);
  }

  /** Call it at the welcome. By then new events arrive here live, so the replay leaves no gap. */
  startReplay(): void {
    this.#replay?.start(this.#frames.watches?.records ?? [], (events) => {
      this.#replay = null;
      for (const [worker, gameEvent] of events) this.hear(worker, gameEvent);
    });
  }

  dispose(): void {
    this.#replay?.stop();
  }
}
