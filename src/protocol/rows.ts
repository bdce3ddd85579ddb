import type { Id, Stamp } from "../base/ids.ts";
import type { Position } from "../geometry/spheres.ts";
import { spaceOfRegion } from "../grid/grid.ts";
import type { Change } from "../ports/store.ts";
import type { Plain } from "../schema/field.ts";
import type { Location } from "../world/atlas.ts";
import { type Catalog, typeOfEntity } from "../world/catalog.ts";
import type { Zone } from "../world/map.ts";
import type { Profile } from "../world/profiles.ts";
import type { EnterReason } from "../world/triggers.ts";
import type { Letter, LinkItem } from "./messages.ts";

/** The version of everything in this file. */
export const STORE_FORMAT = 1;

/** The tag of this row is the digest of the rules. Claims and logins depend on it, which fences outdated members. */
export const WORLD_KEY = "world";

export const keyOf = {
  entity: (id: string): string => `entity/${id}`,
  region: (id: string): string => `region/${id}`,
  user: (id: string): string => `user/${id}`,
  mail: (id: string): string => `mail/${id}`,
  zoneEdit: (id: string): string => `zone/${id}`,
  terrainEdit: (id: string): string => `terrain/${id}`,
  slot: (name: string): string => `slot/${name}`,
  grid: (space: string): string => `grid/${space}`,
  venue: (name: string): string => `venue/${name}`,
  ruin: (space: string): string => `ruin/${space}`,
} as const;

export const shelfOf = {
  /** Entities that the region has taken. */
  residents: (region: string): string => `at/${region}`,
  /** Entities that are the region's, but that it may not have heard of. */
  arrivals: (region: string): string => `to/${region}`,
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
} as const;

/** What an instance leaves in the store, besides its regions and entities. */
export function shelvesOfInstance(space: string): string[] {
  return [shelfOf.zoneEdits(space), shelfOf.terrainEdits(space, ""), shelfOf.venues(space), shelfOf.slots(space)];
}

/** The region that an entity's row gives it to, or null for an offline player. */
export function regionOfShelf(shelf: string): string | null {
  return shelf === shelfOf.offline ? null : shelf.slice(shelf.indexOf("/") + 1);
}

export interface Timer {
  readonly name: string;
  readonly dueMs: number;
  readonly payload: Plain;
}

export interface RunningTask {
  readonly key: string;
  readonly name: string;
  readonly dueMs: number;
}

/** A zone that an entity has entered and not left, with what its leave needs if the zone is gone by then. */
export interface Membership extends Pick<Zone, "name" | "class" | "properties"> {
  readonly key: string;
}

/** A player's claim on a venue. Only while its row lists this can it be one of that venue's holders. */
export interface Seat {
  readonly venue: string;
  /** Null until it is granted. Then the space that it is for, which for an instance is news. */
  readonly space: string | null;
  /** When it is given up, or null once it is in use. */
  readonly untilMs: number | null;
}

/** Where an entity is going, as soon as it may. */
export interface Journey {
  /** The space may be a template. */
  readonly to: Location;
  readonly instance: string | null;
  readonly remember: boolean | null;
  /** The key of the door that it is going through. */
  readonly door: string | null;
  readonly untilMs: number;
}

/** A rider's side of its tie to a vehicle. */
export interface Ride {
  readonly on: Id;
  readonly offset: readonly [ahead: number, left: number, up: number];
  readonly steer: boolean;
  /** When it gives up getting on, or null once it is on. */
  readonly untilMs: number | null;
}

export interface Origin {
  /** `space@x,y,z/type/number`, or null once it has left that space, and for a spawner's. */
  readonly slot: string | null;
  readonly regrowMs: number | null;
  /** It differs from what the generator gives, so it is stored. */
  readonly kept: boolean;
}

/** While this row exists, a room does not spawn one of its natives. */
export interface SlotRecord {
  /** When it regrows. Null if it never does, or is still alive. */
  readonly untilMs: number | null;
}

/** A spawner's den, once it has had a tenant. */
export interface DenRecord {
  /** Null from when it was found to be gone, until the next. */
  readonly tenant: Id | null;
  /** When the next is due. */
  readonly untilMs: number;
}

/** How far a projectile has got. */
export interface Flight {
  /** The moment that it has flown up to, which may be in the middle of a tick. */
  readonly tick: number;
  readonly metres: number;
  /** Those that it passes through. */
  readonly spares: readonly Id[];
}

/** An entity's dealings with zones, spaces and vehicles. */
export interface Whereabouts {
  readonly zones: readonly Membership[];
  /** The time of the latest change to its space's zones that it has known of. */
  readonly zonesAsOfMs: number;
  /** How it has just got here, until the zones here have been told. */
  readonly arriving: EnterReason | null;
  readonly journey: Journey | null;
  readonly seats: readonly Seat[];
  /** The latest last. */
  readonly returns: readonly Location[];
  readonly ride: Ride | null;
  readonly riders: readonly Id[];
  /** Where and when its last journey ended, if that space has spherical doors. */
  readonly landed: (Readonly<Position> & { readonly ms: number }) | null;
  /** Damage that does not yet make a whole point. */
  readonly wear: number;
  /** Null unless a room or a spawner made it. */
  readonly origin: Origin | null;
  /** Only a projectile has one. */
  readonly flight?: Flight;
}

export const JUST_SPAWNED: Whereabouts = {
  zones: [],
  zonesAsOfMs: 0,
  arriving: "spawned",
  journey: null,
  seats: [],
  returns: [],
  ride: null,
  riders: [],
  landed: null,
  wear: 0,
  origin: null,
};

export interface PlayerRecord {
  readonly user: string;
  /** Raised by every login and resumption. */
  readonly login: number;
  /** The login that began the numbering of commands. */
  readonly session: number;
  /** The number of the last command applied. */
  readonly applied: number;
  /** Null before its `login` handler has run, and after its `logout` handler. */
  readonly gateway: string | null;
  /** How long it has gone without word from its gateway. */
  readonly silentMs: number;
  readonly profile: Profile;
  readonly rested: Readonly<Record<string, number>>;
}

/** A whole entity, in a row or in a handoff. Fields go by name, so that a game may add, remove and reorder them. */
export interface EntityRecord extends Stamp {
  readonly id: Id;
  readonly space: string;
  /** x, y, z, heading, vx, vy, vz, pitch, roll. */
  readonly body: readonly number[];
  /** The last tick whose step it took. */
  readonly tick: number;
  readonly input: Plain;
  readonly state: Plain;
  readonly timers: readonly Timer[];
  readonly tasks: readonly RunningTask[];
  readonly started: boolean;
  readonly player: PlayerRecord | null;
  readonly whereabouts: Whereabouts;
}

export function newRecord(id: Id, at: Location, state: Plain, user: string | null): EntityRecord {
  const profile = { name: "", avatar: null };
  return {
    id,
    generation: 0,
    hop: 0,
    space: at.space,
    body: bodyAt(at),
    tick: 0,
    input: {},
    state,
    timers: [],
    tasks: [],
    started: false,
    player:
      user === null
        ? null
        : { user, login: 0, session: 0, applied: 0, gateway: null, silentMs: 0, profile, rested: {} },
    whereabouts: JUST_SPAWNED,
  };
}

/** Whether it has a row while it lives. */
export function isStored(catalog: Catalog, { id, whereabouts }: EntityRecord): boolean {
  return whereabouts.origin?.kept ?? typeOfEntity(catalog, id)?.stored ?? false;
}

export function bodyAt({ x, y, z, heading, pitch = 0, roll = 0, velocity = [0, 0, 0] }: Location): number[] {
  return [x, y, z, heading, ...velocity, pitch, roll];
}

export function locationOf({ space, body }: EntityRecord): Location {
  return { space, x: body[0]!, y: body[1]!, z: body[2]!, heading: body[3]!, pitch: body[7]!, roll: body[8]! };
}

export function entityTag({ generation, hop }: Stamp): string {
  return `${generation}.${hop}`;
}

export function putEntity(record: EntityRecord, shelf: string, expect: string | null): Change {
  return { key: keyOf.entity(record.id), expect, put: { shelf, tag: entityTag(record), value: record } };
}

/** What a region was in the middle of when it was released. */
export interface Parked {
  /** When it was. */
  readonly ms: number;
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
  readonly letters: readonly Letter[];
  /** The worker that it is meant for. Others leave it alone until then, or it would often go straight back. */
  readonly heir: { readonly worker: string; readonly untilMs: number } | null;
}

export interface RegionRecord {
  /** Null once it has been released. */
  readonly worker: string | null;
  /** Raised by every claim. */
  readonly epoch: number;
  /** Counts the commits of this epoch. */
  readonly serial: number;
  /** The epoch since which the region has forgotten nothing: only a recovery raises it. */
  readonly life: number;
  readonly parked: Parked | null;
}

export function regionTag({ epoch, serial, worker }: RegionRecord): string {
  return `${epoch}.${serial}.${worker ?? ""}`;
}

/** A row for a region that has never been held, so that it can be found when its instance closes. */
export function putUnclaimed(region: string, expect: string | null): Change {
  const value: RegionRecord = { worker: null, epoch: 0, serial: 0, life: 0, parked: null };
  const put = { shelf: shelfOf.asleep(spaceOfRegion(region)), tag: regionTag(value), value };
  return { key: keyOf.region(region), expect, put };
}

/** A zone that was set while the world ran, or null for one that was removed. */
export interface ZoneEdit {
  readonly name: string;
  readonly ms: number;
  readonly zone: Zone | null;
}

/** A place that counts its players. The tag of its row is new at every change. */
export interface VenueRecord {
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
export interface MailRecord {
  readonly key: string;
  readonly stage: "sent" | "delivered" | "returned";
  /** Counts its changes, and is the tag of its row. */
  readonly version: number;
  readonly from: Id;
  readonly to: Id;
  readonly name: string;
  readonly payload: Plain;
}

export function recipientOf(mail: MailRecord): Id {
  return mail.stage === "sent" ? mail.to : mail.from;
}

/** The change that takes a stored durable message to another shelf or stage. */
export function moveMail(mail: MailRecord, shelf: string, stage = mail.stage): Change {
  const value: MailRecord = { ...mail, stage, version: mail.version + 1 };
  return { key: mail.key, expect: String(mail.version), put: { shelf, tag: String(value.version), value } };
}

export function removeMail(mail: MailRecord): Change {
  return { key: mail.key, expect: String(mail.version), put: null };
}
