import type { Id } from "../../base/ids.ts";
import type { Outcome } from "../../ports/host.ts";
import type { Values } from "../../schema/field.ts";
import type { Damage } from "../../space/boundaries/damage.ts";
import type { Hit } from "../acting.ts";
import type { Rate, Viewer } from "../audience.ts";
import type { TypeName } from "../game.ts";
import type { ClientRequests, RequestHandlers } from "../requests.ts";
import type { Refusal } from "../triggers.ts";
import type { VoiceFields } from "../voice.ts";
import type { Me, Other } from "./me.ts";
import type { AnyName, Definition, Inbox, Scope } from "./scope.ts";

/** What a handler may return: anything but a promise. An async handler does not compile, but `=> me.spawn(…)` does. */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler with a block body returns void
export type Sync = void | string | number | boolean | null;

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
