import type { Replica } from "../feed/replica.ts";
import type { MemberContext } from "../member/member.ts";
import type { Schema } from "../protocol/wire/welcome.ts";
import type { PortalTarget } from "../space/zones/entrances.ts";
import type { Interests } from "./interest/interest.ts";
import type { LoginQueue } from "./login/login-queue.ts";
import type { Redirector } from "./login/redirector.ts";
import type { OpenPortals } from "./portals/portals.ts";
import type { ClientConnection } from "./session/connection.ts";
import type { ProfileLookups } from "./session/profile-lookups.ts";
import type { DatagramChannels } from "./udp/datagrams.ts";
import type { VoiceCalls } from "./voice/calls.ts";
import type { Targets } from "./watching/targets.ts";

/** A place that other worlds' portals may watch, with how many are watching it now. */
export type SpectatorSpot = PortalTarget & { spectators: number };

/** What the connections of one gateway share. */
export interface GatewayContext {
  readonly member: MemberContext;
  readonly replica: Replica;
  readonly interests: Interests;
  readonly targets: Targets;
  readonly portals: OpenPortals;
  readonly loginQueue: LoginQueue;
  readonly profileLookups: ProfileLookups;
  readonly datagrams: DatagramChannels;
  /** Null if no space has voice. */
  readonly calls: VoiceCalls | null;
  readonly redirector: Redirector;
  readonly schema: Schema;
  readonly entrances: ReadonlyMap<string, string>;
  /** The spots that other worlds' portals may watch, by the hash of each spot's key. */
  readonly spots: ReadonlyMap<string, SpectatorSpot>;
  readonly connections: Set<ClientConnection>;
  /** The connections that will close once they have been sent the next frame. */
  readonly closing: Set<ClientConnection>;
  /** The connections that have a session, by the player's entity id. */
  readonly sessions: Map<string, ClientConnection>;
  /** Counts the sessions that have begun, to spread their interest queries over the rounds. */
  sessionsStarted: number;
}
