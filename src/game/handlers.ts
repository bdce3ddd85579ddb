import type { Id } from "../base/ids.ts";
import type { Attitude, Vector } from "../geometry/rotation.ts";
import type { Point, Pose, Shape } from "../geometry/shapes.ts";
import type { Outcome } from "../ports/host.ts";
import type { Values } from "../schema/field.ts";
import type { Damage } from "../space/boundaries/damage.ts";
import type { Zone } from "../space/map.ts";
import type { Body } from "../space/movement/movement.ts";
import type { Direction } from "../space/rooms/compass.ts";
import type { HeightFunction } from "../space/terrain/relief.ts";
import type { Aim, Hit, RayOptions } from "./acting.ts";
import type { Audience, Rate, Viewer } from "./audience.ts";
import type { Environment } from "./environment.ts";
import type { EventName, EventPayload, Game, InputOf, PayloadArgument, PlayerName, TypeName } from "./game.ts";
import type { Room } from "./generators.ts";
import type { SpaceInfo, TravelOptions, ZoneOptions } from "./places.ts";
import type { Directory, Profile } from "./profiles.ts";
import type { Refusal } from "./triggers.ts";

/** Anything but a promise, so that an async handler does not compile and `=> me.spawn(…)` does. */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler with a block body returns void
export type Sync = void | string | number | boolean | null;

export interface TaskContext {
  /** Aborted when the task's time is up, and its handler has been told that it failed. */
  readonly signal: AbortSignal;
}

export type Tasks = Readonly<Record<string, (argument: never, context: TaskContext) => unknown>>;

type TaskArgument<Task extends Tasks[string]> =
  Parameters<Task> extends [infer First, ...unknown[]]
    ? [argument: First]
    : Parameters<Task> extends []
      ? []
      : [argument?: Parameters<Task>[0]];

/** What the types of handlers need to know of a setup. */
export interface Scope {
  readonly game: Game;
  readonly space: string;
  readonly tasks: Tasks;
}

/**
 * A space's default entry, one of its markers or regions, a point, or a point as measured from a region's corner (its
 * landing, without x and y), or the middle of a room. Without a space, it is in the current one.
 */
export type Place<Space extends string = string> =
  | Space
  | `${Space}#${string}`
  | { readonly space?: Space; readonly x: number; readonly y: number; readonly z?: number }
  | { readonly space?: Space; readonly region: string; readonly x?: number; readonly y?: number; readonly z?: number }
  | { readonly space?: Space; readonly room: { readonly x: number; readonly y: number; readonly z?: number } };

export interface RideOptions {
  /** Where it sits: x is ahead of the vehicle, y to its left and z above it. */
  readonly offset?: { readonly x?: number; readonly y?: number; readonly z?: number };
  /** Its input moves the vehicle. */
  readonly steer?: boolean;
}

type Definition<S extends Scope, K extends string> = S["game"]["entities"][K];
type Inbox<S extends Scope, K extends string> = Definition<S, K>["messages"] & Definition<S, K>["durable"];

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
  /** In m/s, for a movement that keeps one, as `fly` does. */
  readonly velocity?: Vector;
  readonly state?: Partial<Values<Definition<S, K>["state"]>>;
}

/** Another entity, as it was at the end of the last tick. */
export interface Other<S extends Scope, K extends string> extends Readonly<Pose & Attitude> {
  readonly id: Id<K>;
  readonly type: K;
  /** From the entity that asked. It counts z only in a space of three dimensions. */
  readonly distance: number;
  readonly state: DeepReadonly<Values<Definition<S, K>["state"], "public">>;
}

/**
 * The entity that a handler runs for. A handler is all or nothing: what it asks for happens after it returns, and
 * if it throws, or leaves a value that does not fit its type, nothing happens at all.
 */
export interface Me<S extends Scope, K extends string> extends Readonly<Body> {
  readonly id: Id<K>;
  readonly type: K;
  readonly space: SpaceInfo<S["space"]>;
  readonly state: Values<Definition<S, K>["state"]>;
  /** The zones that it is in, highest priority first, and the features that they give this spot. */
  readonly zones: readonly Zone[];
  readonly environment: Environment<S["game"]>;
  /** Null in a space without rooms. */
  readonly room: Room | null;
  /** The id that `auth` gave, or a guest's. Null for an entity that is not a player. */
  readonly userId: true extends Definition<S, K>["player"] ? string : null;
  /** Its name and avatar in the directory. Null for an entity that is not a player. */
  readonly profile: true extends Definition<S, K>["player"] ? Profile : null;
  /** Changes them until its next login. */
  setProfile(profile: Partial<Profile>): void;
  readonly directory: Directory<PlayerName<S["game"]>>;
  /** The time of this tick, in seconds since 1970. */
  readonly time: number;
  /** A number in [0, 1) that the simulator can repeat. */
  random(): number;

  /** Sets the intent that its movement follows from now on. */
  move(input: Partial<Values<InputOf<Definition<S, K>>>>): void;
  face(heading: number, pitch?: number, roll?: number): void;
  /** Goes there, or to the nearest free spot. A player that cannot stays where it is, and its `refused` handler runs. */
  travel(to: Place<S["space"]>, options?: TravelOptions): void;
  /** Sets out for the middle of the next room. Gives false if that way is shut, or if it is already on its way somewhere. */
  step(direction: Direction): boolean;
  /** Goes to its latest return point, if it has one, and gives whether it has. */
  travelBack(): boolean;
  /** Goes through a door that this player stands in, and gives whether there is one. */
  useDoor(name?: string): boolean;

  /** Gets on another entity within the query radius, a few ticks later. From then on they go everywhere as one. */
  ride(vehicle: Id, options?: RideOptions): void;
  dismount(): void;
  readonly vehicle: Id | null;
  readonly riders: readonly Id[];

  /** Gives the terrain's samples in a shape, or the one nearest a point, a height. It is stored, and applies a few ticks later. */
  setHeight(where: Shape | Point, height: number | HeightFunction): void;
  /** As `setHeight`, but edits that are made at once all add up. */
  addHeight(where: Shape | Point, metres: number | HeightFunction): void;

  /** Adds a zone to this space, in place of any of that name. It is stored, and applies a few ticks later. */
  setZone(zone: ZoneOptions<S["game"]>): void;
  removeZone(name: string): void;

  /** Sets a timer, in place of any of that name. */
  after<Name extends keyof Definition<S, K>["timers"] & string>(
    seconds: number,
    timer: Name,
    ...payload: PayloadArgument<Values<Definition<S, K>["timers"][Name]>>
  ): void;
  cancel(timer: keyof Definition<S, K>["timers"] & string): void;

  /** The message arrives on a later tick, wherever its target is by then. */
  send<To extends TypeName<S["game"]>, Name extends keyof Inbox<S, To> & string>(
    to: Id<To> | null,
    message: Name,
    ...payload: PayloadArgument<Values<Inbox<S, To>[Name]>>
  ): void;
  /** Sends an event to this player's client. */
  emit<Name extends keyof Definition<S, K>["events"] & string>(
    event: Name,
    ...payload: PayloadArgument<Values<Definition<S, K>["events"][Name]>>
  ): void;
  /** Sends an event to each client of the audience whose type has it. Each gets one entity's events in order. */
  emitTo<Name extends EventName<S["game"]>>(
    audience: Audience<PlayerName<S["game"]>> | null,
    event: Name,
    ...payload: PayloadArgument<EventPayload<S["game"], Name>>
  ): void;
  /** Logs this player out, and closes its connection with the reason. To keep it out, refuse it in `auth`. */
  kick(reason: string): void;
  /** Starts slow work outside the tick. The handler of that name under `tasks` gets the outcome, once. */
  task<Name extends keyof S["tasks"] & string>(task: Name, ...argument: TaskArgument<S["tasks"][Name]>): void;

  /** The new entity is where this one is, unless `at` says otherwise. */
  spawn<Type extends TypeName<S["game"]>>(type: Type, options?: SpawnOptions<S, Type>): Id<Type>;
  despawn(): void;
  /** True only in `returned`, if the entity has despawned since it sent the message. It can then only spawn, send and emit. */
  readonly despawned: boolean;

  /** The others of this type within the radius, nearest first. */
  near<Type extends TypeName<S["game"]>>(type: Type, radius: number): Other<S, Type>[];
  nearest<Type extends TypeName<S["game"]>>(type: Type, radius: number): Other<S, Type> | undefined;
  /** The first wall, terrain or entity on the line from here to a point within the query radius. */
  ray<Type extends TypeName<S["game"]> = TypeName<S["game"]>>(
    to: Aim,
    options?: RayOptions<Type>,
  ): Hit<S, NoInfer<Type>> | undefined;
  /** The corners of a short way round the walls, and then the point itself. Undefined if none is found. */
  pathTo(to: Point): Point[] | undefined;
  /** Sets a walker's intent for this tick, along `pathTo`. If there is no path, it heads straight there and this gives false. */
  chase(to: Point): boolean;
}

/** A durable message, as its sender hears of it again. */
export type Receipt<S extends Scope> = {
  [To in TypeName<S["game"]>]: {
    [Name in keyof Definition<S, To>["durable"] & string]: {
      /** Null if the message was sent to a null ref. */
      readonly to: Id<To> | null;
      readonly name: Name;
      readonly payload: Values<Definition<S, To>["durable"][Name]>;
    };
  }[keyof Definition<S, To>["durable"] & string];
}[TypeName<S["game"]>];

type Each<S extends Scope, K extends string, Group> = keyof Group extends never
  ? Record<string, never>
  : { readonly [Name in keyof Group]?: (me: Me<S, K>, payload: Values<Group[Name]>) => Sync };

type NumberField<State> = { [Name in keyof State]: State[Name] extends number ? Name : never }[keyof State];

export interface Handlers<S extends Scope, K extends string, Target extends string = TypeName<S["game"]>, U = unknown> {
  /** Once in the entity's life. */
  readonly start?: (me: Me<S, K>) => Sync;
  /** Every tick while a player is near. `dt` is in seconds. */
  readonly tick?: (me: Me<S, K>, dt: number) => Sync;
  /** Each time its player logs in, with the user that `auth` has just given. Not when a broken connection resumes. */
  readonly login?: (me: Me<S, K>, user: U) => Sync;
  /** Just before its player leaves the world. */
  readonly logout?: (me: Me<S, K>) => Sync;
  /** A guard or a capacity has kept its player out, or its journey or ride could not begin in time. */
  readonly refused?: (me: Me<S, K>, refusal: Refusal) => Sync;
  /** Each tick beyond a damage boundary. The name of a number in its state takes the damage from that, down to 0. */
  readonly hurt?: NumberField<Values<Definition<S, K>["state"]>> | ((me: Me<S, K>, damage: Damage) => Sync);
  /** What stops a projectile, besides walls and terrain. Unless given, every type that has a radius and is no projectile. */
  readonly hits?: readonly Target[];
  /** Once, for the first thing in a projectile's way. The projectile then despawns. */
  readonly hit?: (me: Me<S, K>, hit: Hit<S, NoInfer<Target>>) => Sync;
  readonly actions?: Each<S, K, Definition<S, K>["actions"]>;
  readonly rates?: { readonly [Name in keyof Definition<S, K>["actions"]]?: Rate };
  /** When a client's bandwidth is short, one with 4 is sent as often as one with 1 at half the distance. 1 unless given. */
  readonly importance?: number;
  /** Whether a player may see it. The viewer is null for another world's portal. It must depend on its arguments alone. */
  readonly visible?: (
    it: Pick<Other<S, K>, "id" | "type" | "state" | "distance">,
    viewer: Viewer<S["game"]> | null,
  ) => boolean;
  /** Both ordinary and durable ones. */
  readonly messages?: Each<S, K, Inbox<S, K>>;
  readonly timers?: Each<S, K, Definition<S, K>["timers"]>;
  /** The timers of a persistent entity that may wait until a player is near. The others wake its region when they are due. */
  readonly lazyTimers?: readonly (keyof Definition<S, K>["timers"] & string)[];
  readonly tasks?: {
    readonly [Name in keyof S["tasks"]]?: (
      me: Me<S, K>,
      outcome: Outcome<Awaited<ReturnType<S["tasks"][Name]>>>,
    ) => Sync;
  };
  /** A durable message that it sent has taken effect. */
  readonly delivered?: (me: Me<S, K>, receipt: Receipt<S>) => Sync;
  /** A durable message that it sent never will: the target is gone, or its handler threw. It runs even after a despawn. */
  readonly returned?: (me: Me<S, K>, receipt: Receipt<S>) => Sync;
}

/** Handlers as the core calls them, with the types forgotten. */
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
export const HANDLER_GROUPS = ["actions", "messages", "timers", "tasks"] as const;
export type Behaviour = { readonly [Name in (typeof SINGLE_HANDLERS)[number]]?: Handler } & {
  readonly [Group in (typeof HANDLER_GROUPS)[number]]?: Readonly<Record<string, Handler | undefined>>;
} & {
  /** `hurt` takes only whole amounts, so fractions are saved up. */
  readonly hurtsWhole?: boolean;
  readonly rates?: Readonly<Record<string, Rate | undefined>>;
  readonly importance?: number;
  readonly visible?: (it: unknown, viewer: unknown) => unknown;
  readonly hits?: readonly string[];
  readonly lazyTimers?: readonly string[];
};
