import type { Node } from "../cluster/node.ts";
import type { Replica } from "../feed/replica.ts";
import type { Schema } from "../protocol/welcome.ts";
import type { KeyedSpot } from "../zones/entrances.ts";
import type { Admission } from "./admission.ts";
import type { Connection } from "./connection.ts";
import type { Datagrams } from "./datagrams.ts";
import type { Enquiries } from "./enquiries.ts";
import type { Interests } from "./interest.ts";
import type { Portals } from "./portals.ts";
import type { Rota } from "./rota.ts";
import type { Usher } from "./usher.ts";
import type { Viewers } from "./viewers.ts";

/** What the connections of one gateway share. */
export interface Hall {
  readonly node: Node;
  readonly replica: Replica;
  readonly interests: Interests;
  readonly portals: Portals;
  readonly viewers: Viewers;
  readonly admission: Admission;
  readonly enquiries: Enquiries;
  readonly datagrams: Datagrams;
  readonly usher: Usher;
  readonly schema: Schema;
  readonly entrances: ReadonlyMap<string, string>;
  /** By the hash of each one's key, with how many are watching it. */
  readonly spots: ReadonlyMap<string, KeyedSpot & { onlookers: number }>;
  readonly connections: Set<Connection>;
  /** Those that close once they have been sent the next frame. */
  readonly closing: Set<Connection>;
  readonly rota: Rota<Connection>;
  /** By entity. */
  readonly sessions: Map<string, Connection>;
}
