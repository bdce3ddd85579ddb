import type { Id } from "../../base/ids.ts";

/** What one player's gateway has decided about a call with another player. A call begins when both have `chosen`. */
export const CHOICE = {
  /** A call that exists may go on for a while, but none may begin. The gateway cannot check the pair at present. */
  keep: 1,
  /** The pair is allowed, and the player has room for it. */
  willing: 2,
  /** The pair takes up one of the player's places. */
  chosen: 3,
} as const;

export type ChoiceKind = (typeof CHOICE)[keyof typeof CHOICE];

/** A player who has agreed to voice. */
export interface ParticipantRecord {
  readonly id: Id;
  readonly login: number;
  /** Those that concern the receiving gateway. Each holds only for that login of the other player, unless it is `keep`. */
  readonly choices: readonly (readonly [other: Id, login: number, kind: ChoiceKind])[];
}

/** A player who is no longer a participant at the sending gateway. */
export interface ParticipantEnd {
  readonly id: Id;
  readonly login: number;
  /** Only its connection has broken, so it may soon resume at any gateway. */
  readonly mayResume: boolean;
}

/** Carries all changes that the receiver has not acknowledged, so any message makes up for those that were lost. */
export interface VoiceUpdate {
  readonly kind: "voice";
  readonly sequence: number;
  /** The changes are those since this sequence number. With 0, `records` has all of the sender's participants. */
  readonly base: number;
  /** The last sequence number that the sender has applied of the receiver's. */
  readonly ack: number;
  readonly records: readonly ParticipantRecord[];
  readonly ends: readonly ParticipantEnd[];
}

/** One WebRTC signal, on its way to the gateway of its recipient. Clients repeat a signal that is lost. */
export interface SignalMessage {
  readonly kind: "signal";
  readonly sender: Id;
  readonly recipient: Id;
  readonly text: string;
}
