import type { Id, OwnershipVersion } from "../../base/ids.ts";
import { type Catalog, typeOfEntity } from "../../game/catalog.ts";
import type { Profile } from "../../game/profiles.ts";
import type { EnterReason } from "../../game/triggers.ts";
import type { Position } from "../../geometry/spheres.ts";
import type { Change } from "../../ports/store.ts";
import type { Plain } from "../../schema/field.ts";
import type { RemovedFields } from "../../schema/removed.ts";
import type { Location } from "../../space/atlas.ts";
import type { Zone } from "../../space/map.ts";
import type { Motion } from "../../space/movement/motion.ts";
import { type FieldLog, withoutLargeFields } from "./field-logs.ts";
import type { Continuation } from "./requests.ts";
import type { Revised } from "./revisions.ts";
import { keyOf } from "./rows.ts";
import type { WatchRecord } from "./watches.ts";

export interface DailyTime {
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly timeZone: string;
}

export type Repetition = { readonly everyMs: number } | DailyTime;

export interface Timer {
  readonly name: string;
  readonly dueMs: number;
  readonly repeat?: Repetition;
  readonly payload: Plain;
  readonly removed?: RemovedFields;
}

/** A timer that the game lacks since it has gone back to an earlier definition. It is kept for when the timer returns. */
export interface HiddenTimer extends Timer {
  readonly revision: number;
}

export interface RunningTask {
  readonly key: string;
  readonly name: string;
  readonly dueMs: number;
  /** For a task that is the wait for the outcome of a request. `name` is then that of the request. */
  readonly ask?: Continuation & { readonly to: Id | null };
  /** For `me.forwardToTask`: the request that the result answers. `name` is then the task's, and `ask` only has the caller. */
  readonly answers?: string;
}

/** A zone that an entity has entered and not left, with what its leave needs if the zone is gone by then. */
export interface ZoneMembership extends Pick<Zone, "name" | "class" | "properties"> {
  readonly key: string;
}

/** A player's claim to one place in a capacity. The player counts as a holder only while its own row lists this. */
export interface Reservation {
  /** The name of the capacity. */
  readonly venue: string;
  /** Null until it is granted. Then the space that it is for, which tells the player which instance it has got. */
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
  /** `space@x,y,z/type/number`, or null for an entity that has left that space or that a spawner made. */
  readonly slot: string | null;
  readonly regrowMs: number | null;
  /** Whether it has been modified, and so is stored. */
  readonly kept: boolean;
}

/** How far a projectile has got. */
export interface Flight {
  /** The moment that it has flown up to, which may be in the middle of a tick. */
  readonly tick: number;
  readonly metres: number;
  /** The entities that it passes through. */
  readonly spares: readonly Id[];
  /** Up to this tick, it meets the others where its shooter saw them. */
  readonly rewoundUntil?: number;
}

/** What the features of a region store in an entity. A new field must be optional, because older rows lack it. */
export interface Whereabouts {
  readonly zones: readonly ZoneMembership[];
  /** The time of the latest change to its space's zones that it has known of. */
  readonly zonesAsOfMs: number;
  /** How it has just got here, until the zones here have been told. */
  readonly arriving: EnterReason | null;
  readonly journey: Journey | null;
  /** A player's reservations. */
  readonly seats: readonly Reservation[];
  /** A player's return points, the latest last. */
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
  /** The number of the last press that has been applied before its turn, while it waited behind a delayed action. */
  readonly pressed?: number;
  /** Null before its `login` handler has run, and after its `logout` handler. */
  readonly gateway: string | null;
  /** How long it has gone without word from its gateway. */
  readonly silentMs: number;
  readonly profile: Profile;
  readonly rested: Readonly<Record<string, number>>;
  /** How much of the default rate's burst it had used at that time. Absent until its first action. */
  readonly recentActions?: readonly [count: number, asOfMs: number];
  readonly watches?: readonly WatchRecord[];
  /** Why this login was thrown out, if it was. */
  readonly kicked?: string | null;
  /** When it last logged out. Older rows lack it. */
  readonly leftMs?: number;
}

/** What every entity has, in its row or in a handoff. Fields go by name, so that a game may add, remove and reorder them. */
export interface BaseRecord extends OwnershipVersion, Revised {
  readonly id: Id;
  readonly state: Plain;
  /** By field, the logs of the large fields. The entity's row leaves those fields out of `state`. */
  readonly logs?: Readonly<Record<string, FieldLog>>;
  readonly removed?: RemovedFields;
  readonly timers: readonly Timer[];
  readonly hiddenTimers?: readonly HiddenTimer[];
  readonly tasks: readonly RunningTask[];
  readonly started: boolean;
  /** Whose share of each bounded table it uses, if not its own. */
  readonly originator?: Id;
  /** The number of the commit that wrote the row, if its own shard did. That shard's row of progress may be later. */
  readonly serial?: number;
}

/** An entity that has a position. */
export interface EntityRecord extends BaseRecord {
  readonly space: string;
  /** x, y, z, heading, vx, vy, vz, pitch, roll. */
  readonly body: readonly number[];
  /** The last tick whose movement step it has taken. */
  readonly tick: number;
  readonly input: Plain;
  /** Absent unless a push or a press is under way. */
  readonly motion?: Motion;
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
export function isStored(
  catalog: Catalog,
  { id, whereabouts }: { readonly id: Id; readonly whereabouts?: Whereabouts },
): boolean {
  return whereabouts?.origin?.kept ?? typeOfEntity(catalog, id)?.stored ?? false;
}

export function bodyAt({ x, y, z, heading, pitch = 0, roll = 0, velocity = [0, 0, 0] }: Location): number[] {
  return [x, y, z, heading, ...velocity, pitch, roll];
}

export function locationOf({ space, body }: EntityRecord): Location {
  return { space, x: body[0]!, y: body[1]!, z: body[2]!, heading: body[3]!, pitch: body[7]!, roll: body[8]! };
}

export function entityVersion({ generation, hop }: OwnershipVersion): string {
  return `${generation}.${hop}`;
}

export function putEntity<R extends BaseRecord>(record: R, indexKey: string, expect: string | null): Change {
  return {
    key: keyOf.entity(record.id),
    expect,
    put: { indexKey, version: entityVersion(record), value: withoutLargeFields(record) },
  };
}
