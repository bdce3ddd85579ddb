import type { Id } from "../base/ids.ts";
import type { Values } from "../schema/field.ts";
import type { DefinitionOf, Game, PlayerName, ServiceName, TypeName } from "./game.ts";
import type { ListedService, ListOptions } from "./listing.ts";
import type { Profile } from "./profiles.ts";

type StoredName<G extends Game> = TypeName<G> | ServiceName<G>;

/** An entity or a service as it was last stored, with every field of its state. */
export type StoredEntity<G extends Game = Game, K extends string = StoredName<G>> = K extends unknown
  ? { readonly id: Id<K>; readonly type: K; readonly state: Values<DefinitionOf<G, K>["state"]> }
  : never;

export interface SendOptions {
  /** Names this send, such as by an order's id. For 30 days, any other send with the same key has no effect. */
  readonly once?: string;
}

export interface BanOptions {
  /** How long the ban lasts. Without it, the ban lasts until `unban`. */
  readonly seconds?: number;
}

type SendArguments<Payload> = keyof Payload extends never
  ? [payload?: Record<string, never>, options?: SendOptions]
  : [payload: Payload, options?: SendOptions];

interface WithTimers {
  /** `time` is when the timer is due, in seconds since 1970. */
  readonly timers: readonly { readonly name: string; readonly time: number; readonly payload: object }[];
}

interface CharacterDetails extends WithTimers {
  readonly name: string;
  readonly profile: Profile;
  readonly online: boolean;
  readonly at: { readonly space: string; readonly x: number; readonly y: number; readonly z: number };
}

/** What the store has of one user. */
export interface UserExport<G extends Game = Game> {
  readonly user: string;
  readonly characters: readonly (StoredEntity<G, PlayerName<G>> & CharacterDetails)[];
  /** The services whose key is the id of the user, or of one of its characters. */
  readonly services: readonly (StoredEntity<G, ServiceName<G>> & WithTimers & { readonly key: string })[];
  /** The durable messages that wait for the user's characters, and the user's dead letters. */
  readonly messages: readonly {
    readonly from: string;
    readonly to: string;
    readonly name: string;
    readonly payload: object;
    readonly dead: boolean;
  }[];
  /** Only while the user is banned. `until` is in seconds since 1970, or null for a ban without an end. */
  readonly ban?: { readonly reason: string; readonly until: number | null };
}

export interface ErasureReport {
  /** The entities, services and messages of others in whose fields the game has put the user's id. They are unchanged. */
  readonly mentionedBy: readonly string[];
}

/** Acts on a world from outside: in a webhook, a support tool, a login hook or a task. */
export interface Admin<G extends Game = Game> {
  /** The id of the user's character of this name or, without a name, of the last that it played. Null if it has none. */
  player(user: string, name?: string): Promise<Id<PlayerName<G>> | null>;
  /** The id of a service, which need not exist yet. */
  service<Type extends ServiceName<G>>(type: Type, key: string): Id<Type>;
  /**
   * Sends a durable message, and resolves when the message is stored. The result is false if `once` has been used
   * before, so that nothing was sent. It rejects if the target is null or does not exist.
   */
  send<To extends StoredName<G>, Name extends keyof DefinitionOf<G, To>["durable"] & string>(
    to: Id<To> | null,
    message: Name,
    ...rest: SendArguments<Values<DefinitionOf<G, To>["durable"][Name]>>
  ): Promise<boolean>;
  /** A player, a persistent entity or a service, as of its last commit. Null if it does not exist. */
  read<K extends StoredName<G>>(id: Id<K> | null): Promise<StoredEntity<G, K> | null>;
  /** One page of the services of a type, ordered by an index or by key. */
  list<K extends ServiceName<G>>(type: K, options?: ListOptions<G, K>): Promise<ListedService<G, K>[]>;
  /** Ends the user's session, and resolves when its character has left the world. The user can log in again. */
  kick(user: string, reason?: string): Promise<void>;
  /** Kicks the user, and refuses its logins with this reason. The user need not exist yet. It replaces an earlier ban. */
  ban(user: string, reason?: string, options?: BanOptions): Promise<void>;
  /** Lifts a ban. The result is false if the user was not banned. */
  unban(user: string): Promise<boolean>;
  exportUser(user: string): Promise<UserExport<G>>;
  /** Deletes the user, with its characters and all that is keyed by its id. It reads the whole store once. */
  eraseUser(user: string): Promise<ErasureReport>;
}

/** The durable message by which a service's own shard deletes it. No message of a game can have this name. */
export const ERASE_MESSAGE = "@erase";

/** Answers an HTTP request on the world's port. The request's `signal` is aborted when the time to answer is up. */
export type HttpRoute<G extends Game = Game> = (request: Request, admin: Admin<G>) => Response | Promise<Response>;
