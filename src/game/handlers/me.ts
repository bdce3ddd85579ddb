import type { Id } from "../../base/ids.ts";
import type { Attitude, Vector } from "../../geometry/rotation.ts";
import type { Point, Pose, Shape } from "../../geometry/shapes.ts";
import type { Values } from "../../schema/field.ts";
import type { Zone } from "../../space/map.ts";
import type { Body } from "../../space/movement/movement.ts";
import type { Direction } from "../../space/rooms/compass.ts";
import type { HeightFunction } from "../../space/terrain/base-terrain.ts";
import type { Aim, Hit, QueryOptions, RayOptions } from "../acting.ts";
import type { Audience } from "../audience.ts";
import type { Environment } from "../environment.ts";
import type {
  ButtonOf,
  EventName,
  EventPayload,
  InputOf,
  PayloadArgument,
  PlayerName,
  ServiceName,
  TypeName,
} from "../game.ts";
import type { Room } from "../generators.ts";
import type { SpaceInfo, TravelOptions, ZoneOptions } from "../places.ts";
import type { Directory, Profile } from "../profiles.ts";
import type { Asker, ForwardedToTask } from "../requests.ts";
import type { VoiceGroup } from "../voice.ts";
import type { WatchMethods } from "../watching.ts";
import type { AnyName, DeepReadonly, Definition, Inbox, Scope, Tasks } from "./scope.ts";

type TaskArgument<Task extends Tasks[string]> =
  Parameters<Task> extends [infer First, ...unknown[]]
    ? [argument: First]
    : Parameters<Task> extends []
      ? []
      : [argument?: Parameters<Task>[0]];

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

/** For several types, of which only some are players, it is the value or null. */
type IfPlayer<IsPlayer, Value> = IsPlayer extends true ? Value : null;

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
