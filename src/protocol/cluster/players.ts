import type { Id, OwnershipVersion } from "../../base/ids.ts";
import type { Profile } from "../../game/profiles.ts";
import type { Vector } from "../../geometry/rotation.ts";
import type { WatchRecord } from "../rows/watches.ts";
import type { Command } from "../wire/constants.ts";
import type { Seat } from "../wire/motion.ts";

/** What a region tells a player's own gateway, and no other. */
export interface OwnerUpdate extends OwnershipVersion {
  readonly id: Id;
  readonly login: number;
  /** Where commands should go, and where in the world that is. */
  readonly region: string;
  readonly x: number;
  readonly y: number;
  readonly applied: number;
  readonly earlyTicks: number;
  /** The region has the next command, and is making it wait. */
  readonly delayed: boolean;
  /** Private fields, as `writeFields` gives them. */
  readonly fields: Uint8Array | null;
  /** The fields are all of them. */
  readonly full: boolean;
  /** All the player's watches, if they have changed. A full update without them says that there are none. */
  readonly watches?: readonly WatchRecord[];
  /** For a movement that keeps one. */
  readonly velocity: Vector | null;
  /** The motion state as a client gets it, if it has changed. A full update without it says that there is none. */
  readonly motion?: Uint8Array;
  /** The vehicle that it steers, with its own seat first, or null if it only rides. Absent if the region cannot tell. */
  readonly vehicle?: { readonly type: number; readonly seats: readonly Seat[] } | null;
  /** It rides on something. */
  readonly carried: boolean;
  /** The reason for which game code has thrown the player out. */
  readonly kicked: string | null;
  readonly end: "left" | "replaced" | "despawned" | null;
}

/** The answer to a gateway that has sent a player's greeting to a region which the player has just left. */
export interface PlayerMoved extends OwnershipVersion {
  readonly kind: "moved";
  readonly id: Id;
  readonly region: string;
}

export interface Greeting {
  readonly profile: Profile;
  /** What `auth` gave, encoded. Null if there is no `login` handler to give it to. */
  readonly user: Uint8Array | null;
}

/** Logs a player out, unless a login later than `login` has reached it. It is repeated until the player's row is offline. */
export interface Dismissal {
  readonly kind: "dismiss";
  readonly id: Id;
  readonly login: number;
  /** The reason for a kick, or null if another login wants another character. */
  readonly kicked: string | null;
}

/** What a gateway sends a region about one player. It is idempotent, so it can be resent. Its version is the latest that the gateway knows. */
export interface PlayerInput extends OwnershipVersion {
  readonly kind: "input";
  readonly gateway: string;
  readonly id: Id;
  readonly login: number;
  readonly session: number;
  /** What a login needs. It comes with `full`, and so until the region has answered. */
  readonly greeting: Greeting | null;
  /** No command up to this number will come again. */
  readonly floor: number;
  /** The number of the first of `commands`. */
  readonly first: number;
  readonly commands: readonly Command[];
  readonly link: "up" | "dropped" | "left";
  /** Asks for all private fields. */
  readonly full: boolean;
  /** Asks for reports of the next steps. If this is lost, the client asks again. */
  readonly reportSteps?: boolean;
}
