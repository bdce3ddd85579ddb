import type { Id } from "../../base/ids.ts";
import type { VoiceGroup } from "../../game/voice.ts";

/** What the server allows between a player and one of its peers. */
export interface PeerEntry {
  readonly id: Id;
  /** The player may send media to the peer. */
  readonly send: boolean;
  /** The player may play the peer's media. */
  readonly hear: boolean;
  /** The peer's volume falls with distance. */
  readonly fades: boolean;
  /** The client has named this peer, and the server has yet to decide. The call may go on, but may gain no permission. */
  readonly pending?: true;
}

/** A gateway sends all of this whenever a part has changed. */
export interface VoiceState {
  readonly group: VoiceGroup | null;
  /** The distance in metres at which a call that fades ends. */
  readonly range: number;
  readonly peers: readonly PeerEntry[];
}

/** The other player, and text that means nothing to the server. */
export type Signal = readonly [peer: string, text: string];
