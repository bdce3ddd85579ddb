import { InputError, quote } from "../base/errors.ts";
import type { Id } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { checkKeys, checkRange } from "../base/options.ts";
import type { Plain } from "../schema/field.ts";
import type { Damage } from "../space/boundaries/damage.ts";
import { type Admin, ERASE_MESSAGE, type HttpRoute } from "./admin.ts";
import { checkRate } from "./audience.ts";
import type { Bot } from "./bots.ts";
import { clientRequestsOf, type EntityType, requestNamesOf, typeNamed } from "./catalog.ts";
import { type Character, type CharacterOptions, type CharacterRequest, checkCharacterOptions } from "./characters.ts";
import type { Game, PlayerName, ServiceName, TypeName } from "./game.ts";
import { type Behaviour, HANDLER_GROUPS, type Handler, mergeHandlers, SINGLE_HANDLERS } from "./handlers/behaviour.ts";
import type { Handlers, Sync } from "./handlers/handlers.ts";
import type { Me, SpawnOptions } from "./handlers/me.ts";
import type { Scope, Tasks } from "./handlers/scope.ts";
import type { Invariant } from "./invariants.ts";
import type { SpaceInfo, SpaceOptions } from "./places.ts";
import { checkAvatarHosts } from "./profiles.ts";
import { checkIndexes, SERVICE_HANDLERS, type ServiceHandlers, servicesToStart } from "./services.ts";
import { checkSolids } from "./solids.ts";
import type { Guard, ReadyTrigger, Trigger } from "./triggers.ts";
import { checkIceConfig, checkVoiceFields, type IceConfig, type IceHook } from "./voice.ts";

/** Who a client is, as returned by `auth`. */
export interface User {
  /** A user with the same id gets the same characters. At most 128 characters. */
  readonly id: string;
  /** `name` and `avatar` become the player's profile in the directory at each login. */
  readonly name?: string;
  readonly avatar?: string | null;
  /** With true, `guestExpirySeconds` applies to this user, as it does to every user of a world without `auth`. */
  readonly guest?: boolean;
}

export interface Guest extends User {
  /** The name that the client asked for, truncated to 24 characters, or a generated name. */
  readonly name: string;
  /** False if `name` is generated. A `login` handler can then keep the name that the guest chose before. */
  readonly hasChosenName: boolean;
}

export interface Credentials {
  readonly token: string;
}

export interface SetupOptions<G extends Game, U extends User, Space extends string, T extends Tasks> {
  /**
   * Authenticates a client. Return the user as plain data, or null or undefined to refuse. Without `auth`, every player
   * is a guest.
   */
  readonly auth?: (credentials: Credentials, admin: Admin<G>) => U | null | undefined | Promise<U | null | undefined>;
  /**
   * Slow work for `me.task`. Each task takes and returns plain data. It also receives a signal that is aborted after 10
   * s, and the admin object.
   */
  readonly tasks?: T & Tasks<Admin<G>>;
  /** The hosts that avatars may be loaded from, such as "cdn.example.com". An avatar on any other host is ignored. */
  readonly avatarHosts?: readonly string[];
  /** The STUN and TURN servers for voice, or a hook that gives them for one player, such as `coturn(…)`. Default: none. */
  readonly ice?: IceConfig | IceHook;
  /** The spaces of the world, by name. */
  readonly spaces: Readonly<Record<Space, NoInfer<SpaceOptions<G, Space>>>>;
}

/** What `enter` returns in `join`: the character that a new player gets. */
export interface Newcomer {
  readonly type: string;
  readonly options: SpawnOptions<Scope, string>;
}

/** What `enter.refuse` returns in `join`. */
export interface JoinRefusal {
  readonly refused: string;
}

/** The second argument of `join`. */
export interface Enter<S extends Scope> {
  /** Describes the new character. */
  <Type extends PlayerName<S["game"]>>(type: Type, options?: SpawnOptions<S, Type>): Newcomer;
  /** What the client has asked for. The name is empty if it has named no character. */
  readonly request: CharacterRequest;
  /** The characters that the user has already. */
  readonly characters: readonly Character[];
  /** Makes no character. The client's `connect` rejects with the code `refused` and the first 120 bytes of the reason. */
  refuse(reason: string): JoinRefusal;
}

export interface EntityHandlers {
  readonly type: string;
  readonly behaviour: Behaviour;
}

/** The space that is passed to `populate`, to be given its first entities. */
export interface Populating<S extends Scope> extends SpaceInfo<S["space"]> {
  /** Returns a random number in [0, 1). The sequence is the same at every start. */
  random(): number;
  /** Returns the entity's id, for the state of later spawns. Do not keep it anywhere else. */
  spawn<Type extends TypeName<S["game"]>>(type: Type, options?: SpawnOptions<S, Type>): Id<Type>;
}

/**
 * Rewrites stored values. Each key is an entity type, for its state, or `type.name`, for the payload of one of its
 * timers or durable messages. Returning null deletes the entity, the timer or the message.
 */
export type Migration = Readonly<Record<string, (stored: Plain, id: Id) => Plain | null>>;

export interface WorldOptions<S extends Scope, U extends User> {
  /** The name of the game. The store records it, and refuses to open for a game with another name. */
  readonly name?: string;
  /**
   * The folder of the game's built page, such as "dist", relative to the world's module. Its files are served on the
   * world's port in place of the viewer, which stays at `/viewer`.
   */
  readonly page?: string;
  /** HTTP routes on the world's port, by method and exact path, such as "POST /webhook". Anybody can call them. */
  readonly routes?: Readonly<Record<string, HttpRoute<S["game"]>>>;
  /**
   * The results of `setup.entity` and `setup.service`, as a list or as a module's exports. A type may have several sets of
   * handlers, such as one for each feature.
   */
  readonly entities?: readonly EntityHandlers[] | Readonly<Record<string, EntityHandlers>>;
  /** Creates a character that the user does not have yet. Return the result of `enter`, or of `enter.refuse`. */
  readonly join: (
    user: U,
    enter: Enter<S>,
    admin: Admin<S["game"]>,
  ) => Newcomer | JoinRefusal | Promise<Newcomer | JoinRefusal>;
  /** Lets clients name their characters, and have several. Without it, each user has one character. */
  readonly characters?: CharacterOptions;
  /** A guest who has been away for this long is erased. Without it, guests are kept for ever. */
  readonly guestExpirySeconds?: number;
  /**
   * The service types and the templates of instances whose keys are the ids of users. Exporting or erasing a user
   * includes the one that has the user's id as its key. Without this list, they are refused if there is such a one.
   */
  readonly keyedByUser?: readonly (ServiceName<S["game"]> | S["space"])[];
  /**
   * Zone triggers, by the names that zones list in `onEnter` and `onLeave`. A trigger runs only for players, unless it
   * is made by `setup.trigger`.
   */
  readonly triggers?: Readonly<Record<string, Trigger<Me<S, PlayerName<S["game"]>>> | ReadyTrigger>>;
  /** Guards, by the names that zones, doors and spaces give as their `guard`. */
  readonly guards?: Readonly<Record<string, Guard<S["game"]>>>;
  /**
   * Spawns the first entities of a space, or of each new instance. For a space it runs at every start, but only the
   * spawns that were added since the last start take effect.
   */
  readonly populate?: { readonly [Space in S["space"]]?: (space: Populating<S>) => Sync };
  /** By type, the keys of the services that start with the world. Each starts once, also if a deploy adds its key. */
  readonly startServices?: { readonly [Type in ServiceName<S["game"]>]?: readonly string[] };
  /** Migrations of stored data, in order. Only append to this list, because the store records how many have run. */
  readonly migrations?: readonly Migration[];
  /** Rules that a simulation checks after every commit, by name, such as "gold is conserved". A server ignores them. */
  readonly invariants?: Readonly<Record<string, Invariant<S["game"]>>>;
  /** The results of `defineBot`, by name. They play in `marchland simulate` and `marchland bots`. */
  readonly bots?: Readonly<Record<string, Bot<S["game"]>>>;
  /**
   * Parts of the messages of errors that the game throws on purpose, such as to return a durable message. Any other
   * error is a violation in `marchland simulate`.
   */
  readonly expectedErrors?: readonly string[];
}

/** A game with its spaces and its code: what `serve` and `simulate` run. */
export interface World<G extends Game = Game> {
  readonly game: G;
  /** @internal */
  readonly setup: SetupOptions<Game, User, string, Tasks>;
  /** @internal */
  readonly options: WorldOptions<Scope, User>;
  /** @internal */
  readonly behaviours: ReadonlyMap<string, Behaviour>;
  /** @internal The handlers that its setup has made, and that no world lists. */
  readonly unlisted: ReadonlySet<EntityHandlers>;
}

export interface Setup<S extends Scope, U extends User> {
  /** Defines the handlers of an entity type. Pass the result to `world`, in `entities`. */
  entity<Type extends TypeName<S["game"]>, Target extends TypeName<S["game"]> = TypeName<S["game"]>>(
    type: Type,
    handlers: Handlers<S, Type, Target, U>,
  ): EntityHandlers;
  /** Defines the handlers of a service type. Pass the result to `world`, in `entities`. */
  service<Type extends ServiceName<S["game"]>>(type: Type, handlers: ServiceHandlers<S, Type>): EntityHandlers;
  /** Makes a trigger that runs for these entity types instead of for players. */
  trigger<Type extends TypeName<S["game"]>>(types: readonly Type[], trigger: Trigger<Me<S, Type>>): ReadyTrigger;
  /** Puts the handlers together into a world that `serve` can run. */
  world(options: WorldOptions<S, U>): World<S["game"]>;
}

const WORLD_KEYS = [
  ...["name", "page", "entities", "join", "triggers", "guards", "populate", "migrations"],
  ...["invariants", "bots", "expectedErrors", "characters", "guestExpirySeconds", "keyedByUser"],
  ...["startServices", "routes"],
];
const SPACE_KEYS = [
  ...["map", "bounds", "unit", "regions", "terrain", "viewRadius", "queryRadius", "dimensions", "boundaries", "rooms"],
  ...["walls", "zones", "doors", "markers", "features", "guard", "capacity", "instance", "persistent", "rewindSeconds"],
  ...["portals", "entrances", "portalKeys", "spawners", "viewLimit", "viewBytesPerSecond", "closeAfterSeconds"],
  ...["conventions", "voice"],
];

/**
 * Defines the server's side of a game: its spaces, authentication and tasks. The result has typed functions for writing
 * handlers.
 */
export function defineSetup<
  G extends Game,
  Space extends string,
  U extends User = Guest,
  T extends Tasks<Admin<G>> = Record<never, never>,
>(game: G, setup: SetupOptions<G, U, Space, T>): Setup<{ game: G; space: Space; tasks: T }, U> {
  if (!game?.catalog) throw new InputError(`defineSetup takes what defineGame gave, not ${quote(game)}`);
  checkKeys(setup, ["auth", "tasks", "avatarHosts", "ice", "spaces"], "the setup");
  checkBodies(game);
  checkSolids(game.catalog);
  for (const type of game.catalog.types) checkIndexes(game.catalog, type);
  for (const { name, asks } of game.catalog.types) {
    checkKeys(
      Object.fromEntries(asks),
      requestNamesOf(game.catalog),
      `${name}.asks, which goes by the game's requests,`,
    );
  }
  const tasks = Object.keys(setup.tasks ?? {});
  checkAvatarHosts(setup.avatarHosts ?? []);
  if (setup.ice !== undefined && typeof setup.ice !== "function") checkIceConfig(setup.ice);
  checkFunctions({ auth: setup.auth, ...setup.tasks }, "the setup");
  if (Object.keys(setup.spaces ?? {}).length === 0) throw new InputError("the setup needs at least one space");
  for (const [name, space] of Object.entries(setup.spaces)) {
    checkKeys(space, SPACE_KEYS, `the space ${quote(name)}`);
  }
  const unlisted = new Set<EntityHandlers>();
  const define = (type: EntityType, behaviour: Behaviour): EntityHandlers => {
    const handlers = checkHandlers(game, tasks, type, behaviour);
    unlisted.add(handlers);
    return handlers;
  };
  return {
    entity: (type, handlers) => define(typeNamed(game.catalog, type), handlers as Behaviour),
    service(type, handlers): EntityHandlers {
      checkKeys(handlers, SERVICE_HANDLERS, `the set of handlers for ${type}`);
      return define(typeNamed(game.catalog, type, "service"), handlers as Behaviour);
    },
    trigger: (types, trigger) =>
      ({ ...trigger, types: types.map((type) => typeNamed(game.catalog, type).name) }) as never,
    world(options) {
      checkKeys(options, WORLD_KEYS, "the world");
      checkTestOptions(options);
      servicesToStart(game.catalog, options.startServices);
      checkUserOptions(options, [...Object.keys(game.services), ...Object.keys(setup.spaces)]);
      if (options.name !== undefined && (typeof options.name !== "string" || options.name === "")) {
        throw new InputError(`the name of the world must be text, not ${quote(options.name)}`);
      }
      if (options.page !== undefined && (typeof options.page !== "string" || !/^(?!\w+:\/\/)./.test(options.page))) {
        throw new InputError(`the page must be the path of a folder, such as "dist", not ${quote(options.page)}`);
      }
      for (const migration of options.migrations ?? []) checkFunctions(migration, "a migration");
      for (const [name, trigger] of Object.entries(options.triggers ?? {})) {
        checkKeys(trigger, ["class", "enter", "leave", "types"], `the trigger ${quote(name)}`);
        checkFunctions({ enter: trigger.enter, leave: trigger.leave }, `the trigger ${quote(name)}`);
      }
      checkKeys(options.populate ?? {}, Object.keys(setup.spaces), "populate, which goes by space,");
      checkFunctions({ join: options.join ?? null, ...options.populate, ...options.guards }, "the world");
      const behaviours = new Map<string, Behaviour>();
      for (const [key, handlers] of Object.entries(options.entities ?? [])) {
        if (!handlers?.behaviour) throw new InputError(`entities.${key} must be made by setup.entity(…)`);
        const { type, behaviour } = handlers;
        unlisted.delete(handlers);
        behaviours.set(type, mergeHandlers(type, behaviours.get(type) ?? {}, behaviour));
      }
      for (const name of Object.keys(game.services)) {
        const behaviour = behaviours.get(name);
        behaviours.set(name, { ...behaviour, messages: { ...behaviour?.messages, [ERASE_MESSAGE]: eraseService } });
      }
      return { game, setup: setup as never, options: options as never, behaviours, unlisted };
    },
  };
}

const eraseService: Handler = (me) => (me as { despawn(): void }).despawn();

function checkUserOptions(
  options: Pick<WorldOptions<Scope, User>, "characters" | "guestExpirySeconds" | "keyedByUser">,
  servicesAndSpaces: readonly string[],
): void {
  const { characters, guestExpirySeconds, keyedByUser = [] } = options;
  if (characters !== undefined) checkCharacterOptions(characters);
  if (guestExpirySeconds !== undefined) checkRange(guestExpirySeconds, 1, 1e9, "guestExpirySeconds");
  if (!Array.isArray(keyedByUser)) throw new InputError(`keyedByUser must be a list, not ${quote(keyedByUser)}`);
  const named = Object.fromEntries(keyedByUser.map((name) => [name, true]));
  checkKeys(named, servicesAndSpaces, "the list of services and spaces, which keyedByUser goes by,");
}

/** This check is here and not in `defineGame`, to keep it out of the browser bundle. */
function checkBodies({ entities }: Game): void {
  for (const [name, { player, movement, radius }] of Object.entries(entities)) {
    checkRange(radius, 0, LIMITS.radiusMetres, `the radius of ${name}`);
    if (movement && radius > 0) throw new InputError(`${name} has a movement, so its radius belongs there`);
    if (player && movement?.shot) throw new InputError(`${name} is a player, so it cannot be a projectile`);
  }
}

function checkTestOptions(options: { invariants?: object; bots?: object; expectedErrors?: unknown }): void {
  const { invariants = {}, bots = {}, expectedErrors = [] } = options;
  for (const [key, value] of Object.entries({ invariants, bots })) {
    if (typeof value === "object" && value !== null && !Array.isArray(value)) continue;
    throw new InputError(`${key} must be an object with a name for each, not ${quote(value)}`);
  }
  checkFunctions(invariants, "the invariants");
  for (const [name, bot] of Object.entries(bots)) {
    if (typeof bot?.start !== "function") throw new InputError(`bots.${name} must be made by defineBot(…)`);
  }
  if (!Array.isArray(expectedErrors) || expectedErrors.some((part) => typeof part !== "string" || part === "")) {
    throw new InputError("expectedErrors must be a list of texts that are not empty");
  }
}

function checkFunctions(functions: object, where: string): void {
  for (const [name, value] of Object.entries(functions)) {
    if (value === undefined || typeof value === "function") continue;
    throw new InputError(`${name} of ${where} must be a function, not ${quote(value)}`);
  }
}

/** Makes the handler for `hurt: "field"`, which subtracts the damage from that field. */
function hurtHandlerFor({ name: typeName, fields }: EntityType, field: string): Behaviour {
  const kind = fields.find(({ name }) => name === field)?.codec.descriptor.kind ?? "";
  if (!/^[uif]\d+$/.test(kind)) throw new InputError(`hurt names ${quote(field)}, which is no number of ${typeName}`);
  const hurt = ({ state }: { state: Record<string, number> }, { amount }: Damage): void => {
    if (state[field]! > 0) state[field] = Math.max(0, state[field]! - amount);
  };
  return { hurt: hurt as Handler, hurtsWhole: !kind.startsWith("f") };
}

function checkHandlers(game: Game, tasks: string[], type: EntityType, given: Behaviour): EntityHandlers {
  const { name } = type;
  const where = `the handlers of ${name}`;
  checkKeys(
    given,
    [...SINGLE_HANDLERS, ...HANDLER_GROUPS, "hits", "rates", "lazyTimers", "visible", "importance", "spacing", "voice"],
    `the set of handlers for ${name}`,
  );
  checkRange(given.importance ?? 1, 0.01, 1000, `the importance of ${name}`);
  checkRange(given.spacing ?? 0, 0, LIMITS.crowdMetres, `the spacing of ${name}`);
  checkFunctions({ visible: given.visible }, where);
  if (given.voice !== undefined) checkVoiceFields(type, given.voice);
  const commands = [...type.actions.values(), ...clientRequestsOf(type)].map((each) => each.name);
  checkKeys(given.rates ?? {}, commands, `${name}.actions, which its rates go by,`);
  for (const [action, rate] of Object.entries(given.rates ?? {})) checkRate(rate!, `the rate of ${name}.${action}`);
  const behaviour = typeof given.hurt === "string" ? { ...given, ...hurtHandlerFor(type, given.hurt) } : given;
  checkFunctions(Object.fromEntries(SINGLE_HANDLERS.map((single) => [single, behaviour[single]])), where);
  const known = {
    actions: [...type.actions.keys()],
    messages: [...type.messages.keys(), ...type.durable.keys()],
    timers: [...type.timers.keys()],
    tasks,
    requests: [...type.requests.keys()],
    answers: requestNamesOf(game.catalog),
  };
  for (const group of HANDLER_GROUPS) {
    checkKeys(behaviour[group] ?? {}, known[group], group === "tasks" ? "the setup's tasks" : `${name}.${group}`);
    checkFunctions(behaviour[group] ?? {}, where);
  }
  if (!type.stored && (behaviour.delivered || behaviour.returned)) {
    throw new InputError(`${name} has a delivered or returned handler, so it needs persistent: true`);
  }
  if (!type.player && (behaviour.login || behaviour.logout || behaviour.refused)) {
    throw new InputError(`${name} has a login, logout or refused handler, so it needs player: true`);
  }
  const { hit, hits, lazyTimers = [] } = behaviour;
  if (!Array.isArray(lazyTimers))
    throw new InputError(`lazyTimers of ${name} must be a list, not ${quote(lazyTimers)}`);
  checkKeys(Object.fromEntries(lazyTimers.map((timer) => [timer, true])), known.timers, `${name}.timers`);
  if (!type.movement?.shot && (hit || hits)) {
    throw new InputError(`${name} has hit or hits, so it needs movement: projectile(…)`);
  }
  if (hits && !Array.isArray(hits)) throw new InputError(`hits of ${name} must be a list, not ${quote(hits)}`);
  for (const target of hits ?? []) typeNamed(game.catalog, target);
  return { type: name, behaviour };
}
