import type { Id } from "../base/ids.ts";
import type { Character } from "../game/characters.ts";
import type { Environment, Notice, Scenery } from "../game/environment.ts";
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
} from "../game/game.ts";
import type { DeepReadonly } from "../game/handlers/scope.ts";
import type { Profile } from "../game/profiles.ts";
import type { ClientRequests } from "../game/requests.ts";
import type { EventSender, ServiceEventName, ServiceEventPayload } from "../game/watching.ts";
import type { Attitude } from "../geometry/rotation.ts";
import type { Pose } from "../geometry/shapes.ts";
import type { CloseName, Hello } from "../protocol/wire/constants.ts";
import type { SpaceDetails } from "../protocol/wire/list-entries.ts";
import type { RegionDetails } from "../protocol/wire/news.ts";
import type { Named, TypeDescription } from "../protocol/wire/welcome.ts";
import type { Values, Visibility } from "../schema/field.ts";
import type { Boundary } from "../space/boundaries/boundary.ts";
import type { WallSight } from "../space/boundaries/visibility.ts";
import type { Biome, RoomView } from "../space/rooms/types.ts";
import type { Scene } from "../space/scene.ts";

/** A client that was given no game knows fields by name only. */
type Loose<G extends Game, Typed> = string extends TypeName<G> ? Readonly<Record<string, unknown>> : Typed;

/** An entity in view. The object stays the same for as long as it is. Its pose is smoothed by `client.update`. */
export type Entity<G extends Game = Game, K extends TypeName<G> = TypeName<G>> = K extends unknown
  ? Visible<G, K, "public">
  : never;

interface Visible<G extends Game, K extends TypeName<G>, V extends Visibility> extends Readonly<Pose & Attitude> {
  readonly id: Id<K>;
  readonly type: K;
  readonly player: boolean;
  /** The name of the portal that it is seen through, or null if it is really here. */
  readonly portal: string | null;
  /** The velocity with which it is drawn, in m/s. `client.update` sets it. */
  readonly vx: number;
  readonly vy: number;
  readonly vz: number;
  /** The pose as last received. */
  readonly latest: Readonly<Pose & Attitude>;
  readonly state: Loose<G, DeepReadonly<Values<G["entities"][K]["state"], V>>>;
}

type OwnState<G extends Game, K extends TypeName<G>> = Visible<G, K, "public" | "private">["state"];

interface Controls<G extends Game, K extends TypeName<G>> {
  /** The names of the input's fields. */
  readonly input: readonly string[];
  /** The name and type of each of its actions and events, for a client that was given no game. */
  readonly payloads: Pick<TypeDescription, "actions" | "events">;
  /** Says what the player intends from now on. Call it as often as you like: only changes are sent. */
  move(input: Loose<G, Readonly<Partial<Values<InputOf<G["entities"][K]>>>>>): void;
  /** Makes a boolean field of the input true for exactly one step. The rest of the input stays as `move` has set it. */
  press(button: string extends TypeName<G> ? string : ButtonOf<G["entities"][K]>): void;
  /** A field's value at the moment that the player is drawn. For a predicted field, that is ahead of `state`. */
  predicted<Name extends keyof OwnState<G, K>>(field: Name): OwnState<G, K>[Name];
  /** Each applies once, in order, also across a broken connection. */
  readonly actions: {
    readonly [Name in keyof G["entities"][K]["actions"]]: (
      ...payload: PayloadArgument<Values<G["entities"][K]["actions"][Name]>>
    ) => void;
  };
  /** Each applies once, in order with the actions. Its promise gives the answer, or rejects with a `RequestError`. */
  readonly requests: ClientRequests<G, K>;
}

/** The client's own entity. */
export type Player<G extends Game = Game, K extends TypeName<G> = PlayerName<G>> = K extends unknown
  ? Visible<G, K, "public" | "private"> & Controls<G, K>
  : never;

type WatchedName<G extends Game> = TypeName<G> | ServiceName<G>;

/** An entity or a service that the player watches. The object stays the same for as long as it is in `client.watched`. */
export type Watched<G extends Game = Game, K extends string = WatchedName<G>> = K extends unknown
  ? {
      readonly id: Id<K>;
      readonly type: K;
      readonly state: Loose<G, DeepReadonly<Values<DefinitionOf<G, K>["state"], "public">>>;
    }
  : never;

type ChosenWatched<G extends Game, K> = Watched<G, K extends WatchedName<G> ? K : WatchedName<G>>;

type ChangedField<Item> = Item extends { readonly state: infer State } ? keyof State & string : never;

/** An id of a known type gives an item of that type. */
interface WatchedMap<G extends Game> extends ReadonlyMap<string, Watched<G>> {
  get<K extends WatchedName<G>>(id: Id<K> | null): Watched<G, K> | undefined;
  get(id: string): Watched<G> | undefined;
}

/** What `onEvent` gives for the event of that name. */
export type EventData<G extends Game, Name extends EventName<G> | ServiceEventName<G>> =
  EventPayload<G, Name> | ServiceEventPayload<G, Name>;

/** An action came too often, and was not applied. */
export interface ActionRefusal<Name extends string = string, Payload = Readonly<Record<string, unknown>>> {
  readonly action: Name;
  /** How long after it the next one would have been taken. */
  readonly retrySeconds: number;
  /** What was sent, so that it can be sent again. Undefined if hundreds of later actions have been confirmed since. */
  readonly payload?: Payload;
}

type RefusalOf<G extends Game> = {
  [K in PlayerName<G>]: {
    [Name in keyof G["entities"][K]["actions"] & string]: ActionRefusal<
      Name,
      Loose<G, Values<G["entities"][K]["actions"][Name]>>
    >;
  }[keyof G["entities"][K]["actions"] & string];
}[PlayerName<G>];
type Chosen<G extends Game, K> = Entity<G, K extends TypeName<G> ? K : TypeName<G>>;
/** The state fields that a client can receive. Those of its own entity include the private ones. */
type FieldName<G extends Game, K> =
  string extends TypeName<G>
    ? string
    : {
        [Type in TypeName<G>]: keyof Values<G["entities"][Type]["state"], "public" | "private"> & string;
      }[K extends TypeName<G> ? K : TypeName<G>];

export type { SpaceDetails };

export interface BoundaryDetails extends Omit<Boundary, "entities"> {
  /** Its nearest point to where the player is drawn, with an opacity from 0 to 1. Null while it does not show. */
  readonly wall: WallSight | null;
}

export interface BiomeDetails extends Biome {
  readonly name: string;
}

/** Beyond the edge of a wrapping space, its x and y go on counting, so that it is drawn in the right place. */
export interface RoomDetails extends Omit<RoomView, "biome"> {
  /** Its side in metres. Its south-west corner and its floor are at its coordinates times this. */
  readonly size: number;
  readonly biome: BiomeDetails;
}

/** A square of terrain. Near the player there are fine ones, and the coarse ones that cover the same ground too. */
export interface TerrainTile {
  /** Its corner with the lowest x and y, and its side: 16, 64 or 256 m. */
  readonly x: number;
  readonly y: number;
  readonly size: number;
  /** The metres between its samples. */
  readonly step: number;
  /** 17 × 17, from that corner, with x varying fastest. */
  readonly heights: Float32Array;
}

/** An entity is out of view when it is too far off, hidden, in another space or logged out. */
export type GoneReason = "despawned" | "out_of_view";

/** What a listener of `each` may give. A function gets no reason if it is the listener that was stopped. */
// biome-ignore lint/suspicious/noConfusingVoidType: a listener may give anything, but `unknown` would hide the function's type
type CleanUp = ((reason?: GoneReason) => unknown) | NonNullable<unknown> | null | undefined | void;

export type Status = "connected" | "reconnecting" | "closed";

export type Transport = "tcp" | "udp";

export interface CloseReason {
  readonly code: CloseName | "unreachable" | "wrong_game" | "redirect_loop";
  readonly message: string;
}

/** `address` is where to connect, if the page knows the world by another URL than the door does. */
type Passport = (Pick<ConnectOptions, "token"> & { readonly address?: string }) | false;

/** A character's name, alone or with what `join` needs to make that character. */
export type CharacterChoice = string | NonNullable<Hello["character"]>;

export interface ConnectOptions {
  /** The character to play or to make: the last that was played, unless given. A function chooses from the user's list. */
  readonly character?:
    | CharacterChoice
    | ((characters: readonly Character[]) => CharacterChoice | Promise<CharacterChoice>);
  /** Given to the world's `auth` hook. A function is called for each connection, so that a reconnection has a fresh one. */
  readonly token?: string | (() => string | Promise<string>);
  /** What a guest would like to be called, and the URL of the model that it would like to be shown as. */
  readonly name?: string;
  readonly avatar?: string;
  /** Where a guest's key is kept: unless it is given, a page keeps one in `localStorage` for each tab that is open at once. */
  readonly storage?: { getItem(key: string): string | null; setItem(key: string, value: string): void };
  /**
   * How long to try to get a broken connection back, or to get into a busy server. 0 is not at all. Unless it is given,
   * a page never gives up a broken connection, and every other limit is 60 s.
   */
  readonly reconnectSeconds?: number;
  /** With "udp", poses and commands also go by datagrams, for as long as those get through. "tcp" unless given. */
  readonly transport?: Transport;
  /** With false, `update` shows the player in the past like everyone else. */
  readonly predict?: boolean;
  /** Asked at each door to another world. It gives a token for that world, or false to stay. Without it, the player goes with none. */
  readonly atDoor?: (url: string) => Passport | Promise<Passport>;
}

/** Every `on…` and `each` gives the function that stops it. Listeners outlast a reconnection. */
export interface Client<G extends Game = Game> {
  /** Another object after a door to another world. */
  readonly me: Player<G>;
  /** The user's characters as of the last login. Empty in a world that lacks the option `characters`. */
  readonly characters: readonly Character[];
  /** The world that the player is in, as the URL of its viewer. */
  readonly url: string;
  /** Everything in view, `me` included. */
  readonly entities: ReadonlyMap<string, Entity<G>>;
  /** What the player's handlers have chosen with `me.watch`, wherever it is. */
  readonly watched: WatchedMap<G>;
  readonly space: SpaceDetails;
  /** The region that the player is in. */
  readonly region: RegionDetails;
  /** The features where the player stands, and those that are seen from anywhere in its space. */
  readonly environment: Environment<G>;
  readonly scenery: Scenery;
  /** The room that the player is in. Null in a space without rooms. */
  readonly room: RoomDetails | null;
  /** Those of the space that apply to the player. */
  readonly boundaries: readonly BoundaryDetails[];
  readonly status: Status;
  /** Whether the status is "connected", but the server has owed an answer for two seconds. */
  readonly stalled: boolean;
  /** Whether the server runs another version of the game than the page began with. The page can play on, or offer a reload. */
  readonly updateAvailable: boolean;
  /** The server's clock at this moment, in seconds since 1970, as `me.time` is in a handler. */
  readonly time: number;
  /** "udp" while datagrams are arriving. The WebSocket is in use either way. */
  readonly transport: Transport;
  readonly stats: {
    readonly bytesReceived: number;
    readonly framesReceived: number;
    readonly roundTripMs: number;
    /** How far in the past others are shown. */
    readonly delayMs: number;
    /** How far off the prediction was, by the last frame. */
    readonly correctionMetres: number;
  };
  /** Calls `appear` for each entity of the type, now and later, and what it returns when that entity goes. */
  each<K extends TypeName<G> | "*">(type: K, appear: (entity: Chosen<G, K>) => CleanUp): () => void;
  /** After state fields of an entity of the type have changed. */
  onChange<K extends TypeName<G> | "*">(
    type: K,
    listener: (entity: Chosen<G, K>, fields: readonly FieldName<G, K>[]) => void,
  ): () => void;
  /** `sender` is the id of the service that sent the event, if a service did. */
  onEvent<Name extends EventName<G> | ServiceEventName<G>>(
    event: Name,
    listener: (payload: EventData<G, Name>, sender: EventSender<G, Name>) => void,
  ): () => void;
  /** As `each`, for the items of `watched`. */
  eachWatched<K extends WatchedName<G> | "*">(type: K, appear: (item: ChosenWatched<G, K>) => unknown): () => void;
  /** As `onChange`, for the items of `watched`. */
  onWatchedChange<K extends WatchedName<G> | "*">(
    type: K,
    listener: (item: ChosenWatched<G, K>, fields: readonly ChangedField<ChosenWatched<G, K>>[]) => void,
  ): () => void;
  /** Fetches what there is to draw of the player's space, or of another that the player may enter. */
  scene(space?: string): Promise<Scene>;
  /** The name and type of each field that a type's entities show, for a client that was given no game. */
  fieldsOf(type: string): Named;
  /** A player's name and avatar, or null until the directory has answered. */
  profile(id: string | null): Profile | null;
  /** For each answer or change. From now on the client asks about every player that it meets. */
  onProfile(listener: (id: string, profile: Profile | null) => void): () => void;
  /** After the player has gone through a door to another world. */
  onWorld(listener: (url: string) => void): () => void;
  /** The other world was down or said no, so the player has stayed. */
  onDoorFailed(listener: (url: string, reason: CloseReason) => void): () => void;
  /** Now, and whenever the player enters another space. */
  onSpace(listener: (space: SpaceDetails) => void): () => void;
  /** Now, and whenever the player enters another region. */
  onRegion(listener: (region: RegionDetails) => void): () => void;
  /** Now, and whenever the player enters another room. */
  onRoom(listener: (room: RoomDetails | null) => void): () => void;
  /** As `each`, for the rooms within the view, on the player's level. */
  eachRoom(appear: (room: RoomDetails) => unknown): () => void;
  /** By a room's coordinates, on the player's level. Null beyond the edge, and more than 16 rooms away. */
  biomeAt(x: number, y: number): BiomeDetails | null;
  /** From the finest tile that has come, or null if none has. */
  heightAt(x: number, y: number): number | null;
  /** As `each`, for the tiles of terrain. One that is edited goes, and comes again. */
  eachTile(appear: (tile: TerrainTile) => unknown): () => void;
  /** Now, and after each change, with the names of the features that changed. A sound that goes on is the same object. */
  onEnvironment(listener: (environment: Environment<G>, changed: readonly string[]) => void): () => void;
  /** Now, and after each change. */
  onScenery(listener: (scenery: Scenery) => void): () => void;
  /** Calls `start` for each boundary that warns the player, now and later, and what it returns when that warning ends. */
  eachWarning(start: (boundary: BoundaryDetails) => unknown): () => void;
  /** For each message of a message trigger. */
  onNotice(listener: (notice: Notice) => void): () => void;
  /** For each action that came more often than its rate allows. */
  onRefusal(listener: (refusal: RefusalOf<G>) => void): () => void;
  /** Once, if the client's code for a type's custom movement proves to differ from the server's. It then stops predicting. */
  onMovementMismatch(listener: (type: TypeName<G>) => void): () => void;
  /** Now if `updateAvailable` is true, and after each deploy that leaves it true. */
  onUpdateAvailable(listener: () => void): () => void;
  /** When the map of the player's space has changed since the player last saw it. Fetch `scene()` again. */
  onMapChange(listener: () => void): () => void;
  /** When `stalled` changes. */
  onStall(listener: (stalled: boolean) => void): () => void;
  onStatus(listener: (status: Status, reason?: CloseReason) => void): () => void;
  /** After each frame from the server. While it listens, the server sends those that the client could have foreseen too. */
  onFrame(listener: (tick: number) => void): () => void;
  /** Moves the player to its predicted pose, and the others to their smoothed ones. Call it before drawing, with the time as `performance.now()` gives it. */
  update(nowMs?: number): void;
  /** Logs out. */
  close(): void;
}
