import type { Batch, PoseHistories, ReplayAnswer, ReplayRequest, Watch } from "./feed.ts";
import type { DrainRequest, InspectionAnswer, InspectionQuery } from "./inspection.ts";
import type { Gone, Heartbeat, Need, PresenceMessage, TerrainChanged, Vacancy, ZonesChanged } from "./membership.ts";
import type { PlayerMoved } from "./players.ts";
import type { RegionMessage, Seek, Wake } from "./shard.ts";
import type { SignalMessage, VoiceUpdate } from "./voice.ts";
import type { WatchReport } from "./watching.ts";

/**
 * The version of the messages in this folder. Raise it with any change to them. Processes of different versions never
 * work together, so no message needs an optional field for an older member.
 */
export const BUS_VERSION = 6;

/** An address is `g` for a gateway or `w` for a worker, and the member's number. */
export function isGateway(address: string): boolean {
  return address.startsWith("g");
}

export function numberOfMember(address: string): number {
  return Number(address.slice(1));
}

/** All the messages that one member has for another at one moment. */
export interface Packet {
  /** The sender's `BUS_VERSION`. This field and `from` must keep their names in every version. */
  readonly version: number;
  readonly from: string;
  /** The digest of the sender's rules. A packet with another digest is ignored. */
  readonly digest: string;
  readonly messages: readonly Message[];
}

export type Message =
  | Heartbeat
  | Gone
  | Need
  | Watch
  | Batch
  | PoseHistories
  | ReplayRequest
  | ReplayAnswer
  | PlayerMoved
  | Seek
  | WatchReport
  | VoiceUpdate
  | SignalMessage
  | Wake
  | ZonesChanged
  | TerrainChanged
  | Vacancy
  | PresenceMessage
  | RegionMessage
  | InspectionQuery
  | InspectionAnswer
  | DrainRequest;
