import { isId } from "../../base/ids.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { Replica } from "../../feed/replica.ts";
import type { MemberContext } from "../../member/member.ts";
import type { Message } from "../../protocol/cluster/packet.ts";
import type { SignalMessage } from "../../protocol/cluster/voice.ts";
import type { Round } from "../snapshot/round.ts";
import { IceStream } from "./ice.ts";
import { Neighbours } from "./neighbours.ts";
import { Participants } from "./participants.ts";
import { SignalBudgets } from "./signal-budgets.ts";
import { type VoiceClient, VoiceSession } from "./voice-session.ts";

/** Decides who may talk with whom, and passes their signals on. A gateway has one only if some space has voice. */
export class VoiceCalls {
  readonly #member: MemberContext;
  readonly #replica: Replica;
  readonly #participants: Participants;
  /** By player. */
  readonly #sessions = new Map<string, VoiceSession>();
  readonly #iceStreams = new Map<VoiceClient, IceStream>();
  readonly #signalBudgets = new WeakMap<VoiceClient, SignalBudgets>();
  #updatedMs = -Infinity;

  constructor(member: MemberContext, replica: Replica) {
    this.#member = member;
    this.#replica = replica;
    this.#participants = new Participants(member);
  }

  get size(): number {
    return this.#sessions.size;
  }

  /** `present` is the client's list of the calls that it has already. */
  join(client: VoiceClient, present: unknown): void {
    const most = LIMITS.voicePeers + LIMITS.voiceListeners;
    if (!Array.isArray(present) || present.length > most || !present.every(isId)) {
      throw new RangeError(`voice must be false, or a list of at most ${most} ids`);
    }
    const member = this.#member;
    const { entity: id, login } = client.session!.ticket;
    const participant = this.#participants.add(id, login, member.address);
    if (!participant) return;
    const others = present.filter((other) => other !== id);
    this.#sessions.get(id)?.dispose();
    this.#sessions.set(id, new VoiceSession(member, this.#replica, client, participant, others));
    if (!this.#iceStreams.has(client)) {
      this.#iceStreams.set(client, new IceStream(member, id, (ice) => client.tell({ ice })));
      this.#signalBudgets.set(client, new SignalBudgets());
    }
    this.#iceStreams.get(client)!.start();
  }

  leave(client: VoiceClient, mayResume = false): void {
    const session = this.#sessionOf(client);
    this.#iceStreams.get(client)?.pause();
    if (!session) return;
    session.dispose();
    this.#sessions.delete(session.participant.id);
    this.#participants.remove(session.participant, mayResume);
  }

  /** For a connection that has ended. */
  forget(client: VoiceClient, mayResume: boolean): void {
    this.leave(client, mayResume);
    this.#iceStreams.get(client)?.dispose();
    this.#iceStreams.delete(client);
  }

  /** A signal for somebody who is no peer is dropped without an answer, since an answer could reveal a hidden player. */
  signal(client: VoiceClient, signal: unknown): void {
    const [to, text] = Array.isArray(signal) ? signal : [];
    if (typeof to !== "string" || typeof text !== "string") throw new RangeError("a signal must be an id and a text");
    const { address, host, packets } = this.#member;
    const session = this.#sessionOf(client);
    const recipient = this.#participants.byId.get(to);
    const isAllowed = session && recipient && session.hasPeer(to) && text.length <= LIMITS.signalLength;
    if (!isAllowed || !this.#signalBudgets.get(client)!.afford(to, text, host.steady())) {
      host.count("signals_dropped");
      return;
    }
    const message: SignalMessage = { kind: "signal", sender: session.participant.id, recipient: recipient.id, text };
    if (recipient.gateway === address) this.#deliver(message);
    else packets.post(recipient.gateway, message);
  }

  receive(from: string, message: Message): void {
    if (message.kind === "voice") this.#participants.receive(from, message);
    else if (message.kind === "signal") this.#deliver(message);
  }

  /** Call it in each round, once the frames are written: `visible` then goes by the same state as it did for them. */
  update(round: Round, steadyMs: number): void {
    const { tickMs } = this.#member.rules.catalog;
    if (steadyMs - this.#updatedMs < TIMES.voiceUpdateMs - tickMs / 2) return;
    const participants = this.#participants;
    this.#updatedMs = steadyMs;
    participants.refresh(steadyMs);
    if (this.#sessions.size > 0) {
      const neighbours = new Neighbours(this.#member, this.#replica, participants.byId, round);
      for (const [id, session] of this.#sessions) {
        const { participant, client } = session;
        const hasLaterLogin = participants.byId.get(id) !== participant || participant.lostMs < Infinity;
        if (hasLaterLogin) this.leave(client, true);
        else session.update(participants, neighbours);
      }
    }
    participants.publish();
  }

  /** A client that is behind with its reading gets no signals, so that its peers cannot have it cut off. */
  #deliver({ sender, recipient, text }: SignalMessage): void {
    const session = this.#sessions.get(recipient);
    const client = session?.hasPeer(sender) ? session.client : null;
    const isDue = client !== null && client.buffered < LIMITS.signalBurstBytes;
    if (isDue) client.tell({ signal: [sender, text] });
    this.#member.host.count(isDue ? "signals_relayed" : "signals_dropped");
  }

  #sessionOf(client: VoiceClient): VoiceSession | undefined {
    const session = this.#sessions.get(client.session?.ticket.entity ?? "");
    return session?.client === client ? session : undefined;
  }
}
