import type { Box, Outline, Point } from "../../geometry/shapes.ts";
import type { Color, Conventions, Properties } from "../../space/map.ts";
import type { Warnings } from "../warnings.ts";
import type { ConventionMatcher } from "./conventions/matcher.ts";
import type { TileGrid } from "./grid.ts";
import type { TiledBudget } from "./limits.ts";
import type { Matrix } from "./matrix.ts";
import type { TiledNode } from "./node.ts";

/** What the maps that are read together share. */
export interface Reading {
  readonly warnings: Warnings;
  readonly budget: TiledBudget;
  readonly conventions: Conventions;
  /** The project files that have been opened, by path. */
  readonly projects: Map<string, TiledNode>;
}

/** A map file, checked and with its references followed, but still in the editor's pixels. */
export interface TiledMap {
  readonly file: string;
  readonly grid: TileGrid;
  /** In cells. */
  readonly extent: Box;
  /** The layers, bottom first, with groups flattened. */
  readonly layers: readonly Layer[];
  readonly conventions: ConventionMatcher;
  readonly properties: Properties;
  readonly background: Color | null;
}

/** A map in its space. */
export interface PlacedMap extends TiledMap {
  /** From pixels on the editor's screen to metres. */
  readonly toSpace: Matrix;
}

/** The attributes that layers inherit from their group. */
export interface LayerTraits {
  readonly offset: Point;
  readonly opacity: number;
  readonly drawn: boolean;
  /** The groups around it, innermost first. */
  readonly groups: readonly NamedObject[];
  /** Undefined if no property sets it. */
  readonly overhead: boolean | undefined;
}

export interface NamedObject {
  readonly name: string;
  readonly class: string;
  readonly properties: Properties;
  /** Used in error messages. */
  readonly place: string;
}

export interface TileLayer extends NamedObject, LayerTraits {
  readonly kind: "tiles";
  readonly chunks: readonly Chunk[];
  /** What each gid in the layer shows. Null for a tile whose tileset is missing. */
  readonly tiles: ReadonlyMap<number, TileUse | null>;
}

export interface ObjectLayer extends NamedObject, LayerTraits {
  readonly kind: "objects";
  readonly objects: readonly TiledObject[];
  readonly drawnByY: boolean;
}

export interface ImageLayer extends NamedObject, LayerTraits {
  readonly kind: "image";
  readonly picture: Picture;
  readonly repeatX: boolean;
  readonly repeatY: boolean;
}

export type Layer = TileLayer | ObjectLayer | ImageLayer;

/** A rectangle of cells. A layer of a finite map is one chunk. */
export interface Chunk {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  readonly gids: Uint32Array;
}

export interface TiledObject extends NamedObject {
  readonly form: "rectangle" | "ellipse" | "capsule" | "point" | "polygon" | "polyline" | "text" | "tile";
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  /** Degrees. */
  readonly rotation: number;
  readonly visible: boolean;
  readonly points: Outline;
  readonly use: TileUse | null;
}

export interface Picture {
  /** Null unless it exists and may be served. */
  readonly file: string | null;
  /** 0 where unknown. */
  readonly width: number;
  readonly height: number;
}

/** How a tileset's tiles are laid on a map. */
export interface TileStyle {
  readonly offset: Point;
  /** A tile object's anchor, as fractions of its size from its top left. Null for the map's default. */
  readonly anchor: Point | null;
  readonly fillsCell: boolean;
  readonly keepsAspect: boolean;
  /** The cell in which collision shapes were drawn, if that was an isometric one. */
  readonly isometricCell: Point | null;
}

/** The part of a picture that shows a tile. */
export interface TileLook {
  readonly picture: string | null;
  readonly source: readonly [number, number, number, number] | null;
  readonly width: number;
  readonly height: number;
}

export interface Tile extends TileLook, Omit<NamedObject, "name"> {
  readonly style: TileStyle;
  /** Without the defaults of its class, which an object of another class does not inherit. */
  readonly savedProperties: Properties;
  readonly shapes: readonly TiledObject[];
  /** Empty unless it is animated. */
  readonly frames: readonly (TileLook & { readonly durationMs: number })[];
}

export interface TileUse {
  readonly tile: Tile;
  /** The top four bits of the gid. */
  readonly flips: number;
}
