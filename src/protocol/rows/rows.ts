import type { Id } from "../../base/ids.ts";
import { type Change, type Row, removeRow } from "../../ports/store.ts";
import type { Plain } from "../../schema/field.ts";
import type { RemovedFields } from "../../schema/removed.ts";
import type { Location } from "../../space/atlas.ts";
import type { Zone } from "../../space/map.ts";
import type { EntityMessage, LinkItem } from "../cluster/shard.ts";
import type { DurableRequest } from "./requests.ts";

/** The version of every row. `server/migrate/` upgrades format 2, which has no alarms and only counts what is populated. */
export const STORE_FORMAT = 3;

/** The version of this row is the digest of the rules. Every claim and login checks it, so an outdated member cannot write. */
export const WORLD_KEY = "world";
/** The version of this row is above the epoch of every shard whose row has been deleted. It is raised before each deletion. */
export const EPOCHS_KEY = "epochs";
/** Why a member ends when its commit fails on `WORLD_KEY`. */
export const OUTDATED = "the stored world has been upgraded to another game definition";

/** The strings here are stored, so some of them differ from the names in the code. */
export const keyOf = {
  entity: (id: string): string => `entity/${id}`,
  field: (name: string): string => `field/${name}`,
  region: (id: string): string => `region/${id}`,
  progress: (region: string): string => `progress/${region}`,
  user: (id: string): string => `user/${id}`,
  ban: (hash: string): string => `ban/${hash}`,
  name: (hash: string): string => `name/${hash}`,
  once: (hash: string): string => `once/${hash}`,
  durable: (id: string): string => `mail/${id}`,
  zoneEdit: (id: string): string => `zone/${id}`,
  terrainEdit: (id: string): string => `terrain/${id}`,
  slot: (name: string): string => `slot/${name}`,
  grid: (space: string): string => `grid/${space}`,
  capacity: (name: string): string => `venue/${name}`,
  alarm: (name: string): string => `alarm/${name}`,
  /** `name` is a field of the service, or `DUE`. */
  index: (id: string, name: string): string => `index/${name}/${id}`,
  process: (id: string): string => `process/${id}`,
  hangs: (handler: string): string => `hangs/${handler}`,
  closedInstance: (space: string): string => `ruin/${space}`,
} as const;

/** What a key names, if it is of that kind. */
export function nameIn(key: string, kind: keyof typeof keyOf): string | null {
  const prefix = keyOf[kind]("", "");
  return key.startsWith(prefix) ? key.slice(prefix.length) : null;
}

function sortableMs(ms: number): string {
  return String(Math.floor(ms)).padStart(15, "0");
}

export const indexKeyOf = {
  /** The rows of which there is only one. */
  world: "world",
  /** Entities that the region has taken. */
  residents: (region: string): string => `at/${region}`,
  /** Entities that are the region's, but that it may not have heard of. */
  arrivals: (region: string): string => `to/${region}`,
  progress: (region: string): string => `progress/${region}`,
  /** Durable messages that the shard must deliver. */
  outbox: (region: string): string => `post/${region}`,
  /** Durable messages that wait for an offline player. */
  offlineMessages: (entity: string): string => `kept/${entity}`,
  offline: "offline",
  /** A service's own row. The rows of one type sort by key. */
  service: (type: string, key: string): string => `service/${type}/${key}`,
  /** Regions that some worker should hold. */
  awake: "awake",
  /** The sleeping regions of an instance, which must be found when it closes. */
  asleep: (space: string): string => `asleep/${space}`,
  /** Every other sleeping shard, until its row is deleted. */
  sleeping: "dozing",
  slots: (space: string): string => `slots/${space}`,
  zoneEdits: (space: string): string => `zones/${space}`,
  /** An instance has one terrain chunk, whose name is empty. */
  terrainEdits: (space: string, chunk: string): string => `terrain/${space}@${chunk}`,
  /** The changes to each space's regions. The version of such a row counts the changes. */
  grids: "grids",
  capacities: (space: string): string => `venues/${space}`,
  /** The capacity rows of the instances that close when they are empty. */
  instances: "instances",
  /** The instances that have closed, and still have rows to delete. */
  closedInstances: "ruins",
  /** The users who have not logged in since release 0.1.0, which did not tell guests from the others. */
  users: "users",
  accounts: "accounts",
  /** A guest, by a time at or before which it was last seen. */
  guest: (seenMs: number): string => `guest/${sortableMs(seenMs)}`,
  erasing: "erasing",
  /** The bans whose users may still be in the world. */
  banning: "banning",
  /** Any other ban, by when its row may be deleted. */
  ban: (untilMs: number | null): string => (untilMs === null ? "bans" : `ban/${sortableMs(untilMs)}`),
  names: "names",
  /** A `once` key, by when it may be forgotten. */
  once: (untilMs: number): string => `once/${sortableMs(untilMs)}`,
  /** The logs of large fields. Their entities' rows name them, so they are never listed. */
  fields: "fields",
  /** These index keys sort by time. */
  alarm: (dueMs: number): string => `alarm/${sortableMs(dueMs)}`,
  /** Durable messages that neither their target nor their sender could take. */
  deadLetters: "dead",
  /** The handlers that have hung, and so what is quarantined. */
  hangs: "hangs",
  /** The leases of the processes that use a shared store. */
  processes: "processes",
} as const;

/** What an instance leaves in the store, besides its regions and entities. */
export function indexKeysOfInstance(space: string): string[] {
  return [
    indexKeyOf.zoneEdits(space),
    indexKeyOf.terrainEdits(space, ""),
    indexKeyOf.capacities(space),
    indexKeyOf.slots(space),
  ];
}

/** The region that an entity's row gives it to, or null for an offline player or a service. */
export function regionOfIndexKey(indexKey: string): string | null {
  return indexKey === indexKeyOf.offline || indexKey.startsWith("service/")
    ? null
    : indexKey.slice(indexKey.indexOf("/") + 1);
}

/** While this row exists, a room does not spawn the generated entity of this slot. */
export interface SlotRecord {
  /** When it regrows. Null if it never does, or is still alive. */
  readonly untilMs: number | null;
}

/** A spawn point that has spawned at least once. */
export interface SpawnPointRecord {
  /** The spawned entity. Null from when it was found to be gone, until the next is spawned. */
  readonly tenant: Id | null;
  /** When the next is due. */
  readonly untilMs: number;
}

/** The unfinished work that a shard stores when it is released, for its next holder. */
export interface Parked {
  /** How many items its links have ever sent. */
  readonly issued: number;
  readonly outgoing: readonly {
    to: string;
    life: number | null;
    first: number;
    sent: number;
    items: readonly LinkItem[];
  }[];
  readonly incoming: readonly { from: string; life: number; taken: number }[];
  /** The messages that it had yet to deliver. */
  readonly letters: readonly EntityMessage[];
  /** The worker that should claim it next. Other workers wait until `untilMs`, or the shard would often go straight back. */
  readonly heir: { readonly worker: string; readonly untilMs: number } | null;
}

export interface ShardRecord {
  /** Null once it has been released. */
  readonly worker: string | null;
  /** Raised by every claim. */
  readonly epoch: number;
  /** Counts the commits of this epoch. */
  readonly serial: number;
  /** The incarnation: the epoch since which the shard has lost nothing from memory. Only a recovery raises it. */
  readonly life: number;
  readonly parked: Parked | null;
}

export function shardVersion({ epoch, serial, worker }: ShardRecord): string {
  return `${epoch}.${serial}.${worker ?? ""}`;
}

/** Without an index key, the change deletes the row. */
export function putShard(region: string, value: ShardRecord, indexKey: string | null, expect: string | null): Change {
  return {
    key: keyOf.region(region),
    expect,
    put: indexKey === null ? null : { indexKey, version: shardVersion(value), value },
  };
}

/** A row for a region that has never been held, so that it can be found when its instance closes. */
export function putUnclaimed(space: string, region: string, expect: string | null): Change {
  const value: ShardRecord = { worker: null, epoch: 0, serial: 0, life: 0, parked: null };
  return putShard(region, value, indexKeyOf.asleep(space), expect);
}

/** A zone that was set while the world ran, or null for one that was removed. */
export interface ZoneEdit {
  readonly name: string;
  readonly ms: number;
  readonly zone: Zone | null;
  /** Whose share of the space's zone names it uses. Older rows lack it. */
  readonly originator?: Id;
}

/** A place that counts its players. The version of its row is new at every change. */
export interface CapacityRecord {
  readonly name: string;
  /** The space that it is in, or the instance that it is. */
  readonly space: string;
  /** A holder whose own row has no reservation for it is removed when the place is full, or when there are `checkAt` holders. */
  readonly holders: readonly Id[];
  readonly checkAt: number;
}

/** The changes that close an instance. Whoever asks for its key from then on opens a new instance. */
export function closeInstance(row: Row<CapacityRecord>): Change[] {
  const put = { indexKey: indexKeyOf.closedInstances, version: "", value: row.value };
  return [removeRow(row), { key: keyOf.closedInstance(row.value.space), expect: null, put }];
}

/** The sender of a durable message that comes from outside the world. It is of no type, so it gets no receipts. */
export const ADMIN_SENDER = "admin" as Id;

/** A durable message, or the receipt that it has become. */
export interface DurableRecord {
  /** As in `Revised`. */
  readonly revision?: number;
  readonly key: string;
  /** An orphaned one has returned to a sender that has despawned. */
  readonly stage: "sent" | "delivered" | "returned" | "orphaned" | "dead";
  /** Counts its changes, and is the version of its row. */
  readonly version: number;
  readonly from: Id;
  /** Whose share of an outbox it uses, if not that of `from`. */
  readonly originator?: Id;
  readonly to: Id;
  readonly name: string;
  readonly payload: Plain;
  readonly removed?: RemovedFields;
  /** What `returned` needs after a despawn: where it was sent from, and the state if that very handler despawned. */
  readonly sender?: { readonly at: Location; readonly state: Plain | null };
  readonly request?: DurableRequest;
  /** Why it came back or died, and when it died. */
  readonly reason?: string;
  readonly diedMs?: number;
}

export function recipientOf(message: DurableRecord): Id {
  return message.stage === "sent" ? message.to : message.from;
}

/** The change that takes a stored durable message to another index key or stage. */
export function moveDurable(message: DurableRecord, indexKey: string, stage = message.stage): Change {
  const value: DurableRecord = { ...message, stage, version: message.version + 1 };
  return {
    key: message.key,
    expect: String(message.version),
    put: { indexKey, version: String(value.version), value },
  };
}

export function toDeadLetter(message: DurableRecord, reason: string, diedMs: number): Change {
  const reasons = [message.reason, reason].filter(Boolean).join(", and ");
  return moveDurable({ ...message, reason: reasons, diedMs }, indexKeyOf.deadLetters, "dead");
}

export function removeDurable(message: DurableRecord): Change {
  return { key: message.key, expect: String(message.version), put: null };
}
