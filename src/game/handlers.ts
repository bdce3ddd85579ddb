import { InputError } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { checkSync } from "../base/sync.ts";
import type { Attitude, Vector } from "../geometry/rotation.ts";
import type { Point, Pose, Shape } from "../geometry/shapes.ts";
import type { Outcome } from "../ports/host.ts";
import type { Values } from "../schema/field.ts";
import type { Damage } from "../space/boundaries/damage.ts";
import type { Zone } from "../space/map.ts";
import type { Body } from "../space/movement/movement.ts";
import type { Direction } from "../space/rooms/compass.ts";
import type { HeightFunction } from "../space/terrain/base-terrain.ts";
import type { Aim, Hit, QueryOptions, RayOptions } from "./acting.ts";
import type { Audience, Rate, Viewer } from "./audience.ts";
import type { Environment } from "./environment.ts";
import type {
  ButtonOf,
  DefinitionOf,
  EventName,
  EventPayload,
  Game,
  InputOf,
  PayloadArgument,
  PlayerName,
  ServiceName,
  TypeName,
} from "./game.ts";
import type { Room } from "./generators.ts";
import type { SpaceInfo, TravelOptions, ZoneOptions } from "./places.ts";
import type { Directory, Profile } from "./profiles.ts";
import type { Asker, ClientRequests, ForwardedToTask, RequestHandlers } from "./requests.ts";
import type { Refusal } from "./triggers.ts";
import type { VoiceFields, VoiceGroup } from "./voice.ts";
import type { WatchMethods } from "./watching.ts";

/** What a handler may return: anything but a promise. An async handler does not compile, but `=> me.spawn(…)` does. */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler with a block body returns void
export type Sync = void | string | number | boolean | null;

export interface TaskContext {
  /** Aborted when the task times out. The task's handler is then told that the task failed. */
  readonly signal: AbortSignal;
}

export type Tasks<A = never> = Readonly<Record<string, (argument: never, context: TaskContext, admin: A) => unknown>>;

type TaskArgument<Task extends Tasks[string]> =
  Parameters<Task> extends [infer First, ...unknown[]]
    ? [argument: First]
    : Parameters<Task> extends []
      ? []
      : [argument?: Parameters<Task>[0]];

/** The parts of a setup that the types of handlers depend on. */
export interface Scope {
  readonly game: Game;
  readonly space: string;
  readonly tasks: Tasks;
}

/**
 * A destination. It is one of: `"space"`, for the space's default entry; `"space#name"`, for a marker or a named
 * region; a point; a point measured from a region's corner (without `x` and `y`, the region's landing point); or the
 * centre of a room.
 *
 * In the object forms, `space` defaults to the current space.
 */
export type Place<Space extends string = string> =
  | Space
  | `${Space}#${string}`
  | { readonly space?: Space; readonly x: number; readonly y: number; readonly z?: number }
  | { readonly space?: Space; readonly region: string; readonly x?: number; readonly y?: number; readonly z?: number }
  | { readonly space?: Space; readonly room: { readonly x: number; readonly y: number; readonly z?: number } };

/** A time such as `"18:00"` or `"18:00:30"`. It is in UTC, unless `timeZone` is an IANA name such as `"Europe/Berlin"`. */
export type TimeOfDay = string | { readonly time: string; readonly timeZone?: string };

export interface RideOptions {
  /** Where the rider sits, in metres: x is ahead of the vehicle, y is to its left and z is above it. */
  readonly offset?: { readonly x?: number; readonly y?: number; readonly z?: number };
  /** Whether the rider's input moves the vehicle. */
  readonly steer?: boolean;
}

type Definition<S extends Scope, K extends string> = DefinitionOf<S["game"], K>;
/** The name of an entity type or a service type. */
export type AnyName<S extends Scope> = TypeName<S["game"]> | ServiceName<S["game"]>;
type Inbox<S extends Scope, K extends string> = Definition<S, K>["messages"] & Definition<S, K>["durable"];

/** For several types, of which only some are players, it is the value or null. */
type IfPlayer<IsPlayer, Value> = IsPlayer extends true ? Value : null;

export type DeepReadonly<T> = T extends string | number | boolean | null
  ? T
  : T extends Map<string, infer Item>
    ? ReadonlyMap<string, DeepReadonly<Item>>
    : { readonly [K in keyof T]: DeepReadonly<T[K]> };

export interface SpawnOptions<S extends Scope, K extends string> {
  readonly at?: Place<S["space"]>;
  readonly heading?: number;
  readonly pitch?: number;
  readonly roll?: number;
  /** The initial velocity in m/s, for a movement that keeps its velocity, such as `fly`. */
  readonly velocity?: Vector;
  readonly state?: Partial<Values<Definition<S, K>["state"]>>;
}

/** A read-only view of another entity, as it was at the end of the last tick. */
export interface Other<S extends Scope, K extends string> extends Readonly<Pose & Attitude> {
  readonly id: Id<K>;
  readonly type: K;
  /** The distance in metres from the entity that made the query. It includes z only in a 3D space. */
  readonly distance: number;
  readonly state: DeepReadonly<Values<Definition<S, K>["state"], "public">>;
}

/** The part of `me` that entities and services have in common. */
export interface BaseMe<S extends Scope, K extends string> extends Asker<S, K> {
  readonly id: Id<K>;
  readonly type: K;
  /** The entity's state. Change it by assigning to its fields. */
  readonly state: Values<Definition<S, K>["state"]>;
  /** Looks up the players who are online. */
  readonly directory: Directory<PlayerName<S["game"]>>;
  /** The time of this tick, in seconds since 1970. */
  readonly time: number;
  /** Returns a random number in [0, 1). Unlike `Math.random`, the simulator can replay it. */
  random(): number;
  /** Sets a timer, replacing any timer of the same name. */
  after<Name extends keyof Definition<S, K>["timers"] & string>(
    seconds: number,
    timer: Name,
    ...payload: PayloadArgument<Values<Definition<S, K>["timers"][Name]>>
  ): void;
  /** Sets a timer that fires after this many seconds, and then at that interval until it is cancelled or replaced. */
  every<Name extends keyof Definition<S, K>["timers"] & string>(
    seconds: number,
    timer: Name,
    ...payload: PayloadArgument<Values<Definition<S, K>["timers"][Name]>>
  ): void;
  /** Sets a timer that fires at this time each day, until it is cancelled or replaced. */
  daily<Name extends keyof Definition<S, K>["timers"] & string>(
    time: TimeOfDay,
    timer: Name,
    ...payload: PayloadArgument<Values<Definition<S, K>["timers"][Name]>>
  ): void;
  /** Cancels the timer of this name. */
  cancel(timer: keyof Definition<S, K>["timers"] & string): void;
  /** Sends a message to an entity. It arrives on a later tick, wherever the target is by then. */
  send<To extends AnyName<S>, Name extends keyof Inbox<S, To> & string>(
    to: Id<To> | null,
    message: Name,
    ...payload: PayloadArgument<Values<Inbox<S, To>[Name]>>
  ): void;
  /**
   * In the handler of a durable message, sends the message back to its sender's `returned` handler. Nothing that this
   * handler does takes effect, and no error is logged.
   */
  refuse(): void;
  /** Returns the id of a service. The service comes into being when it first gets a message. */
  service<Type extends ServiceName<S["game"]>>(type: Type, key: string): Id<Type>;
  /** Starts slow work outside the tick. The handler of the same name under `tasks` receives the outcome once. */
  task<Name extends keyof S["tasks"] & string>(task: Name, ...argument: TaskArgument<S["tasks"][Name]>): void;
  /**
   * As `task`, for a request's handler, which must return the result. What the task returns becomes the request's answer,
   * after this entity's handler under `tasks` has run, if it has one.
   */
  forwardToTask<Name extends keyof S["tasks"] & string>(
    task: Name,
    ...argument: TaskArgument<S["tasks"][Name]>
  ): NoInfer<ForwardedToTask<Awaited<ReturnType<S["tasks"][Name]>>>>;
}

/**
 * The entity that a handler runs for.
 *
 * A handler is atomic. Its effects are applied after it returns. If it throws, or leaves a value in `state` that does
 * not fit the field's type, none of its effects are applied.
 */
export interface Me<S extends Scope, K extends string> extends BaseMe<S, K>, WatchMethods, Readonly<Body> {
  readonly space: SpaceInfo<S["space"]>;
  /** The zones that the entity is in, highest priority first. */
  readonly zones: readonly Zone[];
  /** The zone features that apply at the entity's position. */
  readonly environment: Environment<S["game"]>;
  /** The voice group at the entity's position. Null in a silent zone, and in a space without voice. */
  readonly voiceGroup: VoiceGroup | null;
  /** The room that the entity is in, or null in a space without rooms. */
  readonly room: Room | null;
  /** The user id that `auth` returned, or a guest's id. Null if the entity is not a player. */
  readonly userId: IfPlayer<Definition<S, K>["player"], string>;
  /** The player's name and avatar in the directory. Null if the entity is not a player. */
  readonly profile: IfPlayer<Definition<S, K>["player"], Profile>;
  /** Changes the player's name or avatar until the next login. */
  setProfile(profile: Partial<Profile>): void;

  /** Sets the input that the entity's movement uses from now on. */
  move(input: Partial<Values<InputOf<Definition<S, K>>>>): void;
  /** Makes a boolean field of the input true for exactly one step. */
  press(button: ButtonOf<Definition<S, K>>): void;
  /** Moves the entity by this many metres over this time, on top of its own movement. It slides along walls. */
  push(by: { readonly x?: number; readonly y?: number; readonly z?: number }, seconds: number): void;
  /** Turns the entity. Angles are in radians, and the heading runs from +x towards +y. */
  face(heading: number, pitch?: number, roll?: number): void;
  /**
   * Moves the entity to a place, or to the nearest free spot. If a player cannot enter, it stays where it is and its
   * `refused` handler runs.
   */
  travel(to: Place<S["space"]>, options?: TravelOptions): void;
  /**
   * Starts moving to the centre of the next room. Returns false if that exit is blocked, or if the entity is already on
   * its way somewhere.
   */
  step(direction: Direction): boolean;
  /** Travels to the latest return point (see `TravelOptions.remember`). Returns false if there is none. */
  travelBack(): boolean;
  /** Goes through a door that this player is standing in. Returns false if there is no such door. */
  useDoor(name?: string): boolean;
  /** The name of the door that this player is standing in, or null. A door without a name gives "". */
  readonly door: string | null;

  /**
   * Mounts another entity within the query radius. It takes effect a few ticks later, and from then on the two move and
   * travel together.
   */
  ride(vehicle: Id, options?: RideOptions): void;
  /** Gets off the vehicle. */
  dismount(): void;
  /** The entity that this entity is riding, or null. */
  readonly vehicle: Id | null;
  /** The entities that are riding this entity. */
  readonly riders: readonly Id[];
  /** The rider whose input moves this entity, or null. */
  readonly driver: Id | null;

  /**
   * Sets the terrain's height at every sample in a shape, or at the sample nearest to a point. The edit is stored, and
   * takes effect a few ticks later.
   */
  setHeight(where: Shape | Point, height: number | HeightFunction): void;
  /** Like `setHeight`, but adds to the height, so concurrent edits all count. */
  addHeight(where: Shape | Point, metres: number | HeightFunction): void;

  /**
   * Adds a zone to this space, replacing any zone of the same name. The zone is stored, and takes effect a few ticks
   * later.
   */
  setZone(zone: ZoneOptions<S["game"]>): void;
  removeZone(name: string): void;

  /** Sends an event to this player's client. */
  emit<Name extends keyof Definition<S, K>["events"] & string>(
    event: Name,
    ...payload: PayloadArgument<Values<Definition<S, K>["events"][Name]>>
  ): void;
  /**
   * Sends an event to every player in the audience whose type declares it. Each client receives one sender's events in
   * order.
   */
  emitTo<Name extends EventName<S["game"]>>(
    audience: Audience<PlayerName<S["game"]>> | null,
    event: Name,
    ...payload: PayloadArgument<EventPayload<S["game"], Name>>
  ): void;
  /**
   * Logs this player out and closes its connection with the given reason. To keep the user out, use `admin.ban`.
   */
  kick(reason: string): void;

  /** Creates an entity and returns its id. It starts at this entity's position, unless `at` is given. A projectile can be given `asSeen`, to fly among the others as this player saw them. */
  spawn<Type extends TypeName<S["game"]>>(type: Type, options?: SpawnOptions<S, Type> & QueryOptions): Id<Type>;
  /** Removes this entity from the world. */
  despawn(): void;
  /**
   * True only in a `returned` handler, if the entity has despawned since it sent the message. The handler can then only
   * spawn, send and emit.
   */
  readonly despawned: boolean;

  /** Returns the other entities of this type within the radius, nearest first. */
  near<Type extends TypeName<S["game"]>>(type: Type, radius: number, options?: QueryOptions): Other<S, Type>[];
  /** Returns the nearest other entity of this type within the radius. */
  nearest<Type extends TypeName<S["game"]>>(
    type: Type,
    radius: number,
    options?: QueryOptions,
  ): Other<S, Type> | undefined;
  /** Casts a ray to a point within the query radius, and returns the first wall, terrain or entity that it hits. */
  ray<Type extends TypeName<S["game"]> = TypeName<S["game"]>>(
    to: Aim,
    options?: RayOptions<Type>,
  ): Hit<S, NoInfer<Type>> | undefined;
  /** Finds a short path around the walls. Returns its waypoints, ending with `to`, or undefined if no path is found. */
  pathTo(to: Point): Point[] | undefined;
  /**
   * Sets a walking entity's input for this tick, so that it follows `pathTo`. If there is no path, the entity heads
   * straight for the point and this returns false.
   */
  chase(to: Point): boolean;
}

/** A durable message that this entity sent, as passed to its `delivered` or `returned` handler. */
export type Receipt<S extends Scope> = {
  [To in AnyName<S>]: {
    [Name in keyof Definition<S, To>["durable"] & string]: {
      /** Null if the message was sent to a null ref. */
      readonly to: Id<To> | null;
      readonly name: Name;
      readonly payload: Values<Definition<S, To>["durable"][Name]>;
    };
  }[keyof Definition<S, To>["durable"] & string];
}[AnyName<S>];

type Each<Who, Group> = keyof Group extends never
  ? Record<string, never>
  : { readonly [Name in keyof Group]?: (me: Who, payload: Values<Group[Name]>) => Sync };

type NumberField<State> = { [Name in keyof State]: State[Name] extends number ? Name : never }[keyof State];

/** The handlers that entities and services have in common. `Who` is the type of their `me`. */
export interface BaseHandlers<S extends Scope, K extends string, Who> extends RequestHandlers<S, K, Who> {
  /** Runs once, when the entity is created. */
  readonly start?: (me: Who) => Sync;
  /**
   * Returns whether a player may see this entity. `viewer` is null when another world is looking through a portal. The
   * result must depend only on the arguments.
   */
  readonly visible?: (
    it: Pick<Other<S, K>, "id" | "type" | "state" | "distance">,
    viewer: Viewer<S["game"]> | null,
  ) => boolean;
  /** A handler for each message, whether ordinary or durable. */
  readonly messages?: Each<Who, Inbox<S, K>>;
  /** A handler for each timer. */
  readonly timers?: Each<Who, Definition<S, K>["timers"]>;
  /** A handler for the outcome of each task that `me.task` starts. */
  readonly tasks?: {
    readonly [Name in keyof S["tasks"]]?: (me: Who, outcome: Outcome<Awaited<ReturnType<S["tasks"][Name]>>>) => Sync;
  };
  /** Runs when a durable message that this entity sent has taken effect. */
  readonly delivered?: (me: Who, receipt: Receipt<S>) => Sync;
  /**
   * Runs when a durable message that this entity sent can never take effect, because the target is gone or its handler
   * refused it or threw. It runs even if this entity has despawned.
   */
  readonly returned?: (me: Who, receipt: Receipt<S>) => Sync;
}

/** The server code of one entity type, as passed to `setup.entity`. */
export interface Handlers<S extends Scope, K extends string, Target extends string = TypeName<S["game"]>, U = unknown>
  extends BaseHandlers<S, K, Me<S, K>> {
  /** Runs every tick while a player is near. `dt` is the length of a tick in seconds. */
  readonly tick?: (me: Me<S, K>, dt: number) => Sync;
  /**
   * Runs each time the player logs in, with the user that `auth` returned. It does not run when a broken connection
   * resumes.
   */
  readonly login?: (me: Me<S, K>, user: U) => Sync;
  /** Runs just before the player leaves the world. */
  readonly logout?: (me: Me<S, K>) => Sync;
  /** Runs when a guard or a capacity keeps the player out, or when a travel or a ride could not start in time. */
  readonly refused?: (me: Me<S, K>, refusal: Refusal) => Sync;
  /**
   * Runs every tick while the entity is outside a damage boundary. Instead of a function, give the name of a number
   * field of the state: the damage is then subtracted from that field, down to 0.
   */
  readonly hurt?: NumberField<Values<Definition<S, K>["state"]>> | ((me: Me<S, K>, damage: Damage) => Sync);
  /**
   * The entity types that stop this projectile, besides walls and terrain. Default: every type that has a radius and is
   * not a projectile.
   */
  readonly hits?: readonly Target[];
  /** Runs once, for the first thing that this projectile hits. The projectile then despawns. */
  readonly hit?: (me: Me<S, K>, hit: Hit<S, NoInfer<Target>>) => Sync;
  /** A handler for each action that the player's client can send. */
  readonly actions?: Each<Me<S, K>, Definition<S, K>["actions"]>;
  /** A rate limit for each action, and for each request of the player's client. */
  readonly rates?: { readonly [Name in keyof Definition<S, K>["actions"] | keyof ClientRequests<S["game"], K>]?: Rate };
  /**
   * The priority of this type's updates when a client's bandwidth is short. An entity with importance 4 is sent as
   * often as an entity with importance 1 at half the distance. Default: 1.
   */
  readonly importance?: number;
  /**
   * An entity that spawns, travels or logs in arrives at least this many metres from the others of its type, if there
   * is room within 4 m. They can still walk through each other. Default: 0.
   */
  readonly spacing?: number;
  /** The fields by which the game mutes this player, and blocks its calls with others. */
  readonly voice?: VoiceFields<Values<Definition<S, K>["state"], "public" | "private">>;
  /**
   * The timers of a persistent entity that may be delayed until a player is near. Any other timer wakes the entity's
   * region when it is due.
   */
  readonly lazyTimers?: readonly (keyof Definition<S, K>["timers"] & string)[];
}

/** A handler as the engine calls it, without the game's types. */
export type Handler = (me: unknown, argument?: unknown) => unknown;
export const SINGLE_HANDLERS = [
  "start",
  "tick",
  "login",
  "logout",
  "refused",
  "hurt",
  "hit",
  "delivered",
  "returned",
] as const;
export const HANDLER_GROUPS = ["actions", "messages", "timers", "tasks", "requests", "answers"] as const;
/** The handlers of one entity type as the engine sees them, without the game's types. */
export type Behaviour = { readonly [Name in (typeof SINGLE_HANDLERS)[number]]?: Handler } & {
  readonly [Group in (typeof HANDLER_GROUPS)[number]]?: Readonly<Record<string, Handler | undefined>>;
} & {
  /** True if `hurt` names an integer field. Fractions of damage then accumulate until they make a whole number. */
  readonly hurtsWhole?: boolean;
  readonly rates?: Readonly<Record<string, Rate | undefined>>;
  readonly importance?: number;
  readonly spacing?: number;
  readonly voice?: VoiceFields;
  readonly visible?: (it: unknown, viewer: unknown) => unknown;
  readonly hits?: readonly string[];
  readonly lazyTimers?: readonly string[];
};

const BY_NAME: readonly string[] = [...HANDLER_GROUPS, "rates"];
/** `hurt` is left out, because it may be the name of a field, which changes how damage is counted. */
const IN_TURN: readonly string[] = SINGLE_HANDLERS.filter((name) => name !== "hurt");

/** Joins two sets of handlers for one type, so that each feature of a game can have a file of its own. */
export function mergeHandlers(type: string, first: Behaviour, second: Behaviour): Behaviour {
  const merged: Record<string, unknown> = { ...first };
  for (const [key, later] of Object.entries(second)) {
    const earlier = merged[key];
    if (earlier === undefined || later === undefined) merged[key] = earlier ?? later;
    else if (IN_TURN.includes(key)) merged[key] = inTurn(earlier as Handler, later as Handler);
    else if (BY_NAME.includes(key)) merged[key] = byName(`${type}.${key}`, earlier as object, later as object);
    else if (key === "lazyTimers") merged[key] = [...new Set([earlier, later].flat())];
    else throw givenTwice(`${type}.${key}`);
  }
  return merged;
}

const givenTwice = (name: string): InputError => new InputError(`two sets of handlers in entities both have ${name}`);

function inTurn(first: Handler, second: Handler): Handler {
  return (me, argument) => {
    checkSync(first(me, argument));
    return second(me, argument);
  };
}

function byName(group: string, first: object, second: object): object {
  const merged = new Map<string, unknown>();
  for (const [name, value] of [...Object.entries(first), ...Object.entries(second)]) {
    if (value === undefined) continue;
    if (merged.has(name)) throw givenTwice(`${group}.${name}`);
    merged.set(name, value);
  }
  return Object.fromEntries(merged);
}
