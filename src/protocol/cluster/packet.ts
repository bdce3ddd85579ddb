import type { Batch, ReplayAnswer, ReplayRequest, Watch } from "./feed.ts";
import type { Look, Sight, StandAside } from "./inspection.ts";
import type { Gone, Heartbeat, Listings, Need, TerrainChanged, ZonesChanged } from "./membership.ts";
import type { RegionMessage, Seek } from "./shard.ts";

/** An address is `g` for a gateway or `w` for a worker, and the member's number. */
export function isGateway(address: string): boolean {
  return address.startsWith("g");
}

export function numberOfMember(address: string): number {
  return Number(address.slice(1));
}

/** All that one member has to say to another at one moment. */
export interface Packet {
  readonly from: string;
  /** Of the sender's rules. A packet with another digest is ignored. */
  readonly digest: string;
  readonly messages: readonly Message[];
}

export type Message =
  | Heartbeat
  | Gone
  | Need
  | Watch
  | Batch
  | ReplayRequest
  | ReplayAnswer
  | Seek
  | ZonesChanged
  | TerrainChanged
  | Listings
  | RegionMessage
  | Look
  | Sight
  | StandAside;
