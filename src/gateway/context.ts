import type { Replica } from "../feed/replica.ts";
import type { MemberContext } from "../member/member.ts";
import type { Schema } from "../protocol/wire/welcome.ts";
import type { KeyedSpot } from "../space/zones/entrances.ts";
import type { Interests } from "./interest/interest.ts";
import type { LoginQueue } from "./login/login-queue.ts";
import type { Redirector } from "./login/redirector.ts";
import type { OpenPortals } from "./portals/portals.ts";
import type { ClientConnection } from "./session/connection.ts";
import type { ProfileLookups } from "./session/profile-lookups.ts";
import type { Rota } from "./session/rota.ts";
import type { Viewers } from "./snapshot/viewers.ts";
import type { DatagramChannels } from "./udp/datagrams.ts";

/** What the connections of one gateway share. */
export interface GatewayContext {
  readonly member: MemberContext;
  readonly replica: Replica;
  readonly interests: Interests;
  readonly portals: OpenPortals;
  readonly viewers: Viewers;
  readonly admission: LoginQueue;
  readonly enquiries: ProfileLookups;
  readonly datagrams: DatagramChannels;
  readonly usher: Redirector;
  readonly schema: Schema;
  readonly entrances: ReadonlyMap<string, string>;
  /** By the hash of each one's key, with how many are watching it. */
  readonly spots: ReadonlyMap<string, KeyedSpot & { onlookers: number }>;
  readonly connections: Set<ClientConnection>;
  /** Those that close once they have been sent the next frame. */
  readonly closing: Set<ClientConnection>;
  readonly rota: Rota<ClientConnection>;
  /** By entity. */
  readonly sessions: Map<string, ClientConnection>;
}
