import type { Attitude, Vector } from "../geometry/rotation.ts";
import type { Box, Outline, Point, Pose, Shape } from "../geometry/shapes.ts";
import type { Wall } from "../geometry/walls.ts";
import type { Boundary } from "./boundaries/boundary.ts";
import type { RegionOptions } from "./grid/regions.ts";
import type { RoomRules } from "./rooms/types.ts";
import type { PlacedHeightfield } from "./terrain/heightfield.ts";

/** A map, as every file format is read into. All lengths are in metres. */
export interface SpaceMap {
  /** The file name without its extension, made unique among the maps that were read together. */
  readonly name: string;
  /** The absolute path of the file. */
  readonly file: string;
  /** Set if `file` does not identify the map: the map's own key, followed by the keys of the maps that it includes. */
  readonly identities?: readonly string[];
  /** The Tiled file that its art comes from. */
  readonly artFile?: string;
  /** The edge of the space, which is a wall. Null for an unbounded space. */
  readonly bounds: Box | null;
  /** Whether +y is north and is drawn up the screen. Otherwise +y runs down the screen, as in a tile map. */
  readonly northUp?: boolean;
  /** Named regions. If set, the space has no other regions. Otherwise regions of one unit cover the space. */
  readonly regions?: readonly RegionOptions[];
  /** If set, even to an empty list, the space has terrain that can be edited. The heightfields do not overlap. */
  readonly terrain?: readonly PlacedHeightfield[];
  /** With 3, the space is for flight, and distances include z. */
  readonly dimensions?: 2 | 3;
  readonly boundaries?: readonly Boundary[];
  readonly sphericalDoors?: readonly SphericalDoor[];
  readonly portals?: readonly Portal[];
  readonly rooms?: RoomRules;
  readonly walls: readonly Wall[];
  /** The walls by what in the files makes them. It is a function because only `inspect` needs this. */
  readonly wallSources?: () => readonly WallSource[];
  readonly zones: readonly Zone[];
  /** The markers, including the named entry points. */
  readonly markers: readonly Marker[];
  readonly paths: readonly Path[];
  readonly doors: readonly Door[];
  /** Where players arrive by default. */
  readonly entry: Point & Readonly<Partial<Attitude>> & { readonly z?: number };
  /** What in the files marks the entry. Undefined if nothing does. */
  readonly entrySource?: string;
  /** The ground that is painted, where an entry that nothing marks is best placed. */
  readonly floor?: () => readonly Outline[];
  /** These are reported unless a world file or the space's options add what the map lacks. */
  readonly noWallsWarning?: string;
  readonly noStartWarning?: string;
  readonly properties: Properties;
  /** The features that apply wherever no zone overrides them. Water here is a sea that covers the whole space. */
  readonly features: Features;
  /** Builds the map's art. It is a function because only a viewer needs the art. */
  art(): Art;
}

/** The map of the file that was opened, followed by the maps that its doors and instance entries lead to. */
export interface MapSet {
  readonly maps: readonly SpaceMap[];
  readonly warnings: readonly string[];
  /** The absolute paths of the Tiled project files that were read. They may lie above the maps' folders. */
  readonly projects?: readonly string[];
}

export interface WallSource {
  /** Such as `town.tmj, layer "river": its name`. */
  readonly source: string;
  /** Cells are merged only within a source, so these can outnumber the map's walls. */
  readonly walls: readonly Wall[];
}

/**
 * How a Tiled map marks its walls, start, doors and sounds. Each list replaces the usual names of other games, and
 * Marchland's own names count as well. In a name, `*` stands for any text.
 */
export interface Conventions {
  /** The layers and groups in which everything is a wall. */
  readonly wallLayers?: readonly string[];
  /** The properties that make a tile a wall, each as `name` or `name=value`. */
  readonly wallTileProperties?: readonly string[];
  /** The properties that make an object, a layer or a group a wall, each as `name` or `name=value`. */
  readonly wallProperties?: readonly string[];
  /** The names and classes of the objects that are walls. */
  readonly wallObjects?: readonly string[];
  /** Whether the collision shapes of tiles are walls. Default: true, except in a WorkAdventure map. */
  readonly tileShapes?: boolean;
  /** The layers that hold the start. */
  readonly startLayers?: readonly string[];
  /** The names and classes of the objects that mark the start, in order of preference. */
  readonly startObjects?: readonly string[];
  /** The properties that hold a door's destination. */
  readonly doorProperties?: readonly string[];
  /** The properties that hold a sound. */
  readonly soundProperties?: readonly string[];
  /** The properties that hold a sound that loops. */
  readonly loopingSoundProperties?: readonly string[];
}

export type Property = string | number | boolean | null | readonly Property[] | Properties;
export interface Properties {
  readonly [name: string]: Property;
}

/** Red, green and blue, from 0 to 1. */
export type Color = readonly [number, number, number];

export interface Fog {
  readonly near: number;
  readonly far: number;
  readonly color: Color;
}

export interface AmbientLight {
  readonly color: Color;
}

export interface DirectionalLight {
  /** The direction in which the light travels. */
  readonly direction: Vector;
  readonly diffuse: Color;
  readonly specular: Color;
}

export interface Sound {
  /** For a local file, a map reader sets this to the absolute path. */
  readonly url: string;
  readonly volume: number;
  readonly loop: boolean;
}

/** `count` plants of one kind, scattered over the whole zone. */
export interface Plants {
  readonly name: string;
  readonly count: number;
  /** Each plant's height is between `minHeight` and `maxHeight`, in metres. */
  readonly minHeight: number;
  readonly maxHeight: number;
}

export interface Forest {
  readonly name: string;
  /** The same seed puts the same trees in the same places for everyone. */
  readonly seed: number;
  readonly windSpeed: number;
  readonly windDirection: Vector;
  readonly trees: readonly Plants[];
}

export interface Grass {
  readonly name: string;
  readonly seed: number;
  readonly plants: readonly (Plants & { readonly color: Color })[];
}

export interface Water {
  readonly height: number;
}

/** Of two zones with the same priority, the one whose mode comes first here applies. */
export const VOICE_MODES = ["stage", "silent", "mediaServer", "room", "open"] as const;
export type VoiceMode = (typeof VOICE_MODES)[number];

/** How a zone looks and sounds. */
export interface Features {
  readonly fog?: Fog;
  readonly ambientLight?: AmbientLight;
  readonly directionalLight?: DirectionalLight;
  readonly sounds?: readonly Sound[];
  readonly forests?: readonly Forest[];
  readonly grass?: Grass;
  readonly water?: Water;
  /** Who can talk with whom, in a space that has voice. */
  readonly voice?: VoiceMode;
}

export interface Zone {
  readonly name: string;
  readonly class: string;
  readonly priority: number;
  readonly shape: Shape;
  readonly features: Features;
  readonly properties: Properties;
}

export interface Marker {
  readonly name: string;
  readonly class: string;
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly heading: number;
  readonly pitch?: number;
  readonly roll?: number;
  readonly properties: Properties;
}

export interface Path {
  readonly name: string;
  readonly class: string;
  readonly points: Outline;
  readonly properties: Properties;
}

export interface Door {
  readonly name: string;
  readonly shape: Shape;
  /** `space#marker`, `space` for its default entry, or another world's URL. */
  readonly to: string;
  /** May include `guard`, `capacity` and `onRequest`. */
  readonly properties: Properties;
}

/**
 * A door in a 3D space. An entity that flies into it arrives at `to` with the same speed, facing as that marker does.
 */
export interface SphericalDoor {
  readonly name: string;
  readonly center: Vector;
  readonly radius: number;
  readonly to: string;
  /**
   * An entity that arrives inside the sphere cannot use it until the entity has left it and this many seconds have
   * passed.
   */
  readonly delay: number;
  /** May include `guard` and `capacity`. */
  readonly properties?: Properties;
}

/**
 * A view onto another place. The far marker appears at the portal's pose, so `heading` is the direction in which a
 * player looks through it.
 */
export interface Portal extends Readonly<Pose> {
  readonly name: string;
  /** `space#marker`, or another world's URL. */
  readonly to: string;
  /** The portal key that the other world has issued. */
  readonly key?: string;
  /** The portal shows the entities within this many metres of the far marker. Default: 32. */
  readonly radius?: number;
  /**
   * The width of the portal's window, in metres. If set, a player receives only the entities that are visible through
   * the window.
   */
  readonly opening?: number;
  /** Whether players at the far marker also see this side. */
  readonly bothWays?: boolean;
  /** Whether a player who walks through the opening travels to the far side. */
  readonly door?: boolean;
  /** The name of the door's guard. */
  readonly guard?: string;
}

/** A map's pictures, flat on the ground. */
export interface Art {
  /** Absolute paths of pictures that exist. */
  readonly images: readonly string[];
  readonly stamps: readonly Stamp[];
  /** Each is a list of at least one frame, which repeats for ever. */
  readonly animations: readonly (readonly TileFrame[])[];
  /** The layers, bottom first. */
  readonly layers: readonly ArtLayer[];
  readonly background: Color | null;
}

export const NO_ART: Art = { images: [], stamps: [], animations: [], layers: [], background: null };

/** A piece of tile art: a rectangle of an image, and its placement relative to the point where it is drawn. */
export interface Stamp {
  readonly image: number;
  /** x, y, width and height in pixels, from the picture's top left. Null for the whole picture. */
  readonly source: readonly [number, number, number, number] | null;
  /** The offset of the rectangle's top left corner. */
  readonly corner: readonly [number, number];
  /** The vector from the top left corner to the top right corner. */
  readonly across: readonly [number, number];
  /** The vector from the top left corner to the bottom left corner. */
  readonly down: readonly [number, number];
  /** For an animated tile, an index into `animations`. Each frame is drawn in place of `image` and `source`. */
  readonly animation?: number;
}

export interface TileFrame extends Pick<Stamp, "image" | "source"> {
  /** More than 0. */
  readonly durationMs: number;
}

export interface ArtLayer {
  readonly name: string;
  readonly opacity: number;
  /** Drawn over the entities, as roofs and treetops are. */
  readonly overhead: boolean;
  /** Three numbers for each tile, in drawing order: its index in `stamps`, x and y. */
  readonly cells: readonly number[];
}
