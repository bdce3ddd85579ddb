import type { Id } from "../../base/ids.ts";
import { TIMES } from "../../base/limits.ts";
import type { MemberContext } from "../../member/member.ts";
import { isGateway } from "../../protocol/cluster/packet.ts";
import { CHOICE, type ParticipantEnd, type ParticipantRecord, type VoiceUpdate } from "../../protocol/cluster/voice.ts";
import { type Choice, VoiceParticipant } from "./participant.ts";

/** How far this gateway and one other have come with each other's updates. */
interface Exchange {
  /** By player, the first sequence number that carries its latest change. */
  readonly unacknowledged: Map<Id, { readonly sequence: number; readonly end?: ParticipantEnd }>;
  /** Changes up to this sequence number are forgotten, so a receiver that lacks them needs everything. */
  forgotten: number;
  acknowledged: number;
  /** The other's highest sequence number that has arrived, and its highest that has been applied. */
  heard: number;
  applied: number;
  owesAck: boolean;
}

/**
 * The participants of all gateways. Each gateway tells every other who its participants are. It sends a choice only to
 * the gateway of the player that the choice is about.
 */
export class Participants {
  readonly byId = new Map<string, VoiceParticipant>();
  readonly #member: MemberContext;
  /** By gateway. */
  readonly #exchanges = new Map<string, Exchange>();
  #sequence = 0;

  constructor(member: MemberContext) {
    this.#member = member;
  }

  /** Adds a participant in place of an earlier login of its player. Returns null if a later login is known. */
  add(id: Id, login: number, gateway: string): VoiceParticipant | null {
    const known = this.byId.get(id);
    if (known && known.login > login) return null;
    const participant = new VoiceParticipant(id, login, gateway, known?.position);
    this.byId.set(id, participant);
    if (known?.gateway === this.#member.address) this.#noteChange(id, { id, login: known.login, mayResume: true });
    if (gateway === this.#member.address) this.#noteChange(id);
    return participant;
  }

  /** For a participant of this gateway, as is the next method. */
  remove(participant: VoiceParticipant, mayResume: boolean): void {
    const { id, login } = participant;
    if (this.byId.get(id) !== participant) return;
    this.#end(participant, mayResume);
    this.#noteChange(id, { id, login, mayResume });
  }

  setChoices(participant: VoiceParticipant, choices: ReadonlyMap<Id, Choice>): void {
    const { id, choices: before } = participant;
    participant.choices = choices;
    if (this.#exchanges.size === 0) return;
    const noteMissing = (from: typeof choices, within: typeof choices): void => {
      for (const [other, { kind, login, gateway }] of from) {
        const match = within.get(other);
        if (match?.kind === kind && match.login === login) continue;
        if (kind === CHOICE.keep) this.#noteChange(id);
        else this.#exchanges.get(gateway)?.unacknowledged.set(id, { sequence: this.#sequence + 1 });
      }
    };
    noteMissing(before, choices);
    noteMissing(choices, before);
  }

  /** Follows the gateways that have come and gone, and drops the participants that have not resumed. */
  refresh(steadyMs: number): void {
    const { address, membership } = this.#member;
    for (const gateway of this.#exchanges.keys()) {
      if (membership.peers.has(gateway)) continue;
      this.#exchanges.delete(gateway);
      this.#markLost(gateway);
    }
    for (const other of membership.peers.keys()) {
      if (!isGateway(other) || other === address || this.#exchanges.has(other)) continue;
      const numbers = { forgotten: this.#sequence + 1, acknowledged: 0, heard: 0, applied: 0 };
      this.#exchanges.set(other, { unacknowledged: new Map(), ...numbers, owesAck: false });
    }
    for (const { id, lostMs } of this.byId.values()) if (steadyMs - lostMs > TIMES.voiceGraceMs) this.byId.delete(id);
  }

  /** Posts to each gateway whatever it has not acknowledged. */
  publish(): void {
    const { address, packets } = this.#member;
    const sequence = ++this.#sequence;
    for (const [gateway, exchange] of this.#exchanges) {
      const { unacknowledged, acknowledged, forgotten, applied: ack } = exchange;
      const base = acknowledged < forgotten ? 0 : acknowledged;
      if (base > 0 && unacknowledged.size === 0 && !exchange.owesAck) continue;
      const records: ParticipantRecord[] = [];
      for (const id of (base > 0 ? unacknowledged : this.byId).keys()) {
        const participant = this.byId.get(id);
        if (participant?.gateway !== address || participant.lostMs < Infinity) continue;
        records.push(recordOf(participant, gateway));
      }
      const ends = [...unacknowledged.values()].flatMap(({ end }) => end ?? []);
      exchange.owesAck = false;
      packets.post(gateway, { kind: "voice", sequence, base, ack, records, ends });
    }
  }

  receive(gateway: string, { sequence, base, ack, records, ends }: VoiceUpdate): void {
    const exchange = this.#exchanges.get(gateway);
    if (!exchange || sequence <= exchange.heard) return;
    exchange.heard = sequence;
    // It falls back to 0 if the other gateway has taken this one for dead.
    exchange.acknowledged = ack;
    exchange.forgotten = Math.max(exchange.forgotten, ack);
    for (const [id, change] of exchange.unacknowledged) if (change.sequence <= ack) exchange.unacknowledged.delete(id);
    exchange.owesAck ||= base === 0 || records.length + ends.length > 0;
    if (base > exchange.applied) return;
    exchange.applied = sequence;
    if (base === 0) this.#markLost(gateway);
    for (const { id, login, mayResume } of ends) {
      const known = this.byId.get(id);
      if (known && known.login <= login) this.#end(known, mayResume);
    }
    for (const { id, login, choices } of records) {
      const known = this.byId.get(id);
      const participant = known?.login === login ? known : this.add(id, login, gateway);
      if (!participant) continue;
      participant.lostMs = Infinity;
      participant.choices = new Map(choices.map(([other, login, kind]) => [other, { kind, login, gateway: "" }]));
    }
  }

  #end(participant: VoiceParticipant, mayResume: boolean): void {
    if (mayResume) participant.markLost(this.#member.host.steady());
    else this.byId.delete(participant.id);
  }

  #markLost(gateway: string): void {
    for (const participant of this.byId.values()) if (participant.gateway === gateway) this.#end(participant, true);
  }

  #noteChange(id: Id, end?: ParticipantEnd): void {
    const change = { sequence: this.#sequence + 1, end };
    for (const { unacknowledged } of this.#exchanges.values()) unacknowledged.set(id, change);
  }
}

function recordOf({ id, login, choices }: VoiceParticipant, to: string): ParticipantRecord {
  const relevant = [...choices].filter(([, { kind, gateway }]) => kind === CHOICE.keep || gateway === to);
  return { id, login, choices: relevant.map(([other, choice]) => [other, choice.login, choice.kind]) };
}
