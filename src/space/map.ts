import type { Attitude, Vector } from "../geometry/rotation.ts";
import type { Box, Outline, Point, Pose, Shape } from "../geometry/shapes.ts";
import type { Wall } from "../geometry/walls.ts";
import type { Boundary } from "./boundaries/boundary.ts";
import type { RegionOptions } from "./grid/regions.ts";
import type { RoomRules } from "./rooms/types.ts";
import type { PlacedHeightfield } from "./terrain/heightfield.ts";

/** What every reader makes of a file, whatever its format. All lengths are in metres. */
export interface SpaceMap {
  /** The file's stem, made unique among the maps that were read together. */
  readonly name: string;
  /** The absolute path of the file. */
  readonly file: string;
  /** Where `file` does not tell it from other maps: a key of its own, and then those of the maps that it includes. */
  readonly identities?: readonly string[];
  /** The Tiled file that its art comes from. */
  readonly artFile?: string;
  /** The edge, which is a wall. Null for a space without one. */
  readonly bounds: Box | null;
  /** Its +y is north, and is shown up the screen. Otherwise +y runs down, as in a tile map. */
  readonly northUp?: boolean;
  /** With these, there are no others. Without, regions of one unit cover the space. */
  readonly regions?: readonly RegionOptions[];
  /** With this, even if it is empty, the ground has a height and can be edited. The pieces do not overlap. */
  readonly terrain?: readonly PlacedHeightfield[];
  /** With 3, it is flown through, and distances count z. */
  readonly dimensions?: 2 | 3;
  readonly boundaries?: readonly Boundary[];
  readonly sphericalDoors?: readonly SphericalDoor[];
  readonly portals?: readonly Portal[];
  readonly rooms?: RoomRules;
  readonly walls: readonly Wall[];
  readonly zones: readonly Zone[];
  /** Named entries are markers too. */
  readonly markers: readonly Marker[];
  readonly paths: readonly Path[];
  readonly doors: readonly Door[];
  /** Where players arrive unless told otherwise. */
  readonly entry: Point & Readonly<Partial<Attitude>> & { readonly z?: number };
  readonly properties: Properties;
  /** What applies where no zone says otherwise. Water here is a sea, all over the space. */
  readonly features: Features;
  /** Built on request, since only a viewer needs it. */
  art(): Art;
}

/** The opened file's map first, then those that its doors and instance entries lead to. */
export interface MapSet {
  readonly maps: readonly SpaceMap[];
  readonly warnings: readonly string[];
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
  /** The way that the light travels. */
  readonly direction: Vector;
  readonly diffuse: Color;
  readonly specular: Color;
}

export interface Sound {
  /** A reader gives an absolute path for a local file. */
  readonly url: string;
  readonly volume: number;
  readonly loop: boolean;
}

/** `count` plants of one kind, scattered over the whole zone. */
export interface Plants {
  readonly name: string;
  readonly count: number;
  /** Each is between these heights, in metres. */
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

/** What a zone does to the look and sound of a place. */
export interface Features {
  readonly fog?: Fog;
  readonly ambientLight?: AmbientLight;
  readonly directionalLight?: DirectionalLight;
  readonly sounds?: readonly Sound[];
  readonly forests?: readonly Forest[];
  readonly grass?: Grass;
  readonly water?: Water;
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
  /** Among them may be `guard`, `capacity` and `onRequest`. */
  readonly properties: Properties;
}

/** What flies into it arrives at `to` with the speed that it had, turned as that marker is. */
export interface SphericalDoor {
  readonly name: string;
  readonly center: Vector;
  readonly radius: number;
  readonly to: string;
  /** What arrives inside it cannot use it until it has left the sphere and this many seconds have passed. */
  readonly delay: number;
  /** Among them may be `guard` and `capacity`. */
  readonly properties?: Properties;
}

/** Its pose is the one that the far marker is shown in, so its heading is the way that one looks through it. */
export interface Portal extends Readonly<Pose> {
  readonly name: string;
  /** `space#marker`, or another world's URL. */
  readonly to: string;
  /** The key that the other world has issued. */
  readonly key?: string;
  /** It shows those within this of the far marker. 32 m unless given. */
  readonly radius?: number;
  /** The width of a window across its heading. With it, a viewer gets only those that it could see through that. */
  readonly opening?: number;
  /** The far marker shows this side too. */
  readonly bothWays?: boolean;
  /** A player who walks through the opening comes out on the far side. */
  readonly door?: boolean;
  /** The name of the door's guard. */
  readonly guard?: string;
}

/** A map's pictures, flat on the ground. */
export interface Art {
  /** Absolute paths of pictures that exist. */
  readonly images: readonly string[];
  readonly stamps: readonly Stamp[];
  /** Bottom first. */
  readonly layers: readonly ArtLayer[];
  readonly background: Color | null;
}

export const NO_ART: Art = { images: [], stamps: [], layers: [], background: null };

/** A rectangle of a picture, and how it lies relative to the point where it is stamped. */
export interface Stamp {
  readonly image: number;
  /** x, y, width and height in pixels, from the picture's top left. Null for the whole picture. */
  readonly source: readonly [number, number, number, number] | null;
  /** Where the rectangle's top left corner lands. */
  readonly corner: readonly [number, number];
  /** From there to its top right corner. */
  readonly across: readonly [number, number];
  /** From there to its bottom left corner. */
  readonly down: readonly [number, number];
}

export interface ArtLayer {
  readonly name: string;
  readonly opacity: number;
  /** Drawn over the entities, as roofs and treetops are. */
  readonly overhead: boolean;
  /** stamp, x, y for each thing drawn, in drawing order. */
  readonly cells: readonly number[];
}
