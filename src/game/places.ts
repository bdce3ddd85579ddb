import type { Box, Outline, Pose, Shape } from "../geometry/shapes.ts";
import type { Position } from "../geometry/spheres.ts";
import type { Values } from "../schema/field.ts";
import type { Boundary } from "../space/boundaries/boundary.ts";
import type { Grid } from "../space/grid/grid.ts";
import type { RegionOptions } from "../space/grid/regions.ts";
import type { Features, Marker, Portal, Properties, Zone } from "../space/map.ts";
import type { HeightFunction } from "../space/terrain/relief.ts";
import type { Game, PlayerName, TypeName } from "./game.ts";
import type { Room, RoomOptions } from "./generators.ts";
import type { Visitor } from "./triggers.ts";

export type FeatureOptions<G extends Game> = Features &
  (string extends keyof G["features"] ? unknown : Partial<Values<G["features"]>>);

export interface ZoneOptions<G extends Game = Game> {
  readonly name: string;
  readonly shape: Shape;
  readonly class?: string;
  /** Where zones overlap, each feature comes from the highest. 0 unless given. */
  readonly priority?: number;
  readonly features?: FeatureOptions<G>;
  /** Marchland reads `onEnter`, `onLeave`, `guard` and `capacity`. The rest are the game's. */
  readonly properties?: Properties;
}

/** After a #, it may name one of that world's entrances. */
type WorldUrl = `${"http" | "https" | "ws" | "wss"}://${string}`;

export interface PortalOptions<Space extends string = string> extends Omit<Portal, "z" | "heading" | "to"> {
  readonly z?: number;
  readonly heading?: number;
  readonly to: `${Space}#${string}` | WorldUrl;
}

/** Lets the portals of other worlds show what is near a marker. */
export interface PortalKey {
  /** A secret of at least 16 characters. */
  readonly key: string;
  readonly marker: string;
  /** 32 m unless given. */
  readonly radius?: number;
}

export interface DoorOptions<Space extends string = string> {
  readonly name: string;
  /** A sphere takes anything that moves, and keeps its speed. */
  readonly shape: Shape | ({ readonly kind: "sphere"; readonly radius: number } & Readonly<Position>);
  readonly to: Space | `${Space}#${string}` | WorldUrl;
  /** It waits for `me.useDoor()`, and does not open to a player who walks in. */
  readonly onRequest?: boolean;
  readonly guard?: string;
  /** How many may be through it at once. A player counts until it next travels or logs out. */
  readonly capacity?: number;
  /** For a sphere: the seconds for which it stays shut to what has arrived inside it. */
  readonly delay?: number;
}

export interface BoundaryOptions<G extends Game = Game> extends Partial<Omit<Boundary, "entities">> {
  readonly radius: number;
  /** The entity types that it applies to. All, unless given. */
  readonly entities?: readonly TypeName<G>[];
}

export interface MarkerOptions extends Partial<Marker> {
  readonly name: string;
  readonly x: number;
  readonly y: number;
}

/** Keeps a number of entities alive, which begin at spots all over a zone. */
export interface SpawnerOptions<G extends Game = Game> {
  /** The name of a zone of the map, or of one in `zones`. */
  readonly zone: string;
  readonly type: Exclude<TypeName<G>, string extends TypeName<G> ? never : PlayerName<G>>;
  readonly count: number;
  /** The seconds for which one that has despawned stays away: 0 unless given. */
  readonly respawn?: number;
}

export interface SpaceOptions<G extends Game = Game, Space extends string = string> {
  /** A map file. A relative path starts from the world module's folder. */
  readonly map?: string | URL;
  /** The edge of a space without a map. With neither, the space is open ground without end. */
  readonly bounds?: Box;
  /** The side of a region in metres, or what the named regions' sizes are multiples of: 256 unless given. */
  readonly unit?: number;
  /** Besides those of the map. A space that names any has no others. Each may name a terrain file of its size. */
  readonly regions?: readonly (RegionOptions & { readonly terrain?: string | URL })[];
  /** A terrain file, which begins at (0, 0), or the height at each whole metre that no file covers. */
  readonly terrain?: string | URL | HeightFunction;
  /** Makes it a generated space. It can then have no `map`, `bounds` or `regions`. */
  readonly rooms?: RoomOptions<G>;
  /** With 3, views and queries count z, and the sizes are by default those for flying: 2048, 1024 and 256 m. */
  readonly dimensions?: 2 | 3;
  /** How far a player sees: 64 m unless given. */
  readonly viewRadius?: number;
  /** A player sees only the nearest this many others: 400 unless given. */
  readonly viewLimit?: number;
  /** What a client may be sent about the others, before the far ones are sent less often: 14,000 unless given. */
  readonly viewBytesPerSecond?: number;
  /** The widest query that game code may make: 32 m unless given. */
  readonly queryRadius?: number;
  /** Solid polygons besides the walls of the map, each as x, y, x, y, … */
  readonly walls?: readonly Outline[];
  /** Besides those of the map. */
  readonly zones?: readonly ZoneOptions<G>[];
  readonly doors?: readonly DoorOptions<Space>[];
  readonly portals?: readonly PortalOptions<Space>[];
  readonly markers?: readonly MarkerOptions[];
  /** The markers that a client may ask to come in at, besides those with the property `entrance`. */
  readonly entrances?: readonly string[];
  readonly portalKeys?: readonly PortalKey[];
  readonly boundaries?: readonly BoundaryOptions<G>[];
  readonly spawners?: readonly SpawnerOptions<G>[];
  /** What applies where no zone says otherwise. */
  readonly features?: FeatureOptions<G>;
  /** The name of one of the world's guards. */
  readonly guard?: string;
  /** The most players in the space, or in each instance of it. */
  readonly capacity?: number;
  /** Makes the space a template. The function gives the key of a player's instance; with `true`, each has their own. */
  readonly instance?: boolean | ((who: Visitor<G>) => string);
  /** Its instances keep what is in them while they are empty. */
  readonly persistent?: boolean;
  /** How long an instance that is not persistent waits for its players to come back: 300 unless given. */
  readonly closeAfterSeconds?: number;
}

export interface TravelOptions {
  /** The key of the instance to go to, in place of the one that the space would choose. */
  readonly instance?: string;
  /** Makes the place that is left a return point. Unless given, that is so for going into an instance. */
  readonly remember?: boolean;
}

export interface SearchOptions {
  /** Besides its name, a result has everything, or only these. */
  readonly parts?: "all" | "shape" | "properties";
  /** A list, a `Map` by name, or a list of names. */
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

/** What game code may know of a space. Zones and markers are searched over the whole of it. */
export interface SpaceInfo<Space extends string = string> {
  /** For an instance, the name of its template. */
  readonly name: Space;
  /** The key of an instance, or null. */
  readonly instance: string | null;
  readonly markers: readonly Marker[];
  readonly grid: Grid;
  /** 0 in a space without terrain. Edits are certain to count only within the query radius of the entity that asks. */
  heightAt(x: number, y: number): number;
  /** By whole coordinates. It is generated if need be, but not woken. Null where there is none. */
  room(x: number, y: number, z?: number): Room | null;
  /** As `room(x, y, z).biome`, but makes no room. */
  biome(x: number, y: number, z?: number): string | null;
  /** Whether a disc here would overlap a wall or lie beyond the edge. */
  blocked(x: number, y: number, radius?: number): boolean;
  /** Of two with one name, the first. */
  zone(name: string): Zone | undefined;
  /** Highest priority first. */
  zonesAt(x: number, y: number): Zone[];
  /** Those whose properties equal every entry of the query, in type and value. */
  findZones<const O extends SearchOptions>(query?: Properties, options?: O): Found<Part<Zone, "shape", O>, O>;
  /** Of two with one name, the last. */
  marker(name: string): Marker | undefined;
  /** Nearest first. */
  markersAt(x: number, y: number, radius?: number): Marker[];
  findMarkers<const O extends SearchOptions>(query?: Properties, options?: O): Found<Part<Marker, keyof Pose, O>, O>;
}
