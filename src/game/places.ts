import type { Box, Outline, Pose, Shape } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import type { Values } from "../schema/field.ts";
import type { Boundary } from "../space/boundaries/boundary.ts";
import type { Grid } from "../space/grid/grid.ts";
import type { RegionOptions } from "../space/grid/regions.ts";
import type { Conventions, Features, Marker, Portal, Properties, Zone } from "../space/map.ts";
import type { HeightFunction } from "../space/terrain/base-terrain.ts";
import type { Game, PlayerName, TypeName } from "./game.ts";
import type { Room, RoomOptions } from "./generators.ts";
import type { Visitor } from "./triggers.ts";
import type { VoiceOptions } from "./voice.ts";

export type FeatureOptions<G extends Game> = Features &
  (string extends keyof G["features"] ? unknown : Partial<Values<G["features"]>>);

/** A named area of a space, which can have features, triggers, a guard and a capacity. */
export interface ZoneOptions<G extends Game = Game> {
  readonly name: string;
  readonly shape: Shape;
  readonly class?: string;
  /** Where zones overlap, each feature comes from the zone with the highest priority. Default: 0. */
  readonly priority?: number;
  readonly features?: FeatureOptions<G>;
  /** Marchland reads `onEnter`, `onLeave`, `guard` and `capacity`. Other properties are for the game. */
  readonly properties?: Properties;
}

/** The URL of another world. It may end in `#` and the name of one of that world's entrances. */
type WorldUrl = `${"http" | "https" | "ws" | "wss"}://${string}`;

export interface PortalOptions<Space extends string = string> extends Omit<Portal, "z" | "heading" | "to"> {
  readonly z?: number;
  readonly heading?: number;
  readonly to: `${Space}#${string}` | WorldUrl;
}

/** A key that lets another world's portals show the entities near a marker of this space. */
export interface PortalKey {
  /** A secret of at least 16 characters. */
  readonly key: string;
  /** The name of the marker. */
  readonly marker: string;
  /** How far from the marker entities are shown, in metres. Default: 32. */
  readonly radius?: number;
}

export interface DoorOptions<Space extends string = string> {
  readonly name: string;
  /** A sphere takes any entity that moves, not only players, and the entity keeps its speed. */
  readonly shape: Shape | ({ readonly kind: "sphere"; readonly radius: number } & Readonly<Position>);
  /** Where the door leads: a space's default entry, `space#marker`, or another world's URL. */
  readonly to: Space | `${Space}#${string}` | WorldUrl;
  /** If true, the door opens only on `me.useDoor()`, and not when a player walks in. */
  readonly onRequest?: boolean;
  readonly guard?: string;
  /** The most players that may be beyond this door at once. A player counts until it next travels or logs out. */
  readonly capacity?: number;
  /** Only for a sphere: how many seconds the door stays closed to an entity that has arrived inside it. */
  readonly delay?: number;
}

export interface BoundaryOptions<G extends Game = Game> extends Partial<Omit<Boundary, "entities">> {
  readonly radius: number;
  /** The entity types that the boundary applies to. Default: all. */
  readonly entities?: readonly TypeName<G>[];
}

export interface MarkerOptions extends Partial<Marker> {
  readonly name: string;
  readonly x: number;
  readonly y: number;
}

/** Keeps a number of entities alive, each with its own spawn point in a zone. */
export interface SpawnerOptions<G extends Game = Game> {
  /** The name of a zone of the map, or of one in `zones`. */
  readonly zone: string;
  readonly type: Exclude<TypeName<G>, string extends TypeName<G> ? never : PlayerName<G>>;
  readonly count: number;
  /** How many seconds after it despawns an entity respawns. Default: 0. */
  readonly respawn?: number;
}

export interface SpaceOptions<G extends Game = Game, Space extends string = string> {
  /** The path of a map file. A relative path is resolved from the folder of the world's module. */
  readonly map?: string | URL;
  /** How the Tiled maps that `map` names or leads to mark their walls, start, doors and sounds. */
  readonly conventions?: Conventions;
  /** The edge of a space that has no map. With neither `map` nor `bounds`, the space is unbounded open ground. */
  readonly bounds?: Box;
  /** The side of a region in metres. The sizes of named regions are multiples of it. Default: 256. */
  readonly unit?: number;
  /**
   * Named regions, in addition to those of the map. A space that has named regions has no other regions. Each may have
   * a terrain file of its own size.
   */
  readonly regions?: readonly (RegionOptions & { readonly terrain?: string | URL })[];
  /**
   * A terrain file whose corner is at (0, 0), or a function that returns the height at each whole metre that no file
   * covers.
   */
  readonly terrain?: string | URL | HeightFunction;
  /** Makes this a space of generated rooms. It cannot then have `map`, `bounds` or `regions`. */
  readonly rooms?: RoomOptions<G>;
  /**
   * With 3, views and queries include z, and the defaults suit flight: `unit` is 2048, `viewRadius` is 1024 and
   * `queryRadius` is 256.
   */
  readonly dimensions?: 2 | 3;
  /** How far a player sees, in metres. Default: 64. */
  readonly viewRadius?: number;
  /** The most entities that a player sees. The nearest are chosen. Default: 400. */
  readonly viewLimit?: number;
  /**
   * Each client's bandwidth budget for other entities. Above it, distant entities are updated less often. Default:
   * 14,000.
   */
  readonly viewBytesPerSecond?: number;
  /** The largest radius of a query that game code may make, in metres. Default: 32. */
  readonly queryRadius?: number;
  /** How far into the past lag compensation may go, up to 1 second. 0 turns it off. Default: 0.4. */
  readonly rewindSeconds?: number;
  /** Lets players who are near each other, or in one room, talk. Default: false. */
  readonly voice?: boolean | VoiceOptions;
  /** Solid polygons, in addition to the walls of the map. Each is a list of x, y, x, y, … */
  readonly walls?: readonly Outline[];
  /** Zones, in addition to those of the map. */
  readonly zones?: readonly ZoneOptions<G>[];
  readonly doors?: readonly DoorOptions<Space>[];
  readonly portals?: readonly PortalOptions<Space>[];
  readonly markers?: readonly MarkerOptions[];
  /** The markers at which a client may ask to enter the world, in addition to those with the property `entrance`. */
  readonly entrances?: readonly string[];
  readonly portalKeys?: readonly PortalKey[];
  readonly boundaries?: readonly BoundaryOptions<G>[];
  readonly spawners?: readonly SpawnerOptions<G>[];
  /** The features that apply wherever no zone overrides them. */
  readonly features?: FeatureOptions<G>;
  /** The name of the guard, from the world's `guards`, that decides who may enter the space. */
  readonly guard?: string;
  /** The most players in the space, or in each instance of it. */
  readonly capacity?: number;
  /**
   * Makes the space a template for instances. A function returns the key of the instance that a player enters. With
   * `true`, each player has their own instance.
   */
  readonly instance?: boolean | ((who: Visitor<G>) => string);
  /** Whether an instance keeps its contents while no player is in it. */
  readonly persistent?: boolean;
  /** How many seconds an empty instance that is not persistent waits for its players before it closes. Default: 300. */
  readonly closeAfterSeconds?: number;
}

export interface TravelOptions {
  /** The key of the instance to enter, instead of the key that the space's `instance` option would choose. */
  readonly instance?: string;
  /**
   * Whether to save the current position as a return point for `me.travelBack()`. Default: true only when entering an
   * instance.
   */
  readonly remember?: boolean;
}

export interface SearchOptions {
  /** What each result has besides its name: everything, only its shape, or only its properties. */
  readonly parts?: "all" | "shape" | "properties";
  /** The form of the results: a list, a `Map` by name, or a list of names. */
  readonly result?: "list" | "keyed" | "names";
}

type Part<T extends Zone | Marker, ShapeKey extends keyof T, O> = O extends { parts: "shape" }
  ? Pick<T, "name" | ShapeKey>
  : O extends { parts: "properties" }
    ? Pick<T, "name" | "properties">
    : T;
type Found<Item, O> = O extends { result: "names" }
  ? string[]
  : O extends { result: "keyed" }
    ? Map<string, Item>
    : Item[];

/** What game code can ask about a space. Searches for zones and markers cover the whole space. */
export interface SpaceInfo<Space extends string = string> {
  /** The name of the space. For an instance, this is the name of its template. */
  readonly name: Space;
  /** The key of the instance, or null if the space is not an instance. */
  readonly instance: string | null;
  readonly markers: readonly Marker[];
  readonly grid: Grid;
  /**
   * Returns the terrain's height, or 0 in a space without terrain. Terrain edits are guaranteed to be included only
   * within the query radius of the entity that asks.
   */
  heightAt(x: number, y: number): number;
  /**
   * Returns the room at these room coordinates, or null if there is none. The room is generated if necessary, but not
   * made live.
   */
  room(x: number, y: number, z?: number): Room | null;
  /** Like `room(x, y, z).biome`, but does not generate the room. */
  biome(x: number, y: number, z?: number): string | null;
  /** Returns whether a disc at this point would overlap a wall or a solid entity, or lie outside the space. */
  blocked(x: number, y: number, radius?: number): boolean;
  /** Returns the zone of this name. If several have the name, it returns the first. */
  zone(name: string): Zone | undefined;
  /** Returns the zones that contain the point, highest priority first. */
  zonesAt(x: number, y: number): Zone[];
  /** Returns the zones whose properties equal every entry of the query, in type and in value. */
  findZones<const O extends SearchOptions>(query?: Properties, options?: O): Found<Part<Zone, "shape", O>, O>;
  /** Returns the marker of this name. If several have the name, it returns the last. */
  marker(name: string): Marker | undefined;
  /** Returns the markers within the radius of the point, nearest first. */
  markersAt(x: number, y: number, radius?: number): Marker[];
  /** Like `findZones`, for markers. */
  findMarkers<const O extends SearchOptions>(query?: Properties, options?: O): Found<Part<Marker, keyof Pose, O>, O>;
}
