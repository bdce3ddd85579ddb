import type { Id } from "../../base/ids.ts";
import type { Change } from "../../ports/store.ts";
import type { Plain } from "../../schema/field.ts";
import type { RemovedFields } from "../../schema/removed.ts";
import type { Location } from "../../space/atlas.ts";
import type { Zone } from "../../space/map.ts";
import type { EntityMessage, LinkItem } from "../cluster/shard.ts";

/** The version of every row. `server/enrol.ts` upgrades format 2, which has no alarms and only counts what is populated. */
export const STORE_FORMAT = 3;

/** The tag of this row is the digest of the rules. Claims and logins depend on it, which fences outdated members. */
export const WORLD_KEY = "world";
/** The tag of this row is above the epoch of every region that has been forgotten. It rises before their rows are deleted. */
export const EPOCHS_KEY = "epochs";
/** Why a member ends when that row stands in the way of its commit. */
export const OUTDATED = "the stored world has been upgraded to another game definition";

export const keyOf = {
  entity: (id: string): string => `entity/${id}`,
  region: (id: string): string => `region/${id}`,
  progress: (region: string): string => `progress/${region}`,
  user: (id: string): string => `user/${id}`,
  mail: (id: string): string => `mail/${id}`,
  zoneEdit: (id: string): string => `zone/${id}`,
  terrainEdit: (id: string): string => `terrain/${id}`,
  slot: (name: string): string => `slot/${name}`,
  grid: (space: string): string => `grid/${space}`,
  venue: (name: string): string => `venue/${name}`,
  alarm: (name: string): string => `alarm/${name}`,
  process: (id: string): string => `process/${id}`,
  ruin: (space: string): string => `ruin/${space}`,
} as const;

/** What a key names, if it is of that kind. */
export function nameIn(key: string, kind: keyof typeof keyOf): string | null {
  const prefix = keyOf[kind]("");
  return key.startsWith(prefix) ? key.slice(prefix.length) : null;
}

export const indexKeyOf = {
  /** The rows of which there is only one. */
  world: "world",
  /** Entities that the region has taken. */
  residents: (region: string): string => `at/${region}`,
  /** Entities that are the region's, but that it may not have heard of. */
  arrivals: (region: string): string => `to/${region}`,
  progress: (region: string): string => `progress/${region}`,
  /** Durable messages that the region must see to their recipients. */
  post: (region: string): string => `post/${region}`,
  /** Durable messages that wait for an offline player. */
  kept: (entity: string): string => `kept/${entity}`,
  offline: "offline",
  /** Regions that some worker should hold. */
  awake: "awake",
  /** Those of an instance, which must be found when it closes. Any other dozes, until its row is deleted. */
  asleep: (space: string): string => `asleep/${space}`,
  dozing: "dozing",
  slots: (space: string): string => `slots/${space}`,
  zoneEdits: (space: string): string => `zones/${space}`,
  /** An instance has one plot, without a name. */
  terrainEdits: (space: string, plot: string): string => `terrain/${space}@${plot}`,
  /** The changes to each space's regions. The tag of such a row counts them. */
  grids: "grids",
  venues: (space: string): string => `venues/${space}`,
  /** The venues of instances that close when they are empty, and what is left to clear away of those that have. */
  instances: "instances",
  ruins: "ruins",
  users: "users",
  /** These shelves sort by time. */
  alarm: (dueMs: number): string => `alarm/${String(Math.floor(dueMs)).padStart(15, "0")}`,
  /** Durable messages that neither their target nor their sender could take. */
  deadLetters: "dead",
  /** The leases of the processes that use a shared store. */
  processes: "processes",
} as const;

/** What an instance leaves in the store, besides its regions and entities. */
export function indexKeysOfInstance(space: string): string[] {
  return [
    indexKeyOf.zoneEdits(space),
    indexKeyOf.terrainEdits(space, ""),
    indexKeyOf.venues(space),
    indexKeyOf.slots(space),
  ];
}

/** The region that an entity's row gives it to, or null for an offline player. */
export function regionOfIndexKey(indexKey: string): string | null {
  return indexKey === indexKeyOf.offline ? null : indexKey.slice(indexKey.indexOf("/") + 1);
}

/** While this row exists, a room does not spawn one of its natives. */
export interface SlotRecord {
  /** When it regrows. Null if it never does, or is still alive. */
  readonly untilMs: number | null;
}

/** A spawner's den, once it has had a tenant. */
export interface SpawnPointRecord {
  /** Null from when it was found to be gone, until the next. */
  readonly tenant: Id | null;
  /** When the next is due. */
  readonly untilMs: number;
}

/** What a region was in the middle of when it was released. */
export interface Parked {
  /** How many items it has ever sent. */
  readonly issued: number;
  readonly outgoing: readonly {
    to: string;
    life: number | null;
    first: number;
    sent: number;
    items: readonly LinkItem[];
  }[];
  readonly incoming: readonly { from: string; life: number; taken: number }[];
  readonly letters: readonly EntityMessage[];
  /** The worker that it is meant for. Others leave it alone until then, or it would often go straight back. */
  readonly heir: { readonly worker: string; readonly untilMs: number } | null;
}

export interface RegionRecord {
  /** Null once it has been released. */
  readonly worker: string | null;
  /** Raised by every claim. */
  readonly epoch: number;
  /** Counts the commits of this epoch, except those of progress alone. */
  readonly serial: number;
  /** The epoch since which the region has forgotten nothing: only a recovery raises it. */
  readonly life: number;
  readonly parked: Parked | null;
}

export function regionVersion({ epoch, serial, worker }: RegionRecord): string {
  return `${epoch}.${serial}.${worker ?? ""}`;
}

/** Without a shelf, it deletes the row. */
export function putRegion(region: string, value: RegionRecord, indexKey: string | null, expect: string | null): Change {
  return {
    key: keyOf.region(region),
    expect,
    put: indexKey === null ? null : { indexKey, version: regionVersion(value), value },
  };
}

/** A row for a region that has never been held, so that it can be found when its instance closes. */
export function putUnclaimed(region: string, expect: string | null): Change {
  const value: RegionRecord = { worker: null, epoch: 0, serial: 0, life: 0, parked: null };
  return putRegion(region, value, indexKeyOf.asleep(region.slice(0, region.lastIndexOf("@"))), expect);
}

/** A zone that was set while the world ran, or null for one that was removed. */
export interface ZoneEdit {
  readonly name: string;
  readonly ms: number;
  readonly zone: Zone | null;
}

/** A place that counts its players. The tag of its row is new at every change. */
export interface CapacityRecord {
  readonly name: string;
  /** The space that it is in, or the instance that it is. */
  readonly space: string;
  /** Those whose own rows no longer list it are struck off when room is needed, or when there are `checkAt` of them. */
  readonly holders: readonly Id[];
  readonly checkAt: number;
}

/** The tag of its row is its login. */
export interface UserRecord {
  readonly entity: Id;
  readonly login: number;
  readonly session: number;
  /** Hashes of the session's resume key, and of the outdated key that its client showed at login, if any. */
  readonly resume: string;
  readonly earlier: string | null;
}

/** A durable message, or the receipt that it has become. */
export interface DurableRecord {
  readonly key: string;
  /** An orphaned one has returned to a sender that has despawned. */
  readonly stage: "sent" | "delivered" | "returned" | "orphaned" | "dead";
  /** Counts its changes, and is the tag of its row. */
  readonly version: number;
  readonly from: Id;
  readonly to: Id;
  readonly name: string;
  readonly payload: Plain;
  readonly removed?: RemovedFields;
  /** What `returned` needs after a despawn: where it was sent from, and the state if that very handler despawned. */
  readonly sender?: { readonly at: Location; readonly state: Plain | null };
  /** Why it came back or died, and when it died. */
  readonly reason?: string;
  readonly diedMs?: number;
}

export function recipientOf(mail: DurableRecord): Id {
  return mail.stage === "sent" ? mail.to : mail.from;
}

/** The change that takes a stored durable message to another shelf or stage. */
export function moveDurable(mail: DurableRecord, indexKey: string, stage = mail.stage): Change {
  const value: DurableRecord = { ...mail, stage, version: mail.version + 1 };
  return { key: mail.key, expect: String(mail.version), put: { indexKey, version: String(value.version), value } };
}

export function toDeadLetter(mail: DurableRecord, reason: string, diedMs: number): Change {
  const reasons = [mail.reason, reason].filter(Boolean).join(", and ");
  return moveDurable({ ...mail, reason: reasons, diedMs }, indexKeyOf.deadLetters, "dead");
}

export function removeDurable(mail: DurableRecord): Change {
  return { key: mail.key, expect: String(mail.version), put: null };
}
